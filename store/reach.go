package store

import (
	"context"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
)

// reach has the table record how far the log has reached, before the table takes a cell that is versioned by those offsets.
// A log that loses its tail hands them out again. Without the record that would go unnoticed, and the cell would outrank
// later writes. The applier's lock guards it.
type reach struct {
	watch     *deploy.Watch
	partition int32
	// dataEnd is one past the offset of the data record that is being applied, or was applied last.
	dataEnd int64
}

// recordData must be called before a delta or a marker is written.
func (r *reach) recordData(ctx context.Context) error {
	return r.watch.Record(ctx, log.Data, r.partition, r.dataEnd)
}

// recordMetadata must be called before a marker with that fence is written.
func (r *reach) recordMetadata(ctx context.Context, fence int64) error {
	return r.watch.Record(ctx, log.Metadata, r.partition, fence)
}
