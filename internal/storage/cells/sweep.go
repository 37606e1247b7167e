package cells

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// SweepRows removes the whole rows that lie beneath the markers which one delete left on the given series.
// The ids are distinct and in row order.
func SweepRows(ctx context.Context, t table.Table, layout keys.Layout, ids []keys.ID, span gts.Span, version keys.Version) error {
	whole := WholeRows(layout, span)
	if whole.Empty() {
		return nil
	}
	rows := newRowList(nil, layout, len(ids))
	for _, id := range ids {
		if span.Covers(sparseTimes()) {
			rows.addPoints(id, whole)
		} else {
			rows.addValues(id, whole)
		}
	}
	return t.DeleteRows(ctx, rows.ranges, version)
}

// SweepSeries is SweepRows for series that different complete deletes took, each at its version. It takes one scan for all of them,
// where SweepRows would take a call for each delete. The ids are distinct and in row order.
func SweepSeries(ctx context.Context, t table.Table, layout keys.Layout, ids []keys.ID, versions map[keys.ID]keys.Version) error {
	rows := newRowList(nil, layout, len(ids))
	for _, id := range ids {
		rows.addPoints(id, gts.AllTime())
	}
	_, err := table.DeleteChosen(ctx, t, rows.ranges, func(c table.Cell) bool {
		id, _, err := keys.ParseRow(c.Row)
		return err == nil && c.Version <= versions[id]
	})
	return err
}

// SweepMarkers removes markers of the given series that a later one, up to a version, covers. The ids are distinct and in row order.
// It returns how many markers it has read.
func SweepMarkers(ctx context.Context, t table.Table, layout keys.Layout, ids []keys.ID, upTo keys.Version) (read int, err error) {
	bySeries, err := Markers(ctx, t, layout, ids)
	if err != nil {
		return 0, err
	}
	var replaced []table.Cell
	for _, markers := range bySeries {
		read += len(markers)
		markers = slices.DeleteFunc(markers, func(m Header) bool { return m.Version > upTo })
		newest := mapMarkers(markers)
		for i := range markers {
			// Only the newest markers at its ends are asked. One that they leave, though a third covers it, does no harm.
			old := &markers[i]
			if newest.newestAt(old.Span.First).replaces(old, layout) || newest.newestAt(old.Span.Last).replaces(old, layout) {
				replaced = append(replaced, old.Cell(layout))
			}
		}
	}
	return read, t.Delete(ctx, table.Values, replaced)
}

// WholeRows returns the part of a span that is whole value rows, which SweepRows takes.
func WholeRows(layout keys.Layout, span gts.Span) gts.Span {
	whole := span
	if row := layout.RowOf(span.Last); !span.Covers(row) {
		whole = whole.Before(row.First)
	}
	if row := layout.RowOf(span.First); !span.Covers(row) {
		whole = whole.After(row.Last)
	}
	return whole
}

// PartialRows returns, in the table's order, the rows of a series that a span may cover in part. They are swept by packing.
func PartialRows(layout keys.Layout, id keys.ID, span gts.Span) []Row {
	var rows []Row
	if !span.Covers(sparseTimes()) {
		rows = append(rows, Row{ID: id, Sparse: true})
	}
	for _, end := range [...]int64{span.Last, span.First} {
		if row := layout.RowOf(end); !span.Covers(row) {
			rows = append(rows, Row{ID: id, Start: row.First})
		}
	}
	return slices.Compact(rows)
}

// replaces reports whether a marker says all that an older one does. Only a later complete delete
// can stand in for a complete delete, whose marker also records when it was made.
func (h *Header) replaces(old *Header, layout keys.Layout) bool {
	return old.Version < h.Version && h.Span.Covers(old.Span) && h.Fence(layout) >= old.Fence(layout)
}
