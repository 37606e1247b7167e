package cells

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	hour = int64(time.Hour / time.Microsecond)
	day  = 24 * hour
	week = 7 * day
)

func weeklyRows(t *testing.T) *history {
	h := newHistory(t, newTable(t), 1)
	h.layout.RowSpan = week
	return h
}

// flushSteps flushes n points together, a step apart.
func (h *history) flushSteps(step, from int64, n int) {
	h.offset++
	var ps gts.Points
	for i := range int64(n) {
		ps.Append(&gts.Point{Time: from + i*step, Value: gts.Long(h.offset)})
		h.want[from+i*step] = h.offset
	}
	h.write(ps)
}

// sizes returns the number of points in each cell of the sparse row, and in each of the others.
func (h *history) sizes() (sparse, others []int) {
	for _, header := range h.headers() {
		if header.Sparse {
			sparse = append(sparse, header.Points)
		} else {
			others = append(others, header.Points)
		}
	}
	return sparse, others
}

func (h *history) requireSizes(sparse, others []int) {
	h.Helper()
	gotSparse, gotOthers := h.sizes()
	require.Equal(h, sparse, gotSparse, "in the sparse row")
	require.Equal(h, others, gotOthers, "in value rows")
	h.check(h.table, gts.AllTime())
}

func TestACellsSizeFollowsThePoints(t *testing.T) {
	t.Run("a point a day for 20 years, loaded at once", func(t *testing.T) {
		h := weeklyRows(t)
		h.flushSteps(day, -3650*day, 7300)
		h.requireSizes([]int{7300}, nil)
		h.check(h.table, gts.Span{First: -3 * day, Last: 9 * day})
	})
	t.Run("a point a month, as time passes", func(t *testing.T) {
		h := weeklyRows(t)
		for month := range int64(100) {
			h.flushSteps(1, month*30*day, 1)
			h.packAll()
		}
		h.requireSizes([]int{100}, nil)
	})
	t.Run("a point an hour, as time passes", func(t *testing.T) {
		h := weeklyRows(t)
		for at := week - 10*hour; at < 3*week+5*hour; at += hour {
			h.flushSteps(1, at, 1)
			h.packAll()
		}
		// The first ten shared a cell with those of the next week, until these were many.
		h.requireSizes([]int{5, 10}, []int{168, 168})
	})
	t.Run("a busy week among quiet ones", func(t *testing.T) {
		h := weeklyRows(t)
		h.flushSteps(day, 0, 70)
		h.flushSteps(hour, 3*week, 168)
		h.packAll()
		h.requireSizes([]int{42, 21}, []int{168})
	})
	t.Run("format 1 has no sparse row", func(t *testing.T) {
		h := weeklyRows(t)
		h.format = new(format.InUse)
		h.flushSteps(day, 0, 10)
		h.packAll()
		h.requireSizes(nil, []int{3, 7})
	})
}

func TestTheSparseRowIsBounded(t *testing.T) {
	h := weeklyRows(t)
	h.flushSteps(day, 1<<53, 2)
	h.requireSizes(nil, []int{2})

	var long gts.Points
	long.Append(&gts.Point{Value: gts.String(strings.Repeat("x", 4000))})
	require.False(t, areSparse(h.layout, &long))
}

func TestALatePointRewritesOnlyItsOwnRow(t *testing.T) {
	h := weeklyRows(t)
	h.flushSteps(day, -week, 1)
	h.flushSteps(hour, 0, 10*168)
	h.packAll()
	before := h.headers()

	h.flushSteps(9*week, 1, 2) // in the first week and in the last
	h.pack(Row{ID: h.id, Sparse: true})
	h.requireSizes([]int{1}, []int{169, 168, 168, 168, 168, 168, 168, 168, 168, 169})
	require.Equal(t, before[2:10], h.headers()[2:10])
}

// rowByRow is a table whose scans see each row at another moment, as they may in a cluster. Something happens after each.
type rowByRow struct {
	table.Table
	meanwhile func()
}

type rowByRowScanner struct {
	rowByRow
	ctx  context.Context
	scan table.Scan
	row  []table.Cell
}

func (r rowByRow) Scan(ctx context.Context, s table.Scan) table.Scanner {
	s.Ranges = slices.Clone(s.Ranges)
	return &rowByRowScanner{rowByRow: r, ctx: ctx, scan: s}
}

func (s *rowByRowScanner) Next() (table.Cell, error) {
	if len(s.row) == 0 {
		found := errors.New("found")
		err := table.EachRow(s.ctx, s.Table, s.scan, func(row []table.Cell) error {
			s.row = row
			return found
		})
		if !errors.Is(err, found) {
			return table.Cell{}, errors.Join(err, io.EOF)
		}
		s.scan.Ranges = table.From(s.scan.Ranges, table.Row(s.row[0].Row).Stop)
		s.meanwhile()
	}
	cell := s.row[0]
	s.row = s.row[1:]
	return cell, nil
}

func (s *rowByRowScanner) SkipTo(row []byte) {
	s.row = nil
	s.scan.Ranges = table.From(s.scan.Ranges, row)
}

func (*rowByRowScanner) Close() {}

func TestAScanMissesNoPointThatMovesMeanwhile(t *testing.T) {
	in := newTable(t)
	for seed := range 100 {
		h := newHistory(t, in, seed).hourly()
		for range 6 {
			h.flush()
			h.delete(false)
			h.flush()
			h.check(rowByRow{in, h.packAll}, gts.AllTime())
		}
	}
}

func TestAReadThatStopsEarlyGoesOnToTheNextSeries(t *testing.T) {
	in := newTable(t)
	var targets []Target
	var want []int64
	var layout keys.Layout
	for seed := range 60 {
		h := newHistory(t, in, seed).hourly()
		for range 1 + seed%4 {
			h.flush()
		}
		layout = h.layout
		targets = append(targets, Target{ID: h.id, Span: gts.AllTime()})
		want = append(want, h.read(in, gts.AllTime(), false)[0][0])
	}
	var got []int64
	require.NoError(t, (&Reader{Table: in, Layout: layout}).Read(t.Context(), Read{
		Targets: targets,
		Lazy:    true,
		Visit: func(_ int, block *gts.Points) (bool, error) {
			got = append(got, block.Span().Last)
			return false, nil
		},
	}))
	require.Equal(t, want, got)
}
