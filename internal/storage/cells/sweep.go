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
	whole := span
	var edges []int64
	if row := layout.RowOf(span.Last); !span.Covers(row) {
		whole, edges = whole.Before(row.First), append(edges, row.First)
	}
	if row := layout.RowOf(span.First); !span.Covers(row) {
		whole, edges = whole.After(row.Last), slices.Compact(append(edges, row.First))
	}

	var partial []Row
	var ranges []table.Range
	for _, id := range ids {
		for _, start := range edges {
			partial = append(partial, Row{id, start})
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
	var covered []table.Cell
	for _, all := range markers {
		for _, old := range all {
			// Only a later complete delete can stand in for one, as its marker also records when it was made.
			if slices.ContainsFunc(all, func(m Header) bool {
				return m.Version == version && old.Version < version && m.Span.Covers(old.Span) && m.Fence(layout) >= old.Fence(layout)
			}) {
				covered = append(covered, old.Cell(layout))
			}
		}
	}
	return partial, t.Delete(ctx, table.Values, covered)
}
