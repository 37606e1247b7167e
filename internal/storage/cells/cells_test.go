package cells

import (
	"context"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/pebbletable"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// history is one series in a table with rows of 20 timestamps, beside what it should hold.
type history struct {
	*testing.T
	r      *rand.Rand
	table  table.Table
	layout keys.Layout
	format *format.InUse
	id     keys.ID
	// tick is the time between two timestamps.
	tick   int64
	offset int64
	want   map[int64]int64
	stale  []table.Cell // every cell ever written, any of which a frozen Store may write again
}

func newTable(t *testing.T) table.Table {
	opened, err := pebbletable.Open(vfs.NewMem(), "t", table.NewMetrics(nil), slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, opened.Close()) })
	return opened
}

func newHistory(t *testing.T, in table.Table, seed int) *history {
	layout := keys.Layout{Partitions: 1, Salts: 1, RowSpan: 20}
	return &history{T: t, r: gtstest.Rand(seed), table: in, layout: layout, tick: 1, id: keys.ID{Class: uint64(seed)}, want: map[int64]int64{}}
}

func (h *history) span() gts.Span {
	a, b := h.r.Int64N(80)-30, h.r.Int64N(80)-30
	return gts.Span{First: min(a, b) * h.tick, Last: max(a, b) * h.tick}
}

// hourly spreads the timestamps so that up to six points of a row are sparse.
func (h *history) hourly() *history {
	h.tick = time.Hour.Microseconds()
	h.layout.RowSpan = 20 * h.tick
	return h
}

// anyRow returns the sparse row or a value row.
func (h *history) anyRow() Row {
	return gtstest.Pick(h.r, Row{ID: h.id, Sparse: true}, Row{ID: h.id, Start: h.layout.RowOf(h.span().First).First})
}

// packAll packs every row.
func (h *history) packAll() {
	var rows []Row
	for _, header := range h.headers() {
		rows = append(rows, RowOf(h.layout, &header))
	}
	h.pack(slices.Compact(rows)...)
}

// headers returns those of the cells with points.
func (h *history) headers() (all []Header) {
	require.NoError(h, EachHeader(h.Context(), h.table, AppendPointRows(nil, h.layout, h.id, gts.AllTime()), 0, func(header Header) error {
		all = append(all, header)
		return nil
	}))
	return all
}

func (h *history) flush() {
	h.offset++
	var ps gts.Points
	span := h.span()
	for range gtstest.Pick(h.r, 1, 6, 6, 14) {
		t := span.First + h.r.Int64N((span.Last-span.First)/h.tick+1)*h.tick
		ps.Append(&gts.Point{Time: t, Value: gts.Long(h.offset)})
		h.want[t] = h.offset
	}
	ps.Sort()
	h.write(ps)
}

// write puts points in the table as deltas of the current offset.
func (h *history) write(ps gts.Points) {
	batch := Batch{Table: h.table, Layout: h.layout, Format: h.format}
	require.NoError(h, batch.AddPoints(h.Context(), Header{ID: h.id, Version: h.layout.Delta(h.offset), Origin: h.offset}, ps, nil))
	require.NoError(h, batch.Write(h.Context()))
}

func (h *history) delete(sweep bool) {
	h.offset++
	marker := Header{ID: h.id, Span: gtstest.Pick(h.r, h.span(), h.span(), h.span(), h.span(), gts.AllTime()), Version: h.layout.Packed(h.offset)}
	maps.DeleteFunc(h.want, func(t, _ int64) bool { return marker.Span.Contains(t) })
	require.NoError(h, h.table.Put(h.Context(), table.Values, []table.Cell{marker.Cell(h.layout)}))
	if !sweep {
		return
	}
	require.NoError(h, SweepRows(h.Context(), h.table, h.layout, []keys.ID{h.id}, marker.Span, marker.Version))
	_, err := SweepMarkers(h.Context(), h.table, h.layout, []keys.ID{h.id}, marker.Version)
	require.NoError(h, err)
	h.pack(PartialRows(h.layout, h.id, marker.Span)...)
	for _, c := range h.cells() {
		header, err := ParseHeader(&c)
		require.NoError(h, err)
		require.False(h, !header.IsMarker() && header.Version < marker.Version && header.Span.Overlaps(marker.Span), "%+v is left beneath %+v", header, marker)
		require.False(h, header.IsMarker() && marker.replaces(&header, h.layout), "%+v is left within %+v", header, marker)
	}
}

func (h *history) pack(rows ...Row) {
	_, err := NewPacker(h.table, h.layout, h.format).Pack(h.Context(), rows, h.layout.Packed(h.offset))
	require.NoError(h, err)
}

func (h *history) cells() (all []table.Cell) {
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix(h.layout.MarkerRow(h.id))}}
	require.NoError(h, table.Each(h.Context(), h.table, scan, func(c table.Cell) error { all = append(all, c); return nil }))
	return all
}

func (h *history) check(from table.Table, span gts.Span) {
	var want [][2]int64
	for _, t := range slices.Backward(slices.Sorted(maps.Keys(h.want))) {
		if span.Contains(t) {
			want = append(want, [2]int64{t, h.want[t]})
		}
	}
	for _, lazy := range []bool{true, false} {
		require.Equal(h, want, h.read(from, span, lazy), "seed %d, offset %d", h.id.Class, h.offset)
	}
}

// read returns the times and the values in a span, the newest first.
func (h *history) read(from table.Table, span gts.Span, lazy bool) (got [][2]int64) {
	require.NoError(h, (&Reader{Table: from, Layout: h.layout}).Read(h.Context(), Read{
		Targets: []Target{{ID: h.id, Span: span}},
		Lazy:    lazy,
		Visit: func(_ int, block *gts.Points) (bool, error) {
			for i, t := range slices.Backward(block.Times) {
				got = append(got, [2]int64{t, int64(block.Values[i])})
			}
			return true, nil
		},
	}))
	return got
}

func TestReadsAreRightWhateverAStaleStoreWrites(t *testing.T) {
	in := newTable(t)
	for seed := range 240 {
		h := newHistory(t, in, seed)
		if seed%3 > 0 {
			h.hourly()
		}
		for range 40 {
			switch choice := h.r.IntN(10); {
			case choice < 4:
				h.flush()
			case choice < 6:
				h.delete(choice == 4)
			case choice < 8:
				h.pack(h.anyRow())
			case len(h.stale) > 0:
				require.NoError(t, in.Put(t.Context(), table.Values, []table.Cell{gtstest.Pick(h.r, h.stale...), gtstest.Pick(h.r, h.stale...)}))
			}
			h.stale = append(h.stale, h.cells()...)
			h.check(in, gtstest.Pick(h.r, gts.AllTime(), h.span()))
		}
	}
}

// losing is a table whose first scan is lost after some cells, during which something happens.
type losing struct {
	table.Table
	after     int
	meanwhile func()
}

type losingScanner struct {
	table.Scanner
	*losing
}

func (l *losing) Scan(ctx context.Context, s table.Scan) table.Scanner {
	return losingScanner{l.Table.Scan(ctx, s), l}
}

func (s losingScanner) Close() { s.Scanner.Close() }

func (s losingScanner) Next() (table.Cell, error) {
	if s.after--; s.after == -1 {
		s.meanwhile()
		return table.Cell{}, fault.Unavailable.Errorf("the region has split")
	}
	return s.Scanner.Next()
}

func TestALostScanGoesOnOverPackedRows(t *testing.T) {
	in := newTable(t)
	for seed := range 20 {
		h := newHistory(t, in, seed)
		for range 10 {
			h.flush()
		}
		lossy := &losing{in, seed % 10, h.packAll}
		h.check(lossy, gts.AllTime())
		require.Negative(t, lossy.after)
		require.LessOrEqual(t, len(h.cells()), 5, "a packed row is one cell")
	}
}

func TestADamagedCellSaysWhere(t *testing.T) {
	h := newHistory(t, newTable(t), 1)
	h.flush()
	damaged := h.cells()[:1]
	damaged[0].Value[2] ^= 1
	require.NoError(t, h.table.Put(t.Context(), table.Values, damaged))
	err := (&Reader{Table: h.table, Layout: h.layout}).Read(t.Context(), Read{Targets: []Target{{ID: h.id, Span: gts.AllTime()}}})
	require.ErrorIs(t, err, fault.Corrupt)
	require.ErrorContains(t, err, "row 7600")
}

func FuzzParseHeader(f *testing.F) {
	layout := keys.Layout{Salts: 1, RowSpan: 20}
	c := (&Header{Span: gts.Span{First: -3, Last: 5}, Version: 8, Origin: 2, Points: 4}).Cell(layout)
	f.Add(c.Row, c.Qualifier, uint64(c.Version))
	f.Add(layout.SparseRow(keys.ID{}), c.Qualifier, uint64(c.Version))
	f.Fuzz(func(t *testing.T, row, qualifier []byte, version uint64) {
		h, err := ParseHeader(&table.Cell{Row: row, Qualifier: qualifier, Version: keys.Version(version)})
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		again, err := ParseHeader(new(h.Cell(layout)))
		require.NoError(t, err)
		require.Equal(t, h, again)
	})
}
