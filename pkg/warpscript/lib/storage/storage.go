// Package storage is the functions that read and write the series of an Env's Storage.
package storage

import (
	"slices"

	"github.com/weftdb/weft/pkg/warpscript"
)

// The examples are pasted into real servers, so they touch only a class of their own, and give the same in any order.
const (
	exampleSeries = "[ 10 20 30 ] [] [] [] [ 1 0 3 ] MAKEGTS 'example.temp' RENAME { 'room' 'a' } RELABEL"
	// fill is how the examples that write start.
	fill = exampleSeries + " $token UPDATE\n"
	// tryFill is how those that read start, which must not fail for a token that can only read.
	tryFill = "// Stores three points, if the token may write.\n<% " + exampleSeries + " $token UPDATE %> <% %> <% %> TRY\n"
)

// Family returns the functions.
func Family() warpscript.Family {
	return warpscript.Family{
		Name: "storage", Help: "Reading, writing and deleting stored series, under a token.",
		Functions: slices.Concat(fetching(), finding(), writing(), keysAndValues(), switches(), tiers()),
	}
}

func storageOf(s *warpscript.Stack) warpscript.Storage {
	if s.Env.Storage == nil {
		s.Failf("has no storage to work on")
	}
	return s.Env.Storage
}

// tiers is the functions that choose between Warp 10's cache and its disk. A storage here is one, and durable.
func tiers() []warpscript.Function {
	var all []warpscript.Function
	for _, name := range []string{"ACCEL.CACHE", "ACCEL.NOCACHE", "ACCEL.PERSIST", "ACCEL.NOPERSIST"} {
		all = append(all, warpscript.Function{
			Name: name, Signature: "→", Help: "Has no effect, as on a Warp 10 without an accelerator: every write is stored.",
			Example: name + " 1", Gives: "[1]", Run: func(*warpscript.Stack) {},
		})
	}
	return append(all, warpscript.Function{
		Name: "ACCEL.REPORT", Signature: "→ MAP", Help: "Says that there is no accelerator.", Example: "ACCEL.REPORT 'status' GET", Gives: "[false]",
		Run: func(s *warpscript.Stack) {
			defaults := func() any { return warpscript.NewList("nocache", "persist") }
			s.Push(warpscript.NewHashMap("status", false, "accelerated", false, "cache", false, "persist", true, "chunkcount", int64(0), "chunkspan", int64(0),
				"defaults.read", defaults(), "defaults.write", defaults(), "defaults.delete", defaults()))
		},
	})
}
