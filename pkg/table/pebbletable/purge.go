package pebbletable

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/table"
	"github.com/weftdb/weft/pkg/wait"
)

// unlinkPatience is how long Purge waits for reads to let go of the files that were replaced.
const unlinkPatience = 10 * time.Second

// Purge implements table.Table. It also waits until the replaced files are unlinked.
func (t *Table) Purge(ctx context.Context, family table.Family, ranges []table.Range) error {
	if len(ranges) == 0 {
		return nil
	}
	// Until a delete is in a file, the file that holds the cell is all that a crash would leave.
	if err := t.Sync(ctx); err != nil {
		return err
	}
	dead, err := t.deadCells(ctx, family, ranges)
	if err == nil && dead > 0 {
		if err = t.db.Compact(ctx, appendRow(nil, family, ranges[0].Start), appendRow(nil, family, ranges[len(ranges)-1].Stop), false); err == nil {
			dead, err = t.deadCells(ctx, family, ranges)
		}
	}
	if err != nil {
		return classify(err)
	} else if dead > 0 {
		return fault.Unavailable.Errorf("the table's files still hold %d deleted cells after a compaction", dead)
	}
	return classify(t.awaitUnlinked(ctx))
}

func (t *Table) deadCells(ctx context.Context, family table.Family, ranges []table.Range) (dead int, err error) {
	for _, r := range ranges {
		stats, err := t.db.ScanStatistics(ctx, appendRow(nil, family, r.Start), appendRow(nil, family, r.Stop), pebble.ScanStatisticsOptions{})
		if err != nil {
			return 0, err
		}
		for _, kind := range []pebble.InternalKeyKind{pebble.InternalKeyKindSet, pebble.InternalKeyKindSetWithDelete} {
			dead += stats.Accumulated.KindsCount[kind] - stats.Accumulated.LatestKindsCount[kind]
		}
	}
	return dead, nil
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
