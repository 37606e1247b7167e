package scripts

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/pkg/warpscript"
)

// Config says who may run scripts, and what those may do.
type Config struct {
	// Anonymous is who may run one without a token: loopback, anyone or nobody.
	Anonymous  string
	MaxRunning int
	MaxSize    size.Bytes
	Limits     warpscript.Limits
	// Ceiling is how many times each limit a script with the capability may ask for.
	Ceiling int64

	MacroDir, CallDir, ScheduleDir string
	Repositories, Hosts            []string
	// MacroConfig is key@macro=value, for MACROCONFIG.
	MacroConfig []string
	// Extensions is functions that an embedding program adds.
	Extensions []warpscript.Family
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{
		Anonymous:  "loopback",
		MaxRunning: 2 * runtime.GOMAXPROCS(0),
		MaxSize:    32 * size.MiB,
		Limits:     warpscript.DefaultLimits(),
		Ceiling:    10,
	}
}

type limit struct {
	name, usage string
	value       *int64
}

// counts returns the limits that are plain numbers.
func counts(l *warpscript.Limits) []limit {
	return []limit{
		{name: "ops", usage: "operations that a script may run", value: &l.Ops},
		{name: "depth", usage: "values that a script's stack may hold", value: &l.Depth},
		{name: "recursion", usage: "macros that may be running within one another", value: &l.Recursion},
		{name: "symbols", usage: "variables that a script may have", value: &l.Symbols},
		{name: "points", usage: "points that a script may fetch", value: &l.Fetch},
		{name: "series", usage: "series that a script may fetch or find", value: &l.Series},
		{name: "buckets", usage: "buckets that a series may have", value: &l.Buckets},
		{name: "pixels", usage: "pixels that an image may have", value: &l.Pixels},
		{name: "geocells", usage: "cells that a shape may have", value: &l.GeoCells},
	}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.StringVar(&c.Anonymous, "script-anonymous", c.Anonymous, "`who` may run a script without a token: loopback, anyone or nobody")
	f.IntVar(&c.MaxRunning, "max-scripts", c.MaxRunning,
		"`number` of scripts that one app may run at once, two per core unless set; others wait, and get 503 at the deadline")
	f.Var(&c.MaxSize, "script-size", "size of the longest script, after gunzip")
	f.DurationVar(&c.Limits.Time, "script-time", c.Limits.Time, "how long a script may run")
	f.Var((*size.Bytes)(&c.Limits.Memory), "script-memory", "memory that a script may hold")
	f.Var((*size.Bytes)(&c.Limits.JSON), "script-json", "size of the longest JSON that a script may make, its reply included")
	for _, l := range counts(&c.Limits) {
		f.Int64Var(l.value, "script-"+l.name, *l.value, "`number` of "+l.usage)
	}
	f.Int64Var(&c.Ceiling, "script-ceiling", c.Ceiling, "`factor` by which MAXOPS and its kin may raise a limit, given the capability")
	f.StringVar(&c.MacroDir, "macro-dir", c.MacroDir, "`directory` in which the file a/b.mc2 is the macro @a/b")
	f.StringSliceVar(&c.Repositories, "macro-repositories", c.Repositories, "`URLs` under which macros are looked for after --macro-dir")
	f.StringArrayVar(&c.MacroConfig, "macro-config", c.MacroConfig,
		"`key@macro=value` that MACROCONFIG gives that macro, or those of that folder; may be repeated")
	f.StringVar(&c.CallDir, "call-dir", c.CallDir, "`directory` of the programs that CALL may run")
	f.StringSliceVar(&c.Hosts, "rexec-hosts", c.Hosts, "`host:port` of each server that REXEC may reach")
	f.StringVar(&c.ScheduleDir, "schedule-dir", c.ScheduleDir, "`directory` in which a/60000/b.mc2 or a/1m/b.mc2 is run every minute")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if !slices.Contains([]string{"loopback", "anyone", "nobody"}, c.Anonymous) {
		return fmt.Errorf("--script-anonymous is %q; want loopback, anyone or nobody", c.Anonymous)
	}
	if err := c.validateLimits(); err != nil {
		return err
	}
	err := errors.Join(validateDir("macro", c.MacroDir), validateDir("call", c.CallDir), validateDir("schedule", c.ScheduleDir))
	if err != nil {
		return err
	}
	for _, address := range c.Repositories {
		u, err := url.Parse(address)
		if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
			return errors.New("--macro-repositories wants http or https URLs")
		}
	}
	if slices.ContainsFunc(c.MacroConfig, func(pair string) bool { return !strings.Contains(pair, "=") }) {
		return errors.New("--macro-config wants key@macro=value")
	}
	for _, host := range c.Hosts {
		u, err := url.Parse("//" + host)
		if err != nil || host == "" || u.Host != host {
			return fmt.Errorf("--rexec-hosts has %q; want host or host:port", host)
		}
	}
	return nil
}

func (c *Config) validateLimits() error {
	if min(int64(c.MaxRunning), int64(c.MaxSize), int64(c.Limits.Time), c.Limits.Memory, c.Limits.JSON) < 1 {
		return errors.New("--max-scripts, --script-size, --script-time, --script-memory and --script-json must be positive")
	}
	if c.Ceiling < 1 || c.Ceiling > 100 {
		return errors.New("--script-ceiling must be 1 to 100")
	}
	for _, l := range counts(&c.Limits) {
		if *l.value < 1 || *l.value > 1<<50 {
			return fmt.Errorf("--script-%s must be 1 to 2^50", l.name)
		}
	}
	if c.Limits.Recursion > 2000 { // a goroutine's stack is bounded too, and to overflow it ends the process
		return errors.New("--script-recursion must be at most 2000")
	}
	return nil
}

func validateDir(flag, dir string) error {
	if dir == "" {
		return nil
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("--%s-dir is %q, which is not a directory", flag, dir)
	}
	return nil
}

// ceilingsOf returns the limits with each count multiplied by a factor.
func ceilingsOf(limits warpscript.Limits, factor int64) warpscript.Limits {
	for _, l := range counts(&limits) {
		*l.value *= factor
	}
	return limits
}
