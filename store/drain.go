package store

import (
	"context"
	"math"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// beyondAnyOffset is where a complete delete goes that no surviving record has seen.
const beyondAnyOffset = 1 << 50

// Drain writes to the table all that remains of a partition, while no daemon runs and before its topics are replaced.
// What came after a fork goes into the next epoch. It reports whether data records that the table lacked may be gone.
func Drain(ctx context.Context, d *deploy.Deployment, partition int32, remains *deploy.Remains) (lossy bool, err error) {
	s, err := newSession(ctx, New(d.InEpoch(d.Layout.Epoch), DefaultConfig()), partition)
	if err != nil {
		return false, err
	}
	defer s.fail(nil)
	left := func(topic log.Topic, needed int64) (from, fork, end int64) {
		start := remains.Starts[topic][partition]
		fork, end = remains.Forks[topic][partition], remains.Ends[topic][partition]
		s.salvaging = s.salvaging || needed < start || needed > fork || slices.Contains(remains.Lost, topic)
		return max(start, min(needed, fork)), max(start, fork), end
	}
	metadataFrom, _, metadataEnd := left(log.Metadata, s.pending.followed)
	dataFrom, dataFork, dataEnd := left(log.Data, s.next)
	lossy = dataFrom != s.next || dataEnd < s.next

	if err := log.Replay(ctx, d.Log, log.Metadata, partition, metadataFrom, metadataEnd, s.followDeletes); err != nil {
		return false, err
	}
	s.followed.Set(partition, math.MaxInt64)
	if s.salvaging {
		if err := s.forgetPlacedDeletes(); err != nil {
			return false, err
		}
	}
	if err := s.replay(dataFrom, min(dataFork, dataEnd)); err != nil {
		return false, err
	}
	if dataFork < dataEnd {
		s.Layout.Epoch++
		s.batch.Layout = s.Layout
		if err := s.replay(dataFork, dataEnd); err != nil {
			return false, err
		}
	}
	return lossy, s.locked(&s.work, func() error { return s.placeDeletes(beyondAnyOffset, math.MaxInt64) })
}

// replay applies some records of the data partition, and flushes them.
func (s *session) replay(from, end int64) error {
	if err := log.Replay(s.ctx, s.Log, log.Data, s.partition, from, end, s.apply); err != nil {
		return err
	}
	return s.flushAll()
}

// forgetPlacedDeletes takes off the queue what has its marker already. Placed again, without the record that
// gave it its place, a delete would come too late and hide points written after it.
func (s *session) forgetPlacedDeletes() error {
	for i := range s.pending.queue {
		d := &s.pending.queue[i]
		markers, err := cells.Markers(s.ctx, s.Table, s.Layout, s.Layout.Sorted(slices.Clone(d.IDs)))
		if err != nil {
			return err
		}
		d.IDs = slices.DeleteFunc(d.IDs, func(id keys.ID) bool {
			return slices.ContainsFunc(markers[id], func(m cells.Header) bool { return m.Fence(s.Layout) >= d.fence })
		})
	}
	return nil
}

// Rehome gives each sweep that is still to do to the partitions that its series have under d's layout.
func Rehome(ctx context.Context, d *deploy.Deployment) error {
	return eachSweep(ctx, d.Table, table.Prefix(sweepPrefix(0)[:2]), func(old table.Cell, key sweepKey, todo record.Delete) error {
		var moved []table.Cell
		for partition, ids := range d.Layout.ByPartition(todo.IDs) {
			if len(ids) == len(todo.IDs) && string(key.cell(partition).Row) == string(old.Row) {
				return nil
			}
			cell := sweepKey{key.version, int64(xxhash.Sum64(old.Row))}.cell(partition) // the fence only keeps rows apart
			cell.Value = state.Encode(record.Delete{IDs: ids, Span: todo.Span}.Proto())
			moved = append(moved, cell)
		}
		if err := d.Table.Put(ctx, table.Meta, moved); err != nil {
			return err
		}
		return d.Table.Delete(ctx, table.Meta, []table.Cell{old})
	})
}
