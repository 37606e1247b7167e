package store

import (
	"context"
	"fmt"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// flusher writes heads to the table as delta cells. The applier's lock must be held to use it.
type flusher struct {
	partition     int32
	layout        *keys.Layout
	heads         *heads
	dirty         *dirtyRows
	reach         *reach
	uptime        func() time.Duration
	flushedPoints prometheus.Counter

	// These are buffers, kept from one flush to the next.
	batch   cells.Batch
	decoded gts.Points
}

// flush writes the heads of those of some series that have one. A head is removed only once it is in the table, and a read
// asks for heads before it scans, so it may see a point twice but cannot miss it.
func (f *flusher) flush(ctx context.Context, ids []keys.ID) error {
	if len(ids) == 0 {
		return nil
	}
	if err := f.reach.recordData(ctx); err != nil {
		return err
	}
	points, err := f.write(ctx, ids)
	if err != nil {
		return fmt.Errorf("flushing: %w", err)
	}
	f.flushedPoints.Add(float64(points))
	f.heads.remove(ids)
	return nil
}

// write puts the heads in the table, and returns the number of their points.
func (f *flusher) write(ctx context.Context, ids []keys.ID) (points int, err error) {
	now := f.uptime()
	noteDirty := func(delta cells.Header) { f.dirty.note(&delta, now) }
	for _, id := range ids {
		h := f.heads.get(id)
		if h == nil {
			continue
		}
		if err := encoder.DecodeRun(h.run.Bytes, &f.decoded); err != nil {
			return 0, fmt.Errorf("points between offsets %d and %d of data partition %d: %w", h.firstOffset, h.lastOffset, f.partition, err)
		}
		// The first offset is part of the cell's key. A replay that starts later may flush fewer points at the same version,
		// and must not overwrite this cell with them.
		delta := cells.Header{ID: id, Version: h.version(f.layout), Origin: h.firstOffset}
		if err := f.batch.AddPoints(ctx, delta, f.decoded, noteDirty); err != nil {
			return 0, err
		}
		points += f.decoded.Len()
	}
	return points, f.batch.Write(ctx)
}
