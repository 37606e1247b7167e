package store

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

// flusher closes heads and has them written. It is safe for concurrent use. Its methods make one attempt, after which the backlog
// keeps what is left. Their contexts bound only the waits for others.
type flusher struct {
	layout  *keys.Layout
	heads   *heads
	applier *applier
	writer  *writer
}

// flush flushes the heads of some series, and whatever is in the backlog. Each batch waits for the pacer, unless that is nil.
func (f *flusher) flush(ctx context.Context, pacer *pace.Pacer, ids []keys.ID) error {
	for batch := range slices.Chunk(ids, writeChanges) {
		err := pacer.Do(ctx, func() error {
			_, err := f.flushNow(ctx, batch)
			return err
		})
		if err != nil {
			return err
		}
	}
	return f.writer.write(ctx)
}

// flushNow flushes the heads of some series, all closed between the same two records. It returns the offset of the later record:
// the table then holds every write to them, and every delete, from below it.
func (f *flusher) flushNow(ctx context.Context, ids []keys.ID) (end int64, err error) {
	// While the table takes nothing, the heads stay open. Closed at each attempt, they would make many small cells.
	if err := f.writer.write(ctx); err != nil {
		return 0, err
	}
	err = f.applier.betweenRecords(ctx, func(next int64) {
		end = next
		f.heads.close(ids)
	})
	if err != nil {
		return 0, err
	}
	return end, f.writer.write(ctx)
}

// flushToPack flushes the heads of some series, and returns the version at which their rows may be packed. The table holds every
// write to them up to it, and every later write will be above it.
func (f *flusher) flushToPack(ctx context.Context, ids []keys.ID) (keys.Version, error) {
	end, err := f.flushNow(ctx, ids)
	if err != nil {
		return 0, err
	}
	return f.layout.Packed(end - 1), f.writer.recordReach(ctx, log.Data, end)
}

// writeDeletes returns the version of what is true after the last record, once the table holds every delete up to it.
func (f *flusher) writeDeletes(ctx context.Context) (keys.Version, error) {
	end, err := f.flushNow(ctx, nil)
	return f.layout.Packed(end - 1), err
}
