package cells

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// flushEvery writes points that are step apart throughout a span.
func (h *history) flushEvery(step int64, span gts.Span) {
	h.offset++
	var ps gts.Points
	for t := span.First; t <= span.Last; t += step {
		ps.Append(&gts.Point{Time: t, Value: gts.Long(h.offset + t)})
		h.want[t] = h.offset + t
	}
	h.write(ps)
}

func TestCellsOfManyBlocksAndBothFormatsMerge(t *testing.T) {
	in := newTable(t)
	for seed := range 8 {
		h := newHistory(t, in, seed)
		h.layout.RowSpan = 1 << 20
		span := func() gts.Span {
			first := h.r.Int64N(5000)
			return gts.Span{First: first, Last: first + h.r.Int64N(gtstest.Pick[int64](h.r, 300, 5000, 5000))}
		}
		for range 10 {
			h.format = format.At(gtstest.Pick(h.r, format.One, format.Two, format.Two, format.Two))
			switch choice := h.r.IntN(10); {
			case choice < 6:
				h.flushEvery(1+h.r.Int64N(2), span())
			case choice < 8:
				h.pack(Row{ID: h.id})
			default:
				h.offset++
				marker := Header{ID: h.id, Span: span(), Version: h.layout.Packed(h.offset)}
				maps.DeleteFunc(h.want, func(t, _ int64) bool { return marker.Span.Contains(t) })
				require.NoError(t, in.Put(t.Context(), table.Values, []table.Cell{marker.Cell(h.layout)}))
			}
			h.check(in, gtstest.Pick(h.r, gts.AllTime(), span()))
		}
	}
}

func TestAReadDecodesOnlyTheBlocksThatItNeeds(t *testing.T) {
	h := newHistory(t, newTable(t), 1)
	h.layout.RowSpan = 1 << 20
	h.flushEvery(1, gts.Span{First: 1, Last: encoder.MaxCellPoints})
	for _, read := range []Read{
		{Targets: []Target{{ID: h.id, Span: gts.AllTime()}}, Lazy: true},
		{Targets: []Target{{ID: h.id, Span: gts.AllTime().After(encoder.MaxCellPoints - 60)}}},
	} {
		var last int64
		read.Visit = func(_ int, block *gts.Points) (bool, error) {
			last = block.Span().Last
			return false, nil
		}
		reader := Reader{Table: h.table, Layout: h.layout}
		require.NoError(t, reader.Read(t.Context(), read))
		require.EqualValues(t, encoder.MaxCellPoints, last)
		require.Equal(t, 1024, reader.merger.spare.Len())
	}
}

func TestFlushesAndPackingWriteTheFormatInUse(t *testing.T) {
	h := newHistory(t, newTable(t), 1)
	h.format = format.At(format.One)
	formats := func() (all []byte) {
		for _, c := range h.cells() {
			all = append(all, c.Value[0])
		}
		return all
	}
	h.flushEvery(1, gts.Span{First: 0, Last: 3})
	h.flushEvery(1, gts.Span{First: 4, Last: 7})
	h.pack(Row{ID: h.id})
	require.Equal(t, []byte{1}, formats())

	h.format.Raise(format.Two)
	h.flushEvery(1, gts.Span{First: 8, Last: 9})
	require.Equal(t, []byte{2, 1}, formats())
	h.pack(Row{ID: h.id})
	require.Equal(t, []byte{2}, formats())
	h.check(h.table, gts.AllTime())
}
