package pebbletable

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cockroachdb/pebble/v2"
)

// sliceBytes is about how much of the table is compacted at once. A compaction needs space for its output before it frees
// its input, so one of the whole table would need as much again as the table takes.
const sliceBytes = 64 << 20

// Compact implements table.Table.
func (t *Table) Compact(ctx context.Context) error {
	if err := t.dropAllOverwritten(ctx); err != nil {
		return err
	}
	deleted := t.deleted.Load()
	if err := t.Sync(ctx); err != nil {
		return err
	}
	t.compacted.Store(deleted)
	return t.compact(ctx, []byte{0}, []byte{0xff})
}

// compact compacts the files that hold the keys from start to stop, slice by slice. It gives up once any compaction fails:
// Pebble tries one of its own again and again, and this one would wait behind it for good.
func (t *Table) compact(ctx context.Context, start, stop []byte) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	failed := t.compactionFailed.Changed()
	go func() {
		select {
		case <-failed:
			cancel(*t.compactionFailure.Load())
		case <-ctx.Done():
		}
	}()
	for _, end := range sliceEnds(t.files(), start, stop) {
		if err := t.db.Compact(ctx, start, end, false); err != nil {
			return classify(cmp.Or(context.Cause(ctx), err))
		}
		start = end
	}
	return nil
}

// compactionEnded is called by Pebble, with its lock held.
func (t *Table) compactionEnded(info pebble.CompactionInfo) {
	failed := info.Err != nil && !errors.Is(info.Err, pebble.ErrCancelledCompaction)
	t.fs.compactionFailed.Store(failed)
	if failed {
		t.compactionFailure.Store(&info.Err)
		t.compactionFailed.Notify()
	}
}

// sliceEnds returns rising keys past start, the last of which is stop, with about sliceBytes of files from one to the next.
// It sorts files.
func sliceEnds(files []pebble.SSTableInfo, start, stop []byte) [][]byte {
	slices.SortFunc(files, func(a, b pebble.SSTableInfo) int { return bytes.Compare(a.Largest.UserKey, b.Largest.UserKey) })
	var ends [][]byte
	var size uint64
	for _, file := range files {
		end := file.Largest.UserKey
		if bytes.Compare(end, start) <= 0 || bytes.Compare(end, stop) >= 0 {
			continue
		}
		size += file.Size
		if size >= sliceBytes {
			ends = append(ends, end)
			start = end
			size = 0
		}
	}
	return append(ends, stop)
}
