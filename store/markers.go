package store

import (
	"context"
	"fmt"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// markerWriter writes deletes to the table. The applier's lock must be held to use it.
type markerWriter struct {
	batch   cells.Batch
	reach   *reach
	sweeps  *sweepQueue
	written prometheus.Counter
}

// write hides what d deletes beneath markers of a version, and leaves its removal to the sweeper. The fence is that of a
// complete delete, and 0 for a range delete.
//
// The sweep is queued only once the markers are in the table: without them, a sweep that is half done would show as a delete
// that is half done. After a crash in between, the replay writes both.
func (m *markerWriter) write(ctx context.Context, d record.Delete, version keys.Version, fence int64) error {
	if err := m.reach.recordData(ctx); err != nil {
		return err
	}
	if err := m.reach.recordMetadata(ctx, fence); err != nil {
		return err
	}
	if err := m.put(ctx, d, version, fence); err != nil {
		return fmt.Errorf("writing the markers of a delete: %w", err)
	}
	m.written.Add(float64(len(d.IDs)))
	return m.sweeps.add(ctx, sweepKey{version: version, fence: fence}, d)
}

func (m *markerWriter) put(ctx context.Context, d record.Delete, version keys.Version, fence int64) error {
	for _, id := range d.IDs {
		if err := m.batch.AddMarker(ctx, cells.Header{ID: id, Span: d.Span, Version: version, Origin: fence}); err != nil {
			return err
		}
	}
	return m.batch.Write(ctx)
}
