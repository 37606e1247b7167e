package store

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// The bounds of one step of writing: in changes, and in the memory that they hold.
const (
	writeChanges = 2048
	writeBytes   = 4 << 20
)

// writer writes a partition's backlog to the table, heads as delta cells and deletes as markers, while records go on being
// applied. It is safe for concurrent use.
type writer struct {
	partition     int32
	layout        *keys.Layout
	watch         *deploy.Watch
	heads         *heads
	dirty         *dirtyRows
	sweeps        *sweepQueue
	trouble       *trouble
	uptime        func() time.Duration
	flushedPoints prometheus.Counter
	markers       prometheus.Counter

	// lock is held for a step. It guards the buffers below it.
	lock    fatalLock
	batch   cells.Batch
	decoded gts.Points
}

// write returns once the table holds all that was in the backlog at the call. After a failure that may pass, the backlog keeps
// what is left. ctx bounds only the wait for other callers.
func (w *writer) write(ctx context.Context) error {
	last := w.heads.lastChange()
	for !w.heads.isWritten(last) {
		err := w.lock.do(ctx, func(ctx context.Context) error {
			if w.heads.isWritten(last) {
				return nil
			}
			return w.trouble.attempt(ctx, func() error { return w.step(ctx) })
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// step writes the oldest changes. They leave the backlog only once they are in the table, and a read asks for heads before it
// scans, so it may see a point twice but cannot miss it. w.lock must be held.
func (w *writer) step(ctx context.Context) error {
	changes := w.heads.oldestChanges(writeChanges, writeBytes)
	var closed []*head
	var deletes []*appliedDelete
	var dataEnd, metadataEnd int64
	for _, c := range changes {
		_, last := c.offsets()
		dataEnd = max(dataEnd, last+1)
		if c.head != nil {
			closed = append(closed, c.head)
			continue
		}
		deletes = append(deletes, c.delete)
		metadataEnd = max(metadataEnd, c.delete.key.fence)
	}

	if err := w.recordReach(ctx, log.Data, dataEnd); err != nil {
		return err
	}
	deltas, err := w.putDeltas(ctx, closed)
	if err != nil {
		return fmt.Errorf("flushing: %w", err)
	}
	if err := w.writeDeletes(ctx, deletes, metadataEnd); err != nil {
		return err
	}

	// The rows are noted first, or a checkpoint could pass over deltas that wait to be packed.
	w.dirty.note(deltas, w.uptime())
	points := 0
	for i := range deltas {
		points += deltas[i].Points
	}
	w.flushedPoints.Add(float64(points))
	w.heads.noteWritten(len(changes))
	return nil
}

// recordReach has the table record how far the log has reached. It must be called before the table takes a cell that is versioned
// by those offsets. A log that loses its tail hands them out again. Without the record that would go unnoticed, and the cell would
// outrank later writes.
func (w *writer) recordReach(ctx context.Context, topic log.Topic, end int64) error {
	return w.watch.Record(ctx, topic, w.partition, end)
}

// putDeltas puts heads in the table, and returns the headers of their cells.
func (w *writer) putDeltas(ctx context.Context, closed []*head) ([]cells.Header, error) {
	deltas := make([]cells.Header, 0, len(closed))
	added := func(delta cells.Header) { deltas = append(deltas, delta) }
	for _, h := range closed {
		if err := h.decode(&w.decoded); err != nil {
			return nil, fmt.Errorf("data partition %d: %w", w.partition, err)
		}
		// The first offset is part of the cell's key. A replay that starts later may flush fewer points at the same version,
		// and must not overwrite this cell with them.
		delta := cells.Header{ID: h.id, Version: h.version(w.layout), Origin: h.firstOffset}
		if err := w.batch.AddPoints(ctx, delta, w.decoded, added); err != nil {
			return nil, err
		}
	}
	return deltas, w.batch.Write(ctx)
}

// writeDeletes hides what some deletes remove beneath markers, and leaves the rest to the sweeper. fence is the highest of theirs.
//
// The sweeps are queued only once the markers are in the table: without them, a sweep that is half done would show as a delete
// that is half done. After a crash in between, the replay writes both.
func (w *writer) writeDeletes(ctx context.Context, deletes []*appliedDelete, fence int64) error {
	if len(deletes) == 0 {
		return nil
	}
	if err := w.recordReach(ctx, log.Metadata, fence); err != nil {
		return err
	}
	if err := w.putMarkers(ctx, deletes); err != nil {
		return fmt.Errorf("writing the markers of a delete: %w", err)
	}
	if err := w.sweeps.add(ctx, deletes); err != nil {
		return err
	}
	for _, d := range deletes {
		w.markers.Add(float64(len(d.IDs)))
	}
	return nil
}

func (w *writer) putMarkers(ctx context.Context, deletes []*appliedDelete) error {
	for _, d := range deletes {
		for _, id := range d.IDs {
			marker := cells.Header{ID: id, Span: d.Span, Version: d.key.version, Origin: d.key.fence}
			if err := w.batch.AddMarker(ctx, marker); err != nil {
				return err
			}
		}
	}
	return w.batch.Write(ctx)
}

// awaitIdle returns once the step that is under way, if any, is over.
func (w *writer) awaitIdle() { w.lock.awaitIdle() }
