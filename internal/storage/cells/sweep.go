package cells

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// SweepRows removes the whole rows that lie beneath the markers which one delete left on the given
// series, and the older markers that these cover. The ids are distinct and in row order.
// It returns the rows that the span covers only in part, for the caller to pack.
func SweepRows(ctx context.Context, t table.Table, layout keys.Layout, ids []keys.ID, span gts.Span, version keys.Version) ([]Row, error) {
	whole, edges := splitAtRows(layout, span)
	var partial []Row
	var ranges []table.Range
	for _, id := range ids {
		for _, start := range edges {
			partial = append(partial, Row{ID: id, Start: start})
		}
		if !whole.Empty() {
			ranges = append(ranges, ValueRows(layout, id, whole))
		}
	}
	if err := t.DeleteRows(ctx, ranges, version); err != nil {
		return nil, err
	}

	markers, err := Markers(ctx, t, layout, ids)
	if err != nil {
		return nil, err
	}
	var replaced []table.Cell
	for _, ofSeries := range markers {
		for _, old := range ofSeries {
			replacesOld := func(m Header) bool { return m.Version == version && m.replaces(&old, layout) }
			if slices.ContainsFunc(ofSeries, replacesOld) {
				replaced = append(replaced, old.Cell(layout))
			}
		}
	}
	return partial, t.Delete(ctx, table.Values, replaced)
}

// splitAtRows returns the whole rows that a span covers, and the starts of those that it covers in part, the later first.
func splitAtRows(layout keys.Layout, span gts.Span) (whole gts.Span, edges []int64) {
	whole = span
	if row := layout.RowOf(span.Last); !span.Covers(row) {
		whole = whole.Before(row.First)
		edges = append(edges, row.First)
	}
	if row := layout.RowOf(span.First); !span.Covers(row) {
		whole = whole.After(row.Last)
		edges = append(edges, row.First)
	}
	return whole, slices.Compact(edges)
}

// replaces reports whether a marker says all that an older one does. Only a later complete delete
// can stand in for a complete delete, whose marker also records when it was made.
func (h *Header) replaces(old *Header, layout keys.Layout) bool {
	return old.Version < h.Version && h.Span.Covers(old.Span) && h.Fence(layout) >= old.Fence(layout)
}
