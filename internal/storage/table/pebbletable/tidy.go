package pebbletable

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/internal/base/wait"
)

// quietFor is how long the table must have had no write before tidy compacts it.
const quietFor = 5 * time.Second

// tidy compacts a table that has gone quiet with a twentieth of its cells deleted. Pebble compacts only as writes
// push it to, and would keep what the last packing replaced for as long as none came.
func (t *Table) tidy(ctx context.Context, logger *slog.Logger) {
	for seen := int64(0); wait.Sleep(ctx, quietFor); {
		before, deleted := seen, t.deleted.Load()
		if seen = t.written.Load() + deleted; seen != before || deleted == t.tidied.Load() || 20*(deleted-t.tidied.Load()) < t.cells() {
			continue
		}
		if err := t.Compact(ctx); err != nil && ctx.Err() == nil {
			logger.Warn("cannot compact the table", "error", err)
		}
	}
}

// cells returns how many entries the files hold, or 0 if that cannot be told.
func (t *Table) cells() (n int64) {
	levels, _ := t.db.SSTables(pebble.WithProperties())
	for _, file := range slices.Concat(levels...) {
		n += int64(file.Properties.NumEntries)
	}
	return n
}
