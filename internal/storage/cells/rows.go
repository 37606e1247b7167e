package cells

import (
	"cmp"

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
	if span.Empty() {
		return ranges
	}
	return append(ranges, leadingRows(layout, id), valueRows(layout, id, span))
}

// AppendPointRows appends the rows that may hold a series' points in a span.
func AppendPointRows(ranges []table.Range, layout keys.Layout, id keys.ID, span gts.Span) []table.Range {
	if span.Empty() {
		return ranges
	}
	return append(ranges, table.Row(layout.SparseRow(id)), valueRows(layout, id, span))
}

// leadingRows returns a series' marker row and its sparse row.
func leadingRows(layout keys.Layout, id keys.ID) table.Range {
	return table.Range{Start: layout.MarkerRow(id), Stop: table.Row(layout.SparseRow(id)).Stop}
}

// valueRows returns a series' value rows for a span.
func valueRows(layout keys.Layout, id keys.ID, span gts.Span) table.Range {
	return table.Range{Start: layout.ValueRow(id, span.Last), Stop: table.Row(layout.ValueRow(id, span.First)).Stop}
}
