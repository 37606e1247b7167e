package cells

import (
	"cmp"
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// toPack is what the keys say of a series that has rows to pack.
type toPack struct {
	id keys.ID
	// spans is the times whose value rows must be looked at.
	spans   []gts.Span
	markers []Header
	// cells is those of its sparse row, and then of those value rows.
	cells []Header
}

// plan returns the stretches that are worth packing in some rows, which are in the table's order, and the markers of their series,
// so that they need not be read again. It leaves out the cells above a version.
//
// It scans twice, since the sparse row says which value rows its cells may be packed with.
func plan(ctx context.Context, t table.Table, layout keys.Layout, rows []Row, upTo keys.Version) ([]Target, map[keys.ID]markerMap, error) {
	var all []*toPack
	byID := map[keys.ID]*toPack{}
	leading := newRowList(nil, layout, len(rows))
	for _, row := range rows {
		s := byID[row.ID]
		if s == nil {
			s = &toPack{id: row.ID}
			all = append(all, s)
			byID[row.ID] = s
			leading.addLeading(row.ID)
		}
		if !row.Sparse {
			s.spans = append(s.spans, layout.RowOf(row.Start))
		}
	}
	note := func(h Header) error {
		switch s := byID[h.ID]; {
		case h.Version > upTo:
		case h.IsMarker():
			s.markers = append(s.markers, h)
		default:
			s.cells = append(s.cells, h)
		}
		return nil
	}
	if err := EachHeader(ctx, t, leading.ranges, 0, note); err != nil {
		return nil, nil, err
	}

	markers := make(map[keys.ID]markerMap, len(all))
	values := newRowList(nil, layout, len(all))
	for _, s := range all {
		markers[s.id] = mapMarkers(s.markers)
		for _, g := range stretchesOf(layout, markers[s.id], s.cells) {
			if g.loose || g.stale {
				s.spans = append(s.spans, g.span)
			}
		}
		s.addValueRows(&values)
	}
	if err := EachHeader(ctx, t, values.ranges, 0, note); err != nil {
		return nil, nil, err
	}

	var targets []Target
	for _, s := range all {
		slices.SortStableFunc(s.cells, func(a, b Header) int { return cmp.Compare(b.Span.Last, a.Span.Last) })
		for _, g := range stretchesOf(layout, markers[s.id], s.cells) {
			if g.isWorthPacking() {
				targets = append(targets, Target{ID: s.id, Span: g.span})
			}
		}
	}
	return targets, markers, nil
}

// addValueRows adds the value rows of the spans, in the table's order and each once.
func (s *toPack) addValueRows(rows *rowList) {
	slices.SortFunc(s.spans, func(a, b gts.Span) int { return cmp.Compare(b.Last, a.Last) })
	left := gts.AllTime()
	for _, span := range s.spans {
		span = span.Intersect(left)
		if span.Empty() {
			continue
		}
		rows.addValues(s.id, span)
		left = left.Before(rows.layout.RowOf(span.First).First)
	}
}
