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
	// unlinkPatience is how long Purge waits for reads to let go of the files that were replaced.
	unlinkPatience = 10 * time.Second
	// purgeRounds bounds Purge's race with packing, which leaves new dead cells in rows that are being written to.
	purgeRounds = 4
)

// Purge implements table.Table. It also waits until the replaced files are unlinked.
func (t *Table) Purge(ctx context.Context, family table.Family, ranges []table.Range, _ func([]byte) keys.Version) error {
	if len(ranges) == 0 {
		return nil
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
		if err := t.db.Compact(ctx, appendRow(nil, family, dirty[0].Start), appendRow(nil, family, dirty[len(dirty)-1].Stop), false); err != nil {
			return classify(err)
		}
		ranges = dirty
	}
}

// withDeadCells returns the ranges that hold a cell which was deleted or overwritten. The memtable counts too,
// so a cell is found although its delete is not in a file yet.
func (t *Table) withDeadCells(ctx context.Context, family table.Family, ranges []table.Range) (dirty []table.Range, err error) {
	for _, r := range ranges {
		stats, err := t.db.ScanStatistics(ctx, appendRow(nil, family, r.Start), appendRow(nil, family, r.Stop), pebble.ScanStatisticsOptions{})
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
	ctx, cancel := context.WithTimeout(ctx, unlinkPatience)
	defer cancel()
	names, err := t.fs.List(t.dir)
	var backoff wait.Backoff
	for err == nil {
		var levels [][]pebble.SSTableInfo
		levels, err = t.db.SSTables()
		live := map[string]bool{}
		for _, file := range slices.Concat(levels...) {
			live[file.BackingSSTNum.String()+".sst"] = true
		}
		names = slices.DeleteFunc(names, func(name string) bool {
			if !strings.HasSuffix(name, ".sst") || live[name] {
				return true
			}
			_, err := t.fs.Stat(t.fs.PathJoin(t.dir, name))
			return errors.Is(err, fs.ErrNotExist)
		})
		if len(names) == 0 {
			break
		} else if !backoff.Sleep(ctx) {
			return fault.Unavailable.Errorf("the replaced file %s is still there; a long read may hold it", names[0])
		}
	}
	return err
}
