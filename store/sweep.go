package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// From manyDeletes complete deletes on, each of up to smallDeleteSeries, one scan of their keys costs less than a call for each.
const (
	manyDeletes       = 4
	smallDeleteSeries = 32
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

// sweepDue does the sweeps of the queue that are due, oldest first. It returns how many markers of other deletes it had to read.
func (s *sweeper) sweepDue(ctx context.Context, pacer *pace.Pacer) (otherMarkers int, err error) {
	err = s.round.do(ctx, func() error {
		// The backlog goes first, so that the queue has every delete that was applied before the call.
		if err := s.flusher.flush(ctx, nil, nil); err != nil {
			return err
		}
		due := s.queue.takeDue()
		applied, err := s.flusher.writeDeletes(ctx)
		if err != nil {
			return err
		}
		return eachDespiteDamage(slices.Values(due), func(batch dueSweeps) error {
			if batch.last.version > applied {
				return nil
			}
			// The second sweep is the last, so it must not leave its packing out.
			if batch.second && s.packer.isPostponed() {
				return nil
			}
			read, err := s.sweepBatch(ctx, pacer, batch)
			otherMarkers += max(0, read-batch.series)
			return err
		})
	})
	return otherMarkers, err
}

// sweepBatch does some sweeps of the queue, and returns how many markers it has read. Their to-do cells go last, so that
// a sweep which is cut off is done again.
func (s *sweeper) sweepBatch(ctx context.Context, pacer *pace.Pacer, batch dueSweeps) (markers int, err error) {
	var todos []todo
	err = s.steps.do(ctx, pacer, func() (err error) {
		todos, err = s.queue.read(ctx, batch)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("reading what to sweep: %w", err)
	}
	markers, err = s.sweep(ctx, pacer, todos, batch.last.version)
	if errors.Is(err, fault.Corrupt) {
		// The batch is halved until only the deletes that meet the damage stay due.
		halves := s.queue.split(batch, todos)
		if halves == nil {
			return markers, err
		}
		return markers, eachDespiteDamage(slices.Values(halves), func(half dueSweeps) error {
			_, err := s.sweepBatch(ctx, pacer, half)
			return err
		})
	}
	if err != nil {
		return markers, err
	}
	if batch.second {
		if err := s.steps.do(ctx, pacer, func() error { return s.queue.removeTodos(ctx, batch, todos) }); err != nil {
			return markers, err
		}
	}
	s.queue.noteSwept(batch)
	return markers, nil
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
	var todos []todo
	for id, all := range markers {
		for _, marker := range all {
			if marker.Version <= applied {
				deleted := record.Delete{IDs: []keys.ID{id}, Span: marker.Span}
				todos = append(todos, todo{key: sweepKey{version: marker.Version}, deleted: deleted})
			}
		}
	}
	_, err = s.sweep(ctx, pacer, todos, applied)
	return err
}

// sweep removes what the markers of some deletes hide, and returns how many markers it has read. Their versions are upTo or lower,
// which has been applied. Whole rows are deleted. The others are packed, each once for all the deletes that reach into it.
func (s *sweeper) sweep(ctx context.Context, pacer *pace.Pacer, todos []todo, upTo keys.Version) (markers int, err error) {
	var series []keys.ID
	var partial []cells.Row
	if err := s.sweepWholeRows(ctx, pacer, todos); err != nil {
		return 0, fmt.Errorf("sweeping: %w", err)
	}
	for _, t := range todos {
		series = append(series, t.deleted.IDs...)
		for _, id := range t.deleted.IDs {
			partial = append(partial, cells.PartialRows(s.layout, id, t.deleted.Span)...)
		}
	}

	for ids := range slices.Chunk(s.layout.Sorted(series), stepSeries) {
		err := s.steps.do(ctx, pacer, func() error {
			read, err := cells.SweepMarkers(ctx, s.table, s.layout, ids, upTo)
			markers += read
			return err
		})
		if err != nil {
			return markers, fmt.Errorf("sweeping: %w", err)
		}
	}

	slices.SortFunc(partial, func(a, b cells.Row) int { return a.Compare(s.layout, b) })
	return markers, s.packer.pack(ctx, pacer, slices.Compact(partial))
}

// sweepWholeRows removes those of some deletes. If many are small and complete, as a batch of erasures makes them, they go together.
func (s *sweeper) sweepWholeRows(ctx context.Context, pacer *pace.Pacer, todos []todo) error {
	var small, others []todo
	for _, t := range todos {
		if t.deleted.Span == gts.AllTime() && len(t.deleted.IDs) <= smallDeleteSeries {
			small = append(small, t)
		} else {
			others = append(others, t)
		}
	}
	if len(small) < manyDeletes {
		small = nil
		others = todos
	}
	for _, t := range others {
		if err := s.sweepRows(ctx, pacer, t); err != nil {
			return err
		}
	}

	versions := map[keys.ID]keys.Version{}
	for _, t := range small {
		for _, id := range t.deleted.IDs {
			versions[id] = max(versions[id], t.key.version)
		}
	}
	for ids := range slices.Chunk(s.layout.Sorted(slices.Collect(maps.Keys(versions))), stepSeries) {
		if err := s.steps.do(ctx, pacer, func() error { return cells.SweepSeries(ctx, s.table, s.layout, ids, versions) }); err != nil {
			return err
		}
	}
	return nil
}

// sweepRows removes the whole rows of one delete, if it has any.
func (s *sweeper) sweepRows(ctx context.Context, pacer *pace.Pacer, t todo) error {
	if cells.WholeRows(s.layout, t.deleted.Span).Empty() {
		return nil
	}
	for ids := range slices.Chunk(s.layout.Sorted(t.deleted.IDs), stepSeries) {
		err := s.steps.do(ctx, pacer, func() error {
			return cells.SweepRows(ctx, s.table, s.layout, ids, t.deleted.Span, t.key.version)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
