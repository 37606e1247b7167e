package pebbletable

import (
	"fmt"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

func TestAScanForRecentCellsReadsNoOldBlockAndShowsNoDeletedCell(t *testing.T) {
	const tick = 1 << tickBits
	tb := open(t, vfs.NewMem()).(*Table)
	defer tb.Close()
	tb.stopBackground()
	endingAt := func(row int, last int64) table.Cell {
		return table.Cell{Row: fmt.Appendf(nil, "r%05d", row), Qualifier: keys.AppendReversed(nil, last), Value: make([]byte, 200)}
	}
	var cells []table.Cell
	for row := range 10_000 {
		cells = append(cells, endingAt(row, -tick))
	}
	recent, damaged := endingAt(5000, 0), table.Cell{Row: []byte("r09000"), Qualifier: []byte("?")}
	require.NoError(t, tb.Put(t.Context(), table.Values, append(cells, recent, damaged)))
	require.NoError(t, tb.Sync(t.Context()))
	require.NoError(t, tb.Delete(t.Context(), table.Values, cells[5001:5002])) // which lies in the block of the recent one
	require.NoError(t, tb.Sync(t.Context()))

	scanSince := func(since int64) (rows []string, blockBytes uint64) {
		s := tb.Scan(t.Context(), table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte("r"))}, Since: &since}).(*scanner)
		defer s.Close()
		for cell, err := s.Next(); err == nil; cell, err = s.Next() {
			rows = append(rows, string(cell.Row))
		}
		require.NoError(t, s.err)
		return rows, s.iter.Stats().InternalStats.BlockBytes
	}
	all, allBytes := scanSince(-1)
	require.Len(t, all, 10_001)
	few, fewBytes := scanSince(0)
	require.Equal(t, []string{"r05000", "r09000"}, few)
	require.Less(t, fewBytes, allBytes/10)
}
