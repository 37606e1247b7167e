package cells

import (
	"maps"
	"slices"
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
	summaries := 0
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
			summaries += h.checkSummaries(gtstest.Pick(h.r, gts.AllTime(), span()), h.r.Int64N(12_000))
		}
	}
	require.Greater(t, summaries, 20)
}

// checkSummaries reads a span, with a head of one point, and takes most of the summaries that it is offered. It returns how many.
func (h *history) checkSummaries(span gts.Span, inHead int64) (taken int) {
	var head encoder.RunWriter
	head.Append(&gts.Point{Time: inHead, Value: gts.Long(-1)})
	want := maps.Clone(h.want)
	want[inHead] = -1
	var left gts.Points
	for _, t := range slices.Sorted(maps.Keys(want)) {
		left.Append(&gts.Point{Time: t, Value: gts.Long(want[t])})
	}
	left = left.Within(span)
	newest := func(n int) (points gts.Points) {
		points, left = left.Slice(left.Len()-n, left.Len()), left.Slice(0, left.Len()-n)
		return points
	}
	require.NoError(h, (&Reader{Table: h.table, Layout: h.layout}).Read(h.Context(), Read{
		Targets: []Target{{ID: h.id, Span: span, Head: head.Run(), HeadVersion: h.layout.Delta(h.offset + 1)}},
		Visit: func(_ int, block *gts.Points) (bool, error) {
			points := newest(block.Len())
			require.True(h, slices.Equal(points.Times, block.Times) && slices.Equal(points.Values, block.Values))
			return true, nil
		},
		Summarized: func(_ int, s *Summary) (bool, bool) {
			if h.r.IntN(4) == 0 {
				return false, true
			}
			points := newest(s.Count)
			summary, _ := encoder.Summarize(&points)
			require.Equal(h, Summary{Summary: summary, Span: points.Span(), LeastStep: s.LeastStep}, *s)
			require.LessOrEqual(h, s.LeastStep, points.Times[1]-points.Times[0])
			taken++
			return true, true
		},
	}))
	require.Zero(h, left.Len())
	return taken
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
		require.Equal(t, 1024, reader.merger.buffers[0].Len())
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
