package cells

import (
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// planner picks the stretches of one row that are worth packing. It is given the row's headers in
// scan order. Cells that overlap form a cluster. A cluster that is one large cell with nothing
// deleted is settled; the clusters between two settled ones are a stretch.
type planner struct {
	markers   markerMap
	cluster   group
	stretch   group
	stretches []gts.Span
}

// group is some cells that follow one another in a row.
type group struct {
	span  gts.Span
	cells int
	small bool // holds a cell that is less than half full
	loose bool // holds a delta, or cells that overlap
	stale bool // holds a cell that lies beneath a marker
}

// join adds cells that end no later than those of g.
func (g *group) join(o group) {
	if g.cells == 0 {
		*g = o
		return
	}
	g.span.First = min(g.span.First, o.span.First)
	g.cells += o.cells
	g.small = g.small || o.small
	g.loose = g.loose || o.loose
	g.stale = g.stale || o.stale
}

func (p *planner) add(h *Header) {
	if p.cluster.cells > 0 && h.Span.Last < p.cluster.span.First {
		p.endCluster()
	}
	p.cluster.join(group{
		span:  h.Span,
		cells: 1,
		small: h.Points < encoder.MaxCellPoints/2 && h.TextBytes < encoder.MaxCellBytes/2,
		loose: !h.Version.IsPacked() || p.cluster.cells > 0,
		stale: p.markers.anyAbove(h.Span, h.Version),
	})
}

func (p *planner) endCluster() {
	if c := p.cluster; c.cells > 1 || c.small || c.stale {
		p.stretch.join(c)
	} else {
		p.endStretch()
	}
	p.cluster = group{}
}

func (p *planner) endStretch() {
	if s := p.stretch; s.stale || (s.loose && s.cells > 1) {
		p.stretches = append(p.stretches, s.span)
	}
	p.stretch = group{}
}

// endRow returns the stretches of the row, and makes ready for the next.
func (p *planner) endRow() []gts.Span {
	p.endCluster()
	p.endStretch()
	stretches := p.stretches
	p.stretches = nil
	return stretches
}
