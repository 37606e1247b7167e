package reseal

import (
	"encoding/binary"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/lifecycletest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

func cellsOf(f *lifecycletest.Fixture) *Cells {
	return &Cells{Table: f.Table, Ring: f.Ring, Layout: f.Layout, Store: f.Store, Deadline: f.Deadline}
}

func TestEveryCellThatOpensIsResealedAtItsVersion(t *testing.T) {
	f := lifecycletest.New(t)
	const count = 2*stepCells + 1
	rows := table.SealedRows{Purpose: keys.ForTrail, Ranges: []table.Range{table.Prefix([]byte("x"))}}
	for i := range uint32(count) {
		row := binary.BigEndian.AppendUint32([]byte("x"), i)
		f.Put(table.Meta, table.Cell{Row: row, Version: 7, Value: f.Ring.Seal(nil, keys.ForTrail, row, row)})
	}
	f.Put(table.Meta, table.Cell{Row: []byte("xdamaged"), Version: 7, Value: f.Ring.Seal(nil, keys.ForTrail, nil, nil)})
	staged, err := f.Ring.Staged()
	require.NoError(t, err)
	require.NoError(t, f.Ring.Adopt(staged.Activated(), 0))

	cells := cellsOf(f)
	cells.Others = []table.SealedRows{rows}
	found, err := cells.Reseal(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, count, found)
	require.NoError(t, cells.resealAll(t.Context()))

	retired := f.Ring.WithoutEncryptionKeysBefore(1)
	opened := 0
	require.NoError(t, table.Each(t.Context(), f.Table, table.Scan{Family: table.Meta, Ranges: rows.Ranges}, func(c table.Cell) error {
		if plain, err := retired.Open(nil, keys.ForTrail, c.Value, c.Row); err == nil {
			require.Equal(t, c.Row, plain)
			require.EqualValues(t, 7, c.Version)
			opened++
		}
		return nil
	}))
	require.Equal(t, count, opened)
}

func TestValuesInClearAreResealedOnlyIfValuesAreEncrypted(t *testing.T) {
	f := lifecycletest.New(t)
	s := f.Write("c{}", 1)
	row := f.PutPoints(s.ID, f.Layout.Delta(f.NextOffset()), 2).Row
	cells := cellsOf(f)
	require.NoError(t, cells.resealAll(t.Context()))
	require.Empty(t, f.Store.Asked())

	cells.EncryptValues = true
	found, err := cells.Reseal(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 2, found)
	require.Equal(t, []service.Upkeep{{Reseal: [][]byte{row}}}, f.Store.Asked())
	require.ErrorIs(t, cells.resealAll(t.Context()), fault.Unavailable, "this Store leaves them as they are")
}
