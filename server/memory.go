package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/metrics"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table/pebbletable"
)

const (
	// leastMemory is the lowest bound within which a server can work.
	leastMemory = 128 * size.MiB
	// leanHeadMemory is what heads keep to by default, as far as that makes no small cells.
	leanHeadMemory = 256 * size.MiB
	// heapInterval is how often the heap's limit is looked at.
	heapInterval = 250 * time.Millisecond
)

// memoryShare is a setting whose default is the bound divided by a number, up to a size unless that is 0.
type memoryShare struct {
	flag    string
	value   *size.Bytes
	divisor size.Bytes
	most    size.Bytes
}

// String describes the default.
func (s memoryShare) String() string {
	if s.most == 0 {
		return fmt.Sprintf("1/%d of --memory", s.divisor)
	}
	return fmt.Sprintf("1/%d of --memory, up to %v", s.divisor, s.most)
}

func (c *Config) memoryShares() []memoryShare {
	return []memoryShare{
		{flag: "head-memory", value: &c.Store.HeadMemory, divisor: 4},
		{flag: "name-cache", value: &c.Ingress.NameCache, divisor: 8},
		{flag: "write-buffer", value: &c.Ingress.Buffer, divisor: 8, most: 256 * size.MiB},
		{flag: "plasma-backlog", value: &c.Egress.PlasmaBacklog, divisor: 16, most: 256 * size.MiB},
		{flag: "script-memory", value: (*size.Bytes)(&c.Egress.Scripts.Limits.Memory), divisor: 8, most: 512 * size.MiB},
	}
}

// registerMemory adds --memory, and tells of it in the flags that follow from it, which must be in the set already.
func (c *Config) registerMemory(f *pflag.FlagSet) {
	f.Var(&c.Memory, "memory",
		"memory that the server keeps within; past it requests wait, and get 503 (default: 3/4 of the container's limit, or 1/2 of the machine)")
	f.Lookup("memory").DefValue = "0" // which the help leaves out
	for _, share := range c.memoryShares() {
		if flag := f.Lookup(share.flag); flag != nil {
			flag.Usage += fmt.Sprintf(" (default: %v)", share)
			flag.DefValue = "0"
		}
	}
}

// resolveMemory gives their defaults to the sizes that are 0.
func (c *Config) resolveMemory() {
	if c.Memory == 0 {
		c.Memory = max(memory.DefaultBound(), leastMemory)
	}
	if c.Store.HeadMemory == 0 { // one that is given is meant to be used
		c.Store.LeanHeadMemory = leanHeadMemory
	}
	for _, share := range c.memoryShares() {
		if *share.value == 0 {
			*share.value = min(c.Memory/share.divisor, cmp.Or(share.most, c.Memory))
		}
	}
}

func (c *Config) validateMemory() error {
	if c.Memory < leastMemory {
		return errors.New("--memory must be 128MiB or more")
	}
	return nil
}

// addMemory makes the pool that all the server's roles draw on.
func (a *assembly) addMemory() {
	s := a.server
	a.memory = memory.NewPool(s.Memory, s.Deadline)
	if s.standalone() {
		a.memory.Holder("table_cache").Set(pebbletable.CacheBytes)
	}
	s.metrics.MustRegister(a.memory.Collector())
	a.roles.report(minor, func() []error {
		if err := a.memory.Outgrown(); err != nil {
			return []error{err}
		}
		return nil
	})
	if s.LimitHeap != nil {
		a.memory.SetBrake(heapIsNearLimit, runtime.GC)
		a.roles.addEndless(func(ctx context.Context) { s.limitHeap(ctx, a.memory) }, nil)
	}
}

// limitHeap keeps the heap's limit a sixteenth above the bound.
// If what cannot be given up outgrows the bound, the limit goes up with it, or the collector would run all the time and free nothing.
func (s *Server) limitHeap(ctx context.Context, pool *memory.Pool) {
	var limit size.Bytes
	for {
		if wanted := pool.Needed() / 16 * 17; wanted != limit {
			limit = wanted
			s.LimitHeap(int64(limit))
		}
		if !wait.Sleep(ctx, heapInterval) {
			return
		}
	}
}

// heapIsNearLimit reports whether the memory that Go has in use is within a sixteenth of its soft limit. Any nearer,
// and the collector has every request that allocates, however small, work for it.
func heapIsNearLimit() bool {
	samples := []metrics.Sample{
		{Name: "/gc/gomemlimit:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	limit, total := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	unused := samples[2].Value.Uint64() + samples[3].Value.Uint64()
	return total-unused > limit-limit/16
}
