package pebbletable

import (
	"bytes"
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// The version is part of a key, so a cell of Meta does not take the place of the one that it overwrites, and to look for that one
// would cost more than the Put. So it stays: scans pass over it, and dropOverwritten removes it later.
//
// Only Weft's own state is replaced at once. It is a few rows that change all the time, and a release of format 1, which expects
// one version at an address, must read there that the format was raised.

const (
	// Meta is searched for overwritten cells once one byte in uncheckedShare is new, and every dropInterval for what is less,
	// or was left by an earlier run.
	uncheckedShare = 8
	dropInterval   = time.Hour
	// dropKeys is about how many keys dropOverwritten reads while it holds the lock.
	dropKeys = 4096
)

func isState(c table.Cell) bool { return len(c.Row) > 0 && c.Row[0] == keys.KindState }

func (t *Table) putMeta(cells []table.Cell) error {
	if slices.ContainsFunc(cells, isState) {
		t.removing.Lock()
		defer t.removing.Unlock()
		return commit(t.db.NewIndexedBatch(), func(batch *pebble.Batch) error { return replace(batch, cells) })
	}
	return commit(t.db.NewBatch(), func(batch *pebble.Batch) error {
		err := set(batch, table.Meta, cells)
		t.uncheckedBytes.Add(int64(batch.Len()))
		return err
	})
}

// replace adds cells of Meta to an indexed batch, each in place of the lower versions at its address.
func replace(batch *pebble.Batch, cells []table.Cell) error {
	return eachAddress(batch, cells, func(versions *pebble.Iterator, key, value []byte) error {
		if versions.Valid() && bytes.Compare(versions.Key(), key) < 0 { // higher versions sort first
			return nil
		}
		return errors.Join(deleteRest(batch, versions), batch.Set(key, value, nil))
	})
}

// deleteMeta also removes what the cells have overwritten, which would show again.
func (t *Table) deleteMeta(cells []table.Cell) error {
	t.removing.Lock()
	defer t.removing.Unlock()
	return commit(t.db.NewIndexedBatch(), func(batch *pebble.Batch) error {
		return eachAddress(batch, cells, func(versions *pebble.Iterator, key, _ []byte) error {
			if !versions.Valid() || !bytes.Equal(versions.Key(), key) {
				return nil
			}
			return deleteRest(batch, versions)
		})
	})
}

// eachAddress is eachKey for Meta, with an iterator over the keys at each cell's address, which stands on the highest version.
// batch is indexed, and its own writes count.
func eachAddress(batch *pebble.Batch, cells []table.Cell, visit func(versions *pebble.Iterator, key, value []byte) error) error {
	iter, err := batch.NewIter(nil)
	if err != nil {
		return err
	}
	err = eachKey(table.Meta, cells, func(key, value []byte) error {
		address := table.Prefix(addressOf(key))
		iter.SetOptions(&pebble.IterOptions{LowerBound: address.Start, UpperBound: address.Stop})
		if !iter.First() && iter.Error() != nil {
			return iter.Error()
		}
		return visit(iter, key, value)
	})
	return errors.Join(err, iter.Close())
}

// deleteRest adds to batch a delete of the key that iter stands on, and of those after it.
func deleteRest(batch *pebble.Batch, iter *pebble.Iterator) error {
	for ; iter.Valid(); iter.Next() {
		if err := batch.Delete(iter.Key(), nil); err != nil {
			return err
		}
	}
	return iter.Error()
}

func metaKeys() (start, stop []byte) { return []byte{byte(table.Meta)}, []byte{byte(table.Meta) + 1} }

// keepDropping runs until ctx ends. What it reads, in order, is in proportion to what is written.
func (t *Table) keepDropping(ctx context.Context, logger *slog.Logger) {
	last := time.Now()
	for wait.Sleep(ctx, idleAfter) {
		if !t.muchIsUnchecked() && time.Since(last) < dropInterval {
			continue
		}
		last = time.Now()
		if err := t.dropAllOverwritten(ctx); err != nil && ctx.Err() == nil {
			logger.Warn("cannot remove overwritten cells from the table", "error", err)
		}
	}
}

func (t *Table) muchIsUnchecked() bool {
	unchecked := t.uncheckedBytes.Load()
	if unchecked == 0 {
		return false
	}
	stored, err := t.db.EstimateDiskUsage(metaKeys())
	return err != nil || uncheckedShare*unchecked >= int64(stored)
}

func (t *Table) dropAllOverwritten(ctx context.Context) error {
	t.uncheckedBytes.Store(0)
	start, stop := metaKeys()
	return t.dropOverwritten(ctx, start, stop)
}

// dropOverwritten deletes the cells of Meta, from one key up to another, that lie beneath a higher version.
func (t *Table) dropOverwritten(ctx context.Context, start, stop []byte) error {
	for start != nil {
		if err := ctx.Err(); err != nil {
			return classify(err)
		}
		t.removing.Lock()
		err := commit(t.db.NewBatch(), func(batch *pebble.Batch) (err error) {
			start, err = t.dropSome(batch, start, stop)
			return err
		})
		t.removing.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// dropSome adds to batch the deletes of one step of dropOverwritten. It returns the address at which to go on, or nil.
// t.removing must be held.
func (t *Table) dropSome(batch *pebble.Batch, start, stop []byte) (next []byte, err error) {
	iter, err := t.db.NewIter(&pebble.IterOptions{LowerBound: start, UpperBound: stop})
	if err != nil {
		return nil, err
	}
	var addresses addressTracker
	read := 0
	for iter.First(); iter.Valid() && err == nil; iter.Next() {
		read++
		if addresses.repeats(iter.Key()) {
			err = batch.Delete(iter.Key(), nil)
		} else if read > dropKeys {
			next = addresses.last
			break
		}
	}
	t.deleted.Add(int64(batch.Count()))
	return next, errors.Join(err, iter.Close())
}
