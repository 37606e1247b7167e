package cells

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Row is one row of points: a series' sparse row, or its value row that starts at a time.
type Row struct {
	ID     keys.ID
	Start  int64
	Sparse bool
}

// RowOf returns the row of a cell with points.
func RowOf(layout keys.Layout, h *Header) Row {
	if h.Sparse {
		return Row{ID: h.ID, Sparse: true}
	}
	return Row{ID: h.ID, Start: layout.RowOf(h.Span.Last).First}
}

// Key returns the row's key in the table.
func (r Row) Key(layout keys.Layout) []byte {
	if r.Sparse {
		return layout.SparseRow(r.ID)
	}
	return layout.ValueRow(r.ID, r.Start)
}

// Compare orders rows as the table does.
func (r Row) Compare(layout keys.Layout, o Row) int {
	switch {
	case r.ID != o.ID:
		return layout.Compare(r.ID, o.ID)
	case r.Sparse == o.Sparse:
		return cmp.Compare(o.Start, r.Start)
	case r.Sparse:
		return -1
	}
	return 1
}

// AppendRows appends the rows that decide what a series has in a span: those of its markers and of its points.
func AppendRows(ranges []table.Range, layout keys.Layout, id keys.ID, span gts.Span) []table.Range {
	rows := newRowList(ranges, layout, 1)
	rows.addAll(id, span)
	return rows.ranges
}

// AppendPointRows appends the rows that may hold a series' points in a span.
func AppendPointRows(ranges []table.Range, layout keys.Layout, id keys.ID, span gts.Span) []table.Range {
	rows := newRowList(ranges, layout, 1)
	rows.addPoints(id, span)
	return rows.ranges
}

// seriesKeyBytes is room for the keys of one series' ranges.
const seriesKeyBytes = 76

// rowList gathers the ranges of a scan, whose keys share one allocation.
type rowList struct {
	layout keys.Layout
	ranges []table.Range
	keys   []byte
}

// newRowList returns one that appends to ranges, with room for the keys of so many series.
func newRowList(ranges []table.Range, layout keys.Layout, series int) rowList {
	return rowList{layout: layout, ranges: ranges, keys: make([]byte, 0, series*seriesKeyBytes)}
}

// keep takes a key that has been appended to l.keys, and leaves the room after it.
func (l *rowList) keep(key []byte) []byte {
	l.keys = key[len(key):]
	return slices.Clip(key)
}

func (l *rowList) addAll(id keys.ID, span gts.Span) {
	if !span.Empty() {
		l.addLeading(id)
		l.addValues(id, span)
	}
}

func (l *rowList) addPoints(id keys.ID, span gts.Span) {
	if !span.Empty() {
		l.ranges = append(l.ranges, table.Row(l.layout.SparseRow(id)))
		l.addValues(id, span)
	}
}

// addLeading adds a series' marker row and its sparse row, which has one zero more.
func (l *rowList) addLeading(id keys.ID) {
	stop := l.keep(append(l.layout.AppendMarkerRow(l.keys, id), 0, 0))
	l.ranges = append(l.ranges, table.Range{Start: slices.Clip(stop[:len(stop)-2]), Stop: stop})
}

// addValues adds a series' value rows for a span.
func (l *rowList) addValues(id keys.ID, span gts.Span) {
	start := l.keep(l.layout.AppendValueRow(l.keys, id, span.Last))
	stop := l.keep(append(l.layout.AppendValueRow(l.keys, id, span.First), 0))
	l.ranges = append(l.ranges, table.Range{Start: start, Stop: stop})
}
