package store

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// sweeper removes the points that a partition's markers hide. It is safe for concurrent use. Its methods work in steps, each in
// the pacer's turn, or at full speed if the pacer is nil.
//
// It leaves alone a marker that an earlier consumer wrote until the replay has passed that delete. Part of a row is swept by
// packing it at the version applied so far, and at a lower version than the marker's that would keep the deleted points.
type sweeper struct {
	table   table.Table
	layout  keys.Layout
	queue   *sweepQueue
	flusher *flusher
	packer  *packer
	steps   *stepLock

	// round is held for a whole call of sweepDue, so that two do not do the same sweeps.
	round lock
}

// sweepDue does the sweeps of the queue that are due, oldest first.
func (s *sweeper) sweepDue(ctx context.Context, pacer *pace.Pacer) error {
	return s.round.do(ctx, func() error { return s.sweepDueInRound(ctx, pacer) })
}

func (s *sweeper) sweepDueInRound(ctx context.Context, pacer *pace.Pacer) error {
	applied, err := s.flusher.writeDeletes(ctx)
	if err != nil {
		return err
	}
	return eachDespiteDamage(slices.Values(s.queue.due(applied)), func(key sweepKey) error {
		return s.sweep(ctx, pacer, key)
	})
}

// sweep does one sweep of the queue. Its to-do cell goes last, so that a sweep which is cut off is done again.
func (s *sweeper) sweep(ctx context.Context, pacer *pace.Pacer, key sweepKey) error {
	var d record.Delete
	err := s.steps.do(ctx, pacer, func() (err error) {
		d, err = s.queue.read(ctx, key)
		return err
	})
	if err != nil {
		return fmt.Errorf("reading what to sweep: %w", err)
	}
	for ids := range slices.Chunk(s.layout.Sorted(d.IDs), stepSeries) {
		if err := s.sweepBeneath(ctx, pacer, ids, d.Span, key.version); err != nil {
			return err
		}
	}

	finished := s.queue.noteSwept(key)
	if !finished {
		return nil
	}
	return s.steps.do(ctx, pacer, func() error { return s.queue.removeTodo(ctx, key) })
}

// resweep sweeps beneath every marker of some series, whether or not that was done before. It sorts ids.
func (s *sweeper) resweep(ctx context.Context, pacer *pace.Pacer, ids []keys.ID) error {
	applied, err := s.flusher.writeDeletes(ctx)
	if err != nil {
		return err
	}
	markers, err := cells.Markers(ctx, s.table, s.layout, s.layout.Sorted(ids))
	if err != nil {
		return fmt.Errorf("reading the markers to sweep beneath: %w", err)
	}
	for id, all := range markers {
		for _, marker := range all {
			if marker.Version > applied {
				continue
			}
			if err := s.sweepBeneath(ctx, pacer, []keys.ID{id}, marker.Span, marker.Version); err != nil {
				return err
			}
		}
	}
	return nil
}

// sweepBeneath removes, in one step, what the markers of a span and a version hide of a few series, which are distinct and in
// row order. Whole rows are deleted, and those at the ends of the span are packed.
func (s *sweeper) sweepBeneath(ctx context.Context, pacer *pace.Pacer, ids []keys.ID, span gts.Span, version keys.Version) error {
	return s.steps.do(ctx, pacer, func() error {
		partial, err := cells.SweepRows(ctx, s.table, s.layout, ids, span, version)
		if err != nil {
			return fmt.Errorf("sweeping: %w", err)
		}
		return s.packer.packInStep(ctx, partial)
	})
}
