package pebbletable

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// unlinkTimeout is how long Purge waits for reads to let go of the files that were replaced.
	unlinkTimeout = 10 * time.Second
	// purgeRounds bounds Purge's race with packing, which leaves new dead cells in rows that are being written to.
	purgeRounds = 4
)

// Purge implements table.Table. It also waits until the replaced files are unlinked.
func (t *Table) Purge(ctx context.Context, family table.Family, ranges []table.Range, _ func([]byte) keys.Version) error {
	if len(ranges) == 0 {
		return nil
	}
	if family == table.Meta {
		for _, r := range ranges {
			start, stop := keysOf(family, r)
			if err := t.dropOverwritten(ctx, start, stop); err != nil {
				return err
			}
		}
	}
	for round := 0; ; round++ {
		dirty, err := t.withDeadCells(ctx, family, ranges)
		if err != nil {
			return classify(err)
		}
		if len(dirty) == 0 {
			return classify(t.awaitUnlinked(ctx))
		}
		if round == purgeRounds {
			return fault.Unavailable.Errorf("the table's files still hold deleted cells of %d series after a compaction", len(dirty))
		}
		if err := t.Sync(ctx); err != nil {
			return err
		}
		start, stop := keysOf(family, table.Range{Start: dirty[0].Start, Stop: dirty[len(dirty)-1].Stop})
		if err := t.compact(ctx, start, stop); err != nil {
			return err
		}
		ranges = dirty
	}
}

// withDeadCells returns the ranges that hold a cell which was deleted or overwritten. The memtable counts too,
// so a cell is found although its delete is not in a file yet.
func (t *Table) withDeadCells(ctx context.Context, family table.Family, ranges []table.Range) (dirty []table.Range, err error) {
	for _, r := range ranges {
		start, stop := keysOf(family, r)
		stats, err := t.db.ScanStatistics(ctx, start, stop, pebble.ScanStatisticsOptions{})
		if err != nil {
			return nil, err
		}
		dead := 0
		for _, kind := range []pebble.InternalKeyKind{pebble.InternalKeyKindSet, pebble.InternalKeyKindSetWithDelete} {
			dead += stats.Accumulated.KindsCount[kind] - stats.Accumulated.LatestKindsCount[kind]
		}
		if dead > 0 {
			dirty = append(dirty, r)
		}
	}
	return dirty, nil
}

// awaitUnlinked returns once each file that is in the directory now has been seen to be live, or has gone.
func (t *Table) awaitUnlinked(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, unlinkTimeout)
	defer cancel()
	names, err := t.fs.List(t.dir)
	if err != nil {
		return err
	}
	var backoff wait.Backoff
	for {
		names = t.replacedFiles(names)
		if len(names) == 0 {
			return nil
		}
		if !backoff.Sleep(ctx) {
			return fault.Unavailable.Errorf("the replaced file %s is still there; a long read may hold it", names[0])
		}
	}
}

// replacedFiles returns those of some files that hold cells, are not live, and still exist. It changes names.
func (t *Table) replacedFiles(names []string) []string {
	live := map[string]bool{}
	for _, name := range t.liveFiles() {
		live[name] = true
	}
	return slices.DeleteFunc(names, func(name string) bool {
		if !strings.HasSuffix(name, ".sst") || live[name] {
			return true
		}
		_, err := t.fs.Stat(t.fs.PathJoin(t.dir, name))
		return errors.Is(err, fs.ErrNotExist)
	})
}
