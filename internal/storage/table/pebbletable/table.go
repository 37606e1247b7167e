// Package pebbletable is the table of a standalone server, in Pebble.
//
// Pebble's own write-ahead log is off: Weft's log holds the same points, and a second one would
// keep deleted bytes. So writes are durable only after Sync, which flushes the memtable.
package pebbletable

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// Table implements table.Table.
type Table struct {
	db      *pebble.DB
	fs      *patientFS
	dir     string
	metrics *table.Metrics
	// replacing is held while a cell of Meta is compared with the version it replaces.
	replacing sync.Mutex
	// These count cells. tidied is what deleted was at the last compaction.
	written, deleted, tidied atomic.Int64
	stopTidying              func()
}

// Open opens the table in dir, creating it if need be.
func Open(fs vfs.FS, dir string, metrics *table.Metrics, logger *slog.Logger) (*Table, error) {
	patient := &patientFS{FS: fs, logger: logger}
	db, err := pebble.Open(dir, &pebble.Options{
		FS:                  patient,
		DisableWAL:          true,
		FormatMajorVersion:  pebble.FormatColumnarBlocks,
		MaxManifestFileSize: 4 << 10, // so that it is written anew once its edits outweigh the files that it lists
		CacheSize:           64 << 20,
		MemTableSize:        16 << 20,
		Logger:              pebbleLogger{logger},
		// A damaged file fails the reads that touch it. By default it would end the process.
		EventListener: &pebble.EventListener{DataCorruption: func(info pebble.DataCorruptionInfo) {
			logger.Error("a file of the table is damaged", "file", info.Path)
		}},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot open the table in %s: %w", dir, err)
	}
	t := &Table{db: db, fs: patient, dir: dir, metrics: metrics}
	ctx, cancel := context.WithCancel(context.Background())
	var tidying sync.WaitGroup
	tidying.Go(func() { t.tidy(ctx, logger) })
	t.stopTidying = func() { cancel(); tidying.Wait() }
	return t, nil
}

// Put implements table.Table.
func (t *Table) Put(_ context.Context, family table.Family, cells []table.Cell) error {
	var err error
	if family == table.Meta {
		t.replacing.Lock()
		defer t.replacing.Unlock()
		batch := t.db.NewIndexedBatch()
		err = commit(batch, replace(batch, cells))
	} else {
		t.written.Add(int64(len(cells)))
		batch := t.db.NewBatch()
		err = commit(batch, eachKey(family, cells, func(key, value []byte) error { return batch.Set(key, value, nil) }))
	}
	if err == nil {
		t.metrics.CountPut(cells)
	}
	return err
}

// replace adds cells of Meta to batch, leaving only the highest version at each address.
func replace(batch *pebble.Batch, cells []table.Cell) error {
	iter, err := batch.NewIter(nil)
	if err != nil {
		return err
	}
	err = eachKey(table.Meta, cells, func(key, value []byte) error {
		address := table.Prefix(key[:len(key)-versionSize])
		iter.SetOptions(&pebble.IterOptions{LowerBound: address.Start, UpperBound: address.Stop}) // also shows the batch's own writes
		if iter.First() {
			if bytes.Compare(iter.Key(), key) < 0 { // higher versions sort first
				return nil
			}
			if err := batch.Delete(iter.Key(), nil); err != nil {
				return err
			}
		}
		return errors.Join(iter.Error(), batch.Set(key, value, nil))
	})
	return errors.Join(err, iter.Close())
}

// Delete implements table.Table.
func (t *Table) Delete(_ context.Context, family table.Family, cells []table.Cell) error {
	t.deleted.Add(int64(len(cells)))
	batch := t.db.NewBatch()
	return commit(batch, eachKey(family, cells, func(key, _ []byte) error { return batch.Delete(key, nil) }))
}

func eachKey(family table.Family, cells []table.Cell, visit func(key, value []byte) error) (err error) {
	var key []byte
	for i := 0; i < len(cells) && err == nil; i++ {
		key = appendKey(key[:0], family, &cells[i])
		err = visit(key, cells[i].Value)
	}
	return err
}

// commit applies batch unless filling it gave an error, and closes it.
func commit(batch *pebble.Batch, err error) error {
	if err == nil {
		err = batch.Commit(pebble.NoSync)
	}
	return classify(errors.Join(err, batch.Close()))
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

// Compact implements table.Table.
func (t *Table) Compact(ctx context.Context) error {
	t.tidied.Store(t.deleted.Load())
	if err := t.Sync(ctx); err != nil {
		return err
	}
	return classify(t.db.Compact(ctx, []byte{0}, []byte{0xff}, true))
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
	t.stopTidying()
	return t.db.Close()
}

func classify(err error) error {
	switch {
	case err == nil:
		return nil
	case pebble.ExtractDataCorruptionInfo(err) != nil:
		return fault.Corrupt.Errorf("the table's file %s is damaged: %w", pebble.ExtractDataCorruptionInfo(err).Path, err)
	case pebble.IsCorruptionError(err):
		return fault.Corrupt.Errorf("the table is damaged: %w", err)
	default:
		return fault.Unavailable.Errorf("the table failed: %w", err)
	}
}

// LevelFatal is the level of the last thing logged before Pebble ends the process.
const LevelFatal = slog.LevelError + 4

type pebbleLogger struct{ *slog.Logger }

func (l pebbleLogger) Infof(format string, args ...any)  { l.Debug(fmt.Sprintf(format, args...)) }
func (l pebbleLogger) Errorf(format string, args ...any) { l.Error(fmt.Sprintf(format, args...)) }

// Fatalf must not return. What the table loses with the process is still in the log.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.Log(context.Background(), LevelFatal, "the table cannot go on; start the server again", "error", fmt.Sprintf(format, args...))
	panic(fmt.Sprintf(format, args...))
}

// Locate implements table.Table. There is one region.
func (*Table) Locate(context.Context, []byte) (table.Region, error) {
	return table.Region{Server: "localhost:0", Name: "standalone"}, nil
}
