package cells

import (
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// group is some cells of a series that follow one another in time.
type group struct {
	span       gts.Span
	cells      int
	small      bool // holds a cell that is less than half full
	loose      bool // holds a delta, or cells that overlap
	stale      bool // holds a cell that lies beneath a marker
	inValueRow bool // holds a cell that is not in the sparse row
}

// join adds cells that end no later than those of g.
func (g *group) join(o group) {
	g.span.First = min(g.span.First, o.span.First)
	g.cells += o.cells
	g.small = g.small || o.small
	g.loose = g.loose || o.loose
	g.stale = g.stale || o.stale
	g.inValueRow = g.inValueRow || o.inValueRow
}

// isSettled reports whether g is one large cell with nothing deleted.
func (g *group) isSettled() bool { return g.cells == 1 && !g.small && !g.stale }

func (g *group) isWorthPacking() bool { return g.stale || (g.loose && g.cells > 1) }

// adjoins reports whether the points of g and of the next group before it could share a cell.
func (g *group) adjoins(layout keys.Layout, before group) bool {
	if g.inValueRow || before.inValueRow {
		return layout.RowOf(g.span.First).Contains(before.span.Last)
	}
	return rowsBetween(layout, before.span.Last, g.span.First) <= sparseGapRows
}

// clustersOf returns the groups of cells that overlap. The cells are one series', by their last time, the latest first.
func clustersOf(markers markerMap, cells []Header) []group {
	var clusters []group
	for i := range cells {
		h := &cells[i]
		cell := group{
			span:       h.Span,
			cells:      1,
			small:      h.Points < encoder.MaxCellPoints/2 && h.TextBytes < encoder.MaxCellBytes/2,
			loose:      !h.Version.IsPacked(),
			stale:      markers.anyAbove(h.Span, h.Version),
			inValueRow: !h.Sparse,
		}
		last := len(clusters) - 1
		if last < 0 || h.Span.Last < clusters[last].span.First {
			clusters = append(clusters, cell)
			continue
		}
		cell.loose = true
		clusters[last].join(cell)
	}
	return clusters
}

// stretchesOf returns the groups that would be packed as one: the clusters that adjoin, between those that are settled.
func stretchesOf(layout keys.Layout, markers markerMap, cells []Header) []group {
	var stretches []group
	open := false
	for _, cluster := range clustersOf(markers, cells) {
		last := len(stretches) - 1
		switch {
		case cluster.isSettled():
			open = false
		case open && stretches[last].adjoins(layout, cluster):
			stretches[last].join(cluster)
		default:
			stretches = append(stretches, cluster)
			open = true
		}
	}
	return stretches
}
