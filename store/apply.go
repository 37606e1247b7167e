package store

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// flushSeries is how many heads are flushed in one batch.
const flushSeries = 2048

// applier applies the records of a data partition, and keeps every flush and checkpoint between two of them.
// One goroutine calls apply. The other methods are safe for concurrent use.
type applier struct {
	partition int32
	ring      *keys.Ring
	layout    *keys.Layout
	pending   *pendingDeletes
	// headBudget returns the memory that the partition's heads may take.
	headBudget func() int
	// arrivals counts the Store's records with points, and receivedBytes the size of this partition's.
	arrivals      *atomic.Int64
	receivedBytes atomic.Int64
	// progress is the offset to apply next. It moves only under lock.
	progress *log.Progress
	// incoming reads the record that is being applied. It belongs to the goroutine that calls apply.
	incoming record.PointsReader

	// lock is held to apply a record or to flush, table writes included. It guards the parts below it.
	lock    fatalLock
	reach   *reach
	heads   *heads
	flusher *flusher
	placer  *placer
	markers *markerWriter
}

// apply applies the next record of the data partition.
func (a *applier) apply(r log.Record) error {
	opened, err := record.Open(a.ring, r)
	if err != nil {
		return err
	}
	if opened.Kind == record.RangeDelete {
		d, err := opened.Delete()
		if err != nil {
			return err
		}
		return a.applyAt(r.Offset, func(ctx context.Context) error { return a.deleteRange(ctx, r.Offset, d) })
	}

	// Every complete delete that the record's writer had seen must be in the queue, or its place would depend on which of the
	// two topics is read faster. The wait is outside the lock, so that flushes and commits go on.
	a.incoming.Reset(opened.Payload)
	if err := a.pending.await(a.lock.ctx, a.incoming.Stamp); err != nil {
		return err
	}
	return a.applyAt(r.Offset, func(ctx context.Context) error { return a.addPoints(ctx, &opened) })
}

// applyAt makes the change of the record at an offset. The reach moves before it, since the change may write cells of that
// offset. The progress moves after it, since a read that waits for the record goes ahead at once.
func (a *applier) applyAt(offset int64, change func(context.Context) error) error {
	return a.lock.do(func(ctx context.Context) error {
		a.reach.dataEnd = offset + 1
		if err := change(ctx); err != nil {
			return err
		}
		a.progress.Set(a.partition, offset+1)
		return nil
	})
}

// deleteRange flushes first: a later flush would lift the older points above the marker. a.lock must be held.
func (a *applier) deleteRange(ctx context.Context, offset int64, d record.Delete) error {
	if err := a.flusher.flush(ctx, d.IDs); err != nil {
		return err
	}
	return a.markers.write(ctx, d, a.layout.Packed(offset), 0)
}

// addPoints applies the record that a.incoming reads. The deletes that it has seen go first, since its points were written after
// them. a.lock must be held.
func (a *applier) addPoints(ctx context.Context, opened *record.Opened) error {
	stamp := a.incoming.Stamp
	if err := a.placer.placeBefore(ctx, opened.Offset, stamp); err != nil {
		return err
	}
	dropped, err := a.placer.overlapped(ctx, opened.Payload, stamp)
	if err != nil {
		return err
	}
	if a.incoming.HasPoints() {
		a.arrivals.Add(1)
		a.receivedBytes.Add(int64(len(opened.Payload)))
	}

	full := a.heads.add(&a.incoming, opened.Offset, dropped)
	if err := a.incoming.Err(); err != nil {
		return opened.Corrupt(err)
	}
	// No head is flushed in the middle of a record: two deltas of one version could not say which of them was written last.
	if err := a.flusher.flush(ctx, full); err != nil {
		return err
	}
	return a.flushIfOverBudget(ctx)
}

// flushIfOverBudget flushes every head once they outgrow the partition's share of memory. All of them, because that makes the
// largest cells, and the new heads then lie in memory in the order in which their points come. a.lock must be held.
func (a *applier) flushIfOverBudget(ctx context.Context) error {
	if !a.heads.exceed(a.headBudget()) {
		return nil
	}
	for batch := range slices.Chunk(a.heads.all(), flushSeries) {
		if err := a.flusher.flush(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// flush flushes the heads of some series, and lets records be applied between its batches. Each batch waits for the pacer,
// unless that is nil. ctx bounds only those waits.
func (a *applier) flush(ctx context.Context, pacer *pace.Pacer, ids []keys.ID) error {
	for batch := range slices.Chunk(ids, flushSeries) {
		err := pacer.Do(ctx, func() error {
			_, err := a.flushNow(batch)
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// flushNow flushes the heads of some series, all between the same two records. It returns a version up to which the table then
// holds every write to them, and above which every later write will be.
func (a *applier) flushNow(ids []keys.ID) (keys.Version, error) {
	var version keys.Version
	err := a.lock.do(func(ctx context.Context) error {
		version = a.layout.Packed(a.applied() - 1)
		return a.flusher.flush(ctx, ids)
	})
	return version, err
}

// appliedVersion returns the version of what is true after the last record. It waits for a record that is being applied.
func (a *applier) appliedVersion() (keys.Version, error) { return a.flushNow(nil) }

// betweenRecords calls look under a.lock, with the offset to apply next.
func (a *applier) betweenRecords(look func(next int64)) error {
	return a.lock.do(func(context.Context) error {
		look(a.applied())
		return nil
	})
}

// applied returns the offset to apply next.
func (a *applier) applied() int64 { return a.progress.Applied(a.partition) }

// await returns once every record below end is applied.
func (a *applier) await(ctx context.Context, end int64) error {
	return a.progress.Await(ctx, a.partition, end)
}

// awaitIdle returns once the record or the flush that is under way, if any, is over.
func (a *applier) awaitIdle() { a.lock.awaitIdle() }
