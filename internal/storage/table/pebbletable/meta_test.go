package pebbletable

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// openQuiet opens a table that does nothing by itself.
func openQuiet(t *testing.T, fs vfs.FS) *Table {
	tb := open(t, fs).(*Table)
	tb.stopBackground()
	t.Cleanup(func() { require.NoError(t, tb.Close()) })
	return tb
}

func countKeys(t *testing.T, tb *Table) (n int) {
	iter, err := tb.db.NewIter(nil)
	require.NoError(t, err)
	for iter.First(); iter.Valid(); iter.Next() {
		n++
	}
	require.NoError(t, iter.Close())
	return n
}

func TestMetaShowsTheHighestVersionWheneverTheOthersAreDropped(t *testing.T) {
	tb, r := openQuiet(t, vfs.NewMem()), gtstest.Rand(1)
	want := map[string]table.Cell{}
	for step := range 1500 {
		c := table.Cell{
			Row: []byte(gtstest.Pick(r, "c", "m", "m\x00")), Qualifier: []byte(gtstest.Pick(r, "", "q")),
			Version: keys.Version(r.IntN(5)), Value: fmt.Append(nil, step),
		}
		address := string(c.Row) + string(c.Qualifier)
		old, exists := want[address]
		switch choice := r.IntN(20); {
		case choice < 10:
			require.NoError(t, tb.Put(t.Context(), table.Meta, []table.Cell{c}))
			if !exists || old.Version <= c.Version {
				want[address] = c
			}
		case choice < 19:
			require.NoError(t, tb.Delete(t.Context(), table.Meta, []table.Cell{c}))
			if old.Version == c.Version {
				delete(want, address)
			}
		default:
			require.NoError(t, tb.dropAllOverwritten(t.Context()))
			require.Equal(t, len(want), countKeys(t, tb))
		}

		got := map[string]table.Cell{}
		scan := table.Scan{Family: table.Meta, Ranges: []table.Range{{Start: []byte("a"), Stop: []byte("z")}}}
		require.NoError(t, table.Each(t.Context(), tb, scan, func(c table.Cell) error {
			got[string(c.Row)+string(c.Qualifier)] = c
			return nil
		}))
		require.Equal(t, want, got, "step %d", step)
	}
}

func TestOverwrittenNamesAreDroppedOnceMuchIsNew(t *testing.T) {
	tb := openQuiet(t, vfs.NewMem())
	put := func(rows int, version keys.Version) {
		cells := make([]table.Cell, rows)
		for i := range cells {
			cells[i] = table.Cell{Row: fmt.Append(nil, "m", i), Version: version}
		}
		require.NoError(t, tb.Put(t.Context(), table.Meta, cells))
	}
	for version := range keys.Version(3) {
		put(dropKeys, version)
	}
	require.NoError(t, tb.Sync(t.Context()))
	require.True(t, tb.muchIsUnchecked())
	require.NoError(t, tb.dropAllOverwritten(t.Context()))
	require.Equal(t, dropKeys, countKeys(t, tb))
	put(10, 3)
	require.False(t, tb.muchIsUnchecked())
}

func TestStateHasOneVersion(t *testing.T) {
	tb := openQuiet(t, vfs.NewMem())
	for _, version := range []keys.Version{2, 3, 1} {
		require.NoError(t, tb.Put(t.Context(), table.Meta, []table.Cell{{Row: []byte{keys.KindState, 'l'}, Version: version}}))
	}
	require.Equal(t, 1, countKeys(t, tb))
}

func TestPuttingANameReadsNothing(t *testing.T) {
	tb := openQuiet(t, vfs.NewMem())
	blocksRead := func() int64 {
		cache := tb.db.Metrics().BlockCache
		return cache.Hits + cache.Misses
	}
	require.NoError(t, tb.Put(t.Context(), table.Meta, []table.Cell{{Row: []byte("m"), Version: 1}}))
	require.NoError(t, tb.Sync(t.Context()))
	before := blocksRead()
	for version := range keys.Version(100) {
		require.NoError(t, tb.Put(t.Context(), table.Meta, []table.Cell{{Row: []byte("m"), Version: version}}))
	}
	require.Less(t, blocksRead()-before, int64(10), "Pebble reads a new file's statistics by itself")
}

func TestAnOverwrittenNameLeavesTheFiles(t *testing.T) {
	row := []byte("m1")
	for name, remove := range map[string]func(context.Context, *Table) error{
		"purge": func(ctx context.Context, tb *Table) error {
			return tb.Purge(ctx, table.Meta, []table.Range{table.Row(row)}, nil)
		},
		"compaction": func(ctx context.Context, tb *Table) error {
			return errors.Join(tb.Compact(ctx), tb.awaitUnlinked(ctx))
		},
	} {
		fs := vfs.NewMem()
		tb := openQuiet(t, fs)
		secret := gtstest.Bytes(gtstest.Rand(1), 24)
		inFiles := func() bool {
			names, err := fs.List("table")
			require.NoError(t, err)
			return slices.ContainsFunc(names, func(name string) bool {
				if !strings.HasSuffix(name, ".sst") {
					return false
				}
				content, _ := fs.UnsafeGetFileDataBuffer("table/" + name) // it may have gone
				return bytes.Contains(content, secret)
			})
		}
		require.NoError(t, tb.Put(t.Context(), table.Meta, []table.Cell{{Row: row, Version: 1, Value: secret}}))
		require.NoError(t, tb.Put(t.Context(), table.Meta, []table.Cell{{Row: row, Version: 2}}))
		require.NoError(t, tb.Sync(t.Context()))
		require.True(t, inFiles(), name)
		require.NoError(t, remove(t.Context(), tb), name)
		require.False(t, inFiles(), name)
	}
}
