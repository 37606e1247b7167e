package pebbletable

import (
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/table"
)

func TestBlocksDoNotTakeTheRoomOfMemtables(t *testing.T) {
	const cellBytes = 64 << 10
	cells := make([]table.Cell, 3*cachedBlockBytes/2/cellBytes)
	for i := range cells {
		cells[i] = table.Cell{Row: []byte{'a', byte(i >> 8), byte(i)}, Value: make([]byte, cellBytes)}
	}
	fs := vfs.NewMem()
	written := open(t, fs)
	require.NoError(t, written.Put(t.Context(), table.Values, cells))
	require.NoError(t, written.Sync(t.Context()))
	require.NoError(t, written.Close())

	started := open(t, fs).(*Table)
	defer started.Close()
	started.stopBackground()
	all := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte("a"))}}
	require.NoError(t, table.Each(t.Context(), started, all, func(table.Cell) error { return nil }))
	require.InEpsilon(t, cachedBlockBytes, started.db.Metrics().BlockCache.Size, 0.1)
}
