package store

import (
	"context"

	"github.com/weftdb/weft/internal/base/fault"
)

const (
	// settleBytes is how much must have arrived before a partition that has gone quiet is worth settling.
	// A trickle is left to the flush age, which makes larger cells of it.
	settleBytes = 64 << 10
	// maxLagRecords is how far a partition may fall behind before KeepsUp holds writes back.
	maxLagRecords = 512
)

// settleWhenQuiet returns a task for each --settle-after. After a bulk load it flushes, packs and trims at once, rather than over the next hour.
func (s *session) settleWhenQuiet() func() error {
	var seen, settled int64
	return func() error {
		before := seen
		if seen = s.received.Load(); seen != before || seen-settled < settleBytes {
			return nil
		}
		settled = seen
		c := chore{s, s.ctx, s.packing}
		if err := s.flushWhere(s.ctx, c.pacer, nil); err != nil {
			return err
		} else if err := c.packWhere(func(dirtyRow) bool { return true }); err != nil {
			s.upkeepFailed(err)
		}
		return s.commit()
	}
}

// KeepsUp returns once no partition that it consumes is far behind those end offsets of the data topic.
func (s *Store) KeepsUp(ctx context.Context, ends []int64) error {
	for partition, end := range ends {
		o, err := s.owned.Get(int32(partition))
		if err != nil {
			continue
		}
		running, err := o.current()
		if err != nil || running.applied.Applied(o.partition) >= end-maxLagRecords || o.ready() != nil {
			continue // one that is stopped must not keep the others' points out
		}
		ctx, cancel := context.WithTimeout(ctx, s.Deadline/10)
		err = running.await(ctx, end-maxLagRecords, 0)
		if cancel(); err != nil {
			return fault.Unavailable.Errorf("points come faster than they can be stored; try again shortly: %w", err)
		}
	}
	return nil
}
