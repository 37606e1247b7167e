package store

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
)

// countInterval is how often a Store tells the server's pool what it holds.
const countInterval = 250 * time.Millisecond

// allowance is how much a partition may keep of something that it needs beside its heads. It follows the memory for those.
type allowance struct {
	// entryBytes is about what one entry takes, and share the fraction of the heads' memory that all may take on top of it.
	entryBytes int
	share      float64
}

func dirtyAllowance() allowance   { return allowance{entryBytes: 96, share: 0.5} }
func pendingAllowance() allowance { return allowance{entryBytes: 64, share: 0.125} }
func fenceAllowance() allowance   { return allowance{entryBytes: 48, share: 0.125} }

// leastEntries is what every allowance has room for.
const leastEntries = 4096

// entries returns the room that there is in a partition whose heads may take so many bytes.
func (a allowance) entries(headBudget int) int {
	return max(leastEntries, int(a.share*float64(headBudget))/a.entryBytes)
}

// headBudget returns one partition's share of the memory for heads. That is halved while the server is short of memory.
func (s *Store) headBudget() int {
	budget := int(s.config.HeadMemory) / max(1, s.workers.Len())
	if s.parts.Memory.Full() {
		return budget / 2
	}
	return budget
}

// leanBudget returns one partition's share of the memory that heads keep to if they can.
func (s *Store) leanBudget() int {
	if s.config.LeanHeadMemory == 0 {
		return s.headBudget()
	}
	return min(int(s.config.LeanHeadMemory)/max(1, s.workers.Len()), s.headBudget())
}

// dirtyLimit returns for how many dirty rows a partition has room. Memory allowing, that is two for each series with a head.
func (s *Store) dirtyLimit(heads *heads) int {
	series, _, _ := heads.size()
	least := dirtyAllowance().entries(s.leanBudget())
	most := dirtyAllowance().entries(s.headBudget())
	return min(max(least, 2*series), most)
}

// limitOf returns a function that gives the number of entries for which a partition has room at the time.
func (s *Store) limitOf(a allowance) func() int {
	return func() int { return a.entries(s.leanBudget()) }
}

// countMemory keeps the server's pool informed of what the partitions hold, until ctx ends.
func (s *Store) countMemory(ctx context.Context) {
	if s.parts.Memory == nil {
		return
	}
	heads := s.parts.Memory.Holder("heads")
	upkeep := s.parts.Memory.Holder("store_upkeep")
	defer heads.Set(0)
	defer upkeep.Set(0)
	for wait.Sleep(ctx, countInterval) {
		var headBytes, upkeepBytes int
		for _, w := range s.workers.All() {
			if c, err := w.current(); err == nil {
				_, open, backlog := c.heads.size()
				headBytes += open + backlog
				upkeepBytes += c.upkeepBytes()
			}
		}
		heads.Set(int64(headBytes))
		upkeep.Set(int64(upkeepBytes))
	}
}

// upkeepBytes returns about what the consumer holds beside its heads. The queue of sweeps is too small to count.
func (c *consumer) upkeepBytes() int {
	return c.packer.dirty.len()*dirtyAllowance().entryBytes +
		c.pending.len()*pendingAllowance().entryBytes +
		int(c.placer.recent.held.Load())*fenceAllowance().entryBytes
}
