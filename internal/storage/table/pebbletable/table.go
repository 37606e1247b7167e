// Package pebbletable is the table of a standalone server, in Pebble.
//
// Pebble's own write-ahead log is off: Weft's log holds the same points, and a second one would
// keep deleted bytes. So writes are durable only after Sync, which flushes the memtable.
package pebbletable

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/sstable"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// Table implements table.Table.
type Table struct {
	db      *pebble.DB
	fs      *waitingFS
	dir     string
	metrics *table.Metrics
	// removing is held from reading keys of Meta until those that are to go have been deleted.
	removing sync.Mutex
	// uncheckedBytes is how much has been put in Meta since it was last searched for overwritten cells.
	uncheckedBytes atomic.Int64
	// These count cells. compacted is what deleted was at the last compaction.
	written, deleted, compacted atomic.Int64
	// compactionFailed is notified once compactionFailure has been set.
	compactionFailed  wait.Signal
	compactionFailure atomic.Pointer[error]

	damage        *damage
	readerOptions sstable.ReaderOptions
	// stopBackground returns once the idle compactions, the drops, the scrubs and the bound on blocks have stopped.
	stopBackground func()
}

// Open opens the table in dir, creating it if need be.
func Open(fs vfs.FS, dir string, metrics *table.Metrics, logger *slog.Logger) (*Table, error) {
	t := &Table{
		fs: &waitingFS{FS: fs, logger: logger}, dir: dir, metrics: metrics, damage: &damage{logger: logger, files: map[string]bool{}},
	}
	cache := pebble.NewCache(CacheBytes)
	defer cache.Unref() // the DB keeps it
	options := &pebble.Options{
		FS:                  t.fs,
		DisableWAL:          true,
		FormatMajorVersion:  pebble.FormatColumnarBlocks,
		MaxManifestFileSize: 4 << 10, // so that it is written anew once its edits outweigh the files that it lists
		Cache:               cache,
		MemTableSize:        16 << 20,
		Logger:              pebbleLogger{logger},
		EventListener: &pebble.EventListener{
			// A damaged file fails the reads that touch it. By default it would end the process.
			DataCorruption: func(info pebble.DataCorruptionInfo) { t.damage.add(fs.PathBase(info.Path)) },
			CompactionEnd:  t.compactionEnded,
		},
	}
	options.Levels[0] = blockOptions() // the other levels follow it
	options.BlockPropertyCollectors = append(options.BlockPropertyCollectors, newEndsCollector)
	options.EnsureDefaults()
	t.readerOptions = options.MakeReaderOptions()
	db, err := pebble.Open(dir, options)
	if err != nil {
		return nil, fmt.Errorf("cannot open the table in %s: %w", dir, err)
	}
	t.db = db
	blocks := newBlockBound(db, cache)

	ctx, cancel := context.WithCancel(context.Background())
	var background sync.WaitGroup
	background.Go(func() { blocks.run(ctx) })
	background.Go(func() { t.compactWhenIdle(ctx, logger) })
	background.Go(func() { t.keepDropping(ctx, logger) })
	background.Go(func() { t.keepScrubbing(ctx) })
	background.Go(func() { t.keepRechecking(ctx) })
	t.stopBackground = func() {
		cancel()
		background.Wait()
	}
	return t, nil
}

// blockOptions returns how the files' blocks are written. Values hardly compress, so all that can be saved is in the keys, and in
// what each block adds. That is a few parts in a hundred, for which Pebble would by default leave a block uncompressed.
// zstd saves little more, and without cgo Pebble makes a new decoder for each block.
func blockOptions() pebble.LevelOptions {
	compression := *sstable.SnappyCompression
	compression.MinReductionPercent = 2
	return pebble.LevelOptions{
		BlockSize:      16 << 10,
		IndexBlockSize: 16 << 10,
		Compression:    func() *sstable.CompressionProfile { return &compression },
	}
}

// Put implements table.Table.
func (t *Table) Put(_ context.Context, family table.Family, cells []table.Cell) error {
	put := t.putValues
	if family == table.Meta {
		put = t.putMeta
	}
	if err := put(cells); err != nil {
		return err
	}
	t.metrics.CountPut(cells)
	return nil
}

func (t *Table) putValues(cells []table.Cell) error {
	t.written.Add(int64(len(cells)))
	return commit(t.db.NewBatch(), func(batch *pebble.Batch) error { return set(batch, table.Values, cells) })
}

func set(batch *pebble.Batch, family table.Family, cells []table.Cell) error {
	return eachKey(family, cells, func(key, value []byte) error { return batch.Set(key, value, nil) })
}

// Delete implements table.Table.
func (t *Table) Delete(_ context.Context, family table.Family, cells []table.Cell) error {
	t.deleted.Add(int64(len(cells)))
	if family == table.Meta {
		return t.deleteMeta(cells)
	}
	return commit(t.db.NewBatch(), func(batch *pebble.Batch) error {
		return eachKey(family, cells, func(key, _ []byte) error { return batch.Delete(key, nil) })
	})
}

// eachKey visits the key and the value of each cell. The key is valid during the call.
func eachKey(family table.Family, cells []table.Cell, visit func(key, value []byte) error) error {
	var key []byte
	for i := range cells {
		key = appendKey(key[:0], family, &cells[i])
		if err := visit(key, cells[i].Value); err != nil {
			return err
		}
	}
	return nil
}

// commit fills a batch, applies it unless that failed, and closes it.
func commit(batch *pebble.Batch, fill func(*pebble.Batch) error) error {
	if err := fill(batch); err != nil {
		return classify(errors.Join(err, batch.Close()))
	}
	return classify(errors.Join(batch.Commit(pebble.NoSync), batch.Close()))
}

// DeleteRows implements table.Table.
func (t *Table) DeleteRows(ctx context.Context, ranges []table.Range, upTo keys.Version) error {
	n, err := table.DeleteByScan(ctx, t, ranges, upTo)
	t.metrics.ScanDeletedCells.Add(float64(n))
	return err
}

// Sync implements table.Table.
func (t *Table) Sync(ctx context.Context) error {
	flushed, err := t.db.AsyncFlush()
	if err != nil {
		return classify(err)
	}
	select {
	case <-flushed:
		return nil
	case <-ctx.Done(): // Pebble tries a failed flush again for as long as it takes
		return classify(ctx.Err())
	}
}

// Size implements table.Table.
func (t *Table) Size(context.Context) (int64, error) {
	return t.db.Metrics().Total().TablesSize, nil
}

// Close implements table.Table. It does not sync.
func (t *Table) Close() error {
	if t.fs.waiting.Load() > 0 {
		return errors.New("the disk is full, so the table is left as after a crash; the log has what it lacks")
	}
	t.stopBackground()
	return t.db.Close()
}

// classify gives an error of Pebble's its kind. It returns nil for nil.
func classify(err error) error {
	if err == nil {
		return nil
	}
	damaged := pebble.ExtractDataCorruptionInfo(err)
	switch {
	case damaged != nil:
		return fault.Corrupt.Errorf("the table's file %s is damaged: %w", damaged.Path, damaged.Details)
	case pebble.IsCorruptionError(err):
		return fault.Corrupt.Errorf("the table is damaged: %w", err)
	default:
		return fault.Unavailable.Errorf("the table failed: %w", err)
	}
}

// Locate implements table.Table. There is one region.
func (*Table) Locate(context.Context, []byte) (table.Region, error) {
	return table.Region{Server: "localhost:0", Name: "standalone"}, nil
}
