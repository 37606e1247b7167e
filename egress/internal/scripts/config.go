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
	return Config{Anonymous: "loopback", MaxRunning: 2 * runtime.GOMAXPROCS(0), MaxSize: 32 * size.MiB, Limits: warpscript.DefaultLimits(), Ceiling: 10}
}

type limit struct {
	name, usage string
	value       *int64
}

// counts returns the limits that are plain numbers.
func counts(l *warpscript.Limits) []limit {
	return []limit{
		{"ops", "operations that a script may run", &l.Ops}, {"depth", "values that a script's stack may hold", &l.Depth},
		{"recursion", "macros that may be running within one another", &l.Recursion}, {"symbols", "variables that a script may have", &l.Symbols},
		{"points", "points that a script may fetch", &l.Fetch}, {"series", "series that a script may fetch or find", &l.Series},
		{"buckets", "buckets that a series may have", &l.Buckets}, {"pixels", "pixels that an image may have", &l.Pixels},
		{"geocells", "cells that a shape may have", &l.GeoCells},
	}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.StringVar(&c.Anonymous, "script-anonymous", c.Anonymous, "`who` may run a script without a token: loopback, anyone or nobody")
	f.IntVar(&c.MaxRunning, "max-scripts", c.MaxRunning, "`number` of scripts running at once, two per core unless set; others wait, and get 503 at the deadline")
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
	f.StringArrayVar(&c.MacroConfig, "macro-config", c.MacroConfig, "`key@macro=value` that MACROCONFIG gives that macro, or those of that folder; may be repeated")
	f.StringVar(&c.CallDir, "call-dir", c.CallDir, "`directory` of the programs that CALL may run")
	f.StringSliceVar(&c.Hosts, "rexec-hosts", c.Hosts, "`host:port` of each server that REXEC may reach")
	f.StringVar(&c.ScheduleDir, "schedule-dir", c.ScheduleDir, "`directory` in which a/60000/b.mc2 or a/1m/b.mc2 is run every minute")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if !slices.Contains([]string{"loopback", "anyone", "nobody"}, c.Anonymous) {
		return fmt.Errorf("--script-anonymous is %q; want loopback, anyone or nobody", c.Anonymous)
	} else if min(int64(c.MaxRunning), int64(c.MaxSize), int64(c.Limits.Time), c.Limits.Memory, c.Limits.JSON) < 1 {
		return errors.New("--max-scripts, --script-size, --script-time, --script-memory and --script-json must be positive")
	} else if c.Ceiling < 1 || c.Ceiling > 100 {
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
	for flag, dir := range map[string]string{"macro": c.MacroDir, "call": c.CallDir, "schedule": c.ScheduleDir} {
		if info, err := os.Stat(dir); dir != "" && (err != nil || !info.IsDir()) {
			return fmt.Errorf("--%s-dir is %q, which is not a directory", flag, dir)
		}
	}
	for _, address := range c.Repositories {
		if u, err := url.Parse(address); err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
			return errors.New("--macro-repositories wants http or https URLs")
		}
	}
	if slices.ContainsFunc(c.MacroConfig, func(pair string) bool { return !strings.Contains(pair, "=") }) {
		return errors.New("--macro-config wants key@macro=value")
	}
	for _, host := range c.Hosts {
		if u, err := url.Parse("//" + host); err != nil || host == "" || u.Host != host {
			return fmt.Errorf("--rexec-hosts has %q; want host or host:port", host)
		}
	}
	return nil
}

func (c *Config) ceilings() warpscript.Limits {
	most := c.Limits
	for _, l := range counts(&most) {
		*l.value *= c.Ceiling
	}
	return most
}
