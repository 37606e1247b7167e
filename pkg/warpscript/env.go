package warpscript

import (
	"time"
)

// Limits bound one script.
type Limits struct {
	// Time and Memory, in bytes, cannot be raised by a script.
	Time   time.Duration
	Memory int64
	// Ops counts statements, and Depth the values on the stack.
	Ops, Depth int64
	// Recursion is how deep macros may call one another, and Symbols the number of variables.
	Recursion, Symbols int64
	// Fetch and Series count the points and the series that it reads.
	Fetch, Series int64
	// Buckets is for one series, Pixels for one image and GeoCells for one shape.
	Buckets, Pixels, GeoCells int64
	// Loop is the milliseconds that one loop may take, and JSON the bytes of one text in that form, the reply included.
	Loop, JSON int64
}

// DefaultLimits returns what a script gets.
func DefaultLimits() Limits {
	return Limits{
		Time: time.Minute, Memory: 512 << 20, Ops: 200_000_000, Depth: 1_000_000, Recursion: 256, Symbols: 10_000, Fetch: 10_000_000, Series: 500_000,
		Buckets: 2_000_000, Pixels: 16_000_000, GeoCells: 100_000, Loop: 60_000, JSON: 256 << 20,
	}
}

// MaxNesting bounds how deep values, and the macros in a script's text, may nest.
const MaxNesting = 1000

// Env is what scripts run in. Only Library and Limits are needed.
type Env struct {
	Library *Library
	Limits  Limits
	// Ceilings is how far a script with the capability may raise its limits. One below the limit counts as that.
	Ceilings Limits
	// Storage is what FETCH, FIND, UPDATE and their kin work on.
	Storage Storage
	// Macros returns the macro that @name stands for if no variable does, or nil.
	Macros func(s *Stack, name string) *Macro
	// MacroConfig is what MACROCONFIG reads, by key@macro or key@folder.
	MacroConfig map[string]string
	// Secret is what SECURE seals scripts with. Without one, only the Library that sealed a script can open it.
	Secret []byte
	// Ident is what IDENT gives.
	Ident string
	// Log, if set, takes what STDOUT, STDERR and LOGMSG are given by a script with the capability debug.
	Log func(function, text string)
	// Called, if set, is told of each function before it runs. It turns the shortcuts off, so loops take several times as long.
	Called func(*Function)
}
