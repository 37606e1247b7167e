package pebbletable

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/internal/base/wait"
)

const (
	// idleAfter is how long the table must have had no write to count as idle.
	idleAfter = 5 * time.Second
	// An idle table is compacted if one cell in deletedShare has been deleted since it last was.
	deletedShare = 20
)

// compactWhenIdle runs until ctx ends. Pebble compacts only as writes push it to, and would keep what the last
// packing replaced for as long as none came.
func (t *Table) compactWhenIdle(ctx context.Context, logger *slog.Logger) {
	var changesBefore int64
	for wait.Sleep(ctx, idleAfter) {
		deleted := t.deleted.Load()
		changes := t.written.Load() + deleted
		idle := changes == changesBefore
		changesBefore = changes

		dead := deleted - t.compacted.Load()
		if !idle || dead == 0 || deletedShare*dead < t.cells() {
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
