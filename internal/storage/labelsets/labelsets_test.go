package labelsets

import (
	"fmt"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

func setOf(host string, classes int) Set {
	set := Set{App: "app", Labels: gts.Labels{{Key: "host", Value: host}}}
	for i := range classes {
		set.Classes = append(set.Classes, Class{Name: fmt.Sprintf("%0200d", i), Activity: int64(1000 - i), Listed: keys.Version(2 + i%3)})
	}
	return set
}

func TestARowGrowsIntoPagesAndLeavesNoneBehind(t *testing.T) {
	d := deploytest.New(t, 1)
	ranges := Ranges(d.Layout, []uint64{7})
	read := &Row{}
	for i, sets := range [][]Set{{setOf("a", 3), setOf("collides", 1)}, {setOf("a", 2000)}, {setOf("a", 1999)}, {setOf("a", 1)}, nil} {
		row := &Row{LabelsID: 7, Version: keys.Version(2 + 2*i), Sets: sets, HasPages: read.HasPages}
		var writes Writes
		writes.Add(d.Ring, d.Layout, row)
		require.NoError(t, writes.Put(t.Context(), d.Table))

		require.NoError(t, EachStored(t.Context(), d.Table, ranges, func(cells []table.Cell) (err error) {
			read, err = OpenAll(d.Ring, cells)
			return err
		}))
		require.Equal(t, row.Version, read.Version)
		require.Equal(t, row.NeedsPages(), read.HasPages)
		require.Equal(t, byName(row), byName(read), "step %d", i)
	}
}

func byName(row *Row) map[string]Class {
	all := map[string]Class{}
	for _, set := range row.Sets {
		for _, class := range set.Classes {
			all[fmt.Sprint(set.App, set.Labels, class.Name)] = class
		}
	}
	return all
}

func TestACellOpensOnlyInItsOwnPlace(t *testing.T) {
	ring, layout := keys.NewRing(), keys.Layout{Salts: 256}
	var writes Writes
	writes.Add(ring, layout, &Row{LabelsID: 7, Sets: []Set{setOf("a", 1)}})
	moved := writes[firstCells]
	moved[0].Row = layout.NamesRow(8)
	_, err := Open(ring, moved)
	require.ErrorIs(t, err, fault.Corrupt)
}

func FuzzOpen(f *testing.F) {
	ring, layout := keys.NewRing(), keys.Layout{Salts: 256}
	f.Add(proto.Append(nil, protoOf([]Set{setOf("a", 2)})))
	f.Fuzz(func(t *testing.T, plain []byte) {
		cell := table.Cell{Row: layout.NamesRow(7)}
		cell.Value = ring.Seal(nil, keys.ForSeries, s2.Encode(nil, plain), place(&cell))
		if _, err := Open(ring, []table.Cell{cell}); err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
		}
	})
}
