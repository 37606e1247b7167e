package store

import (
	"context"
	"sync/atomic"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// applier applies the records of a data partition to its heads, and keeps every flush and checkpoint between two of them.
// It leaves the table to the writer. One goroutine calls apply. The other methods are safe for concurrent use.
type applier struct {
	partition int32
	ring      *keys.Ring
	layout    *keys.Layout
	pending   *pendingDeletes
	// headBudget returns the memory that the partition's heads may take, the backlog included.
	headBudget func() int
	// arrivals counts the Store's records with points, and receivedBytes the size of this partition's.
	arrivals      *atomic.Int64
	receivedBytes atomic.Int64
	// progress is the offset to apply next. It moves only under lock.
	progress *log.Progress
	// opener holds the record that is being applied, and incoming reads it. They belong to the goroutine that calls apply.
	opener   record.Opener
	incoming record.PointsReader

	// lock is held to apply a record or to close heads, and never across a call to the table.
	lock    fatalLock
	heads   *heads
	placer  *placer
	evictor *evictor
}

// apply applies the next record of the data partition, once there is memory for it.
func (a *applier) apply(r log.Record) error {
	ctx := a.lock.ctx
	if err := a.awaitRoom(ctx); err != nil {
		return err
	}
	opened, err := a.opener.Open(a.ring, r)
	if err != nil {
		return err
	}
	if opened.Kind == record.RangeDelete {
		d, err := opened.Delete()
		if err != nil {
			return err
		}
		return a.applyAt(r.Offset, func() error {
			a.heads.addDelete(&appliedDelete{Delete: d, key: sweepKey{version: a.layout.Packed(r.Offset)}, offset: r.Offset})
			return nil
		})
	}

	// The waits are outside the lock, so that flushes and commits go on.
	a.incoming.Reset(opened.Payload)
	if err := a.awaitDeletes(ctx, r.Offset, a.incoming.Stamp); err != nil {
		return err
	}
	dropped, err := a.placer.overlapped(ctx, r.Offset, opened.Payload, a.incoming.Stamp)
	if err != nil {
		return err
	}
	return a.applyAt(r.Offset, func() error { return a.addPoints(&opened, dropped) })
}

// awaitDeletes returns once every complete delete that the record at an offset has seen is in the queue or has been placed.
// Otherwise its place would depend on which of the two topics is read faster. If they overfill the queue, it places some.
func (a *applier) awaitDeletes(ctx context.Context, offset, stamp int64) error {
	for {
		reached, err := a.pending.awaitUnlessFull(ctx, stamp)
		if reached || err != nil {
			return err
		}
		queued := min(stamp, a.pending.followed()) // and not those that refill the queue meanwhile
		if err := a.betweenRecords(ctx, func(int64) { a.placer.placeBefore(offset, queued) }); err != nil {
			return err
		}
		if err := a.awaitRoom(ctx); err != nil {
			return err
		}
	}
}

// awaitRoom returns once the heads are within the partition's share of memory, or the backlog has none to give back.
func (a *applier) awaitRoom(ctx context.Context) error {
	return a.heads.written.Until(ctx, func() bool {
		_, open, backlog := a.heads.size()
		return backlog == 0 || open+backlog <= a.headBudget()
	})
}

// applyAt makes the change of the record at an offset. The progress moves after it, since a read that waits for the record goes
// ahead at once.
func (a *applier) applyAt(offset int64, change func() error) error {
	return a.lock.do(a.lock.ctx, func(context.Context) error {
		if err := change(); err != nil {
			return err
		}
		a.progress.Set(a.partition, offset+1)
		return nil
	})
}

// addPoints applies the record that a.incoming reads, but for the dropped series. The deletes that it has seen go first, since its
// points were written after them. a.lock must be held.
func (a *applier) addPoints(opened *record.Opened, dropped map[keys.ID]bool) error {
	a.placer.placeBefore(opened.Offset, a.incoming.Stamp)
	if a.incoming.HasPoints() {
		a.arrivals.Add(1)
		a.receivedBytes.Add(int64(len(opened.Payload)))
	}

	full := a.heads.add(&a.incoming, opened.Offset, dropped)
	if err := a.incoming.Err(); err != nil {
		return opened.Corrupt(err)
	}
	// No head is closed in the middle of a record: two deltas of one version could not say which of them was written last.
	a.heads.close(full)
	a.evictor.evict(opened.Offset)
	return nil
}

// betweenRecords calls do under a.lock, with the offset to apply next.
func (a *applier) betweenRecords(ctx context.Context, do func(next int64)) error {
	return a.lock.do(ctx, func(context.Context) error {
		do(a.applied())
		return nil
	})
}

// applied returns the offset to apply next.
func (a *applier) applied() int64 { return a.progress.Applied(a.partition) }

// await returns once every record below end is applied.
func (a *applier) await(ctx context.Context, end int64) error {
	return a.progress.Await(ctx, a.partition, end)
}
