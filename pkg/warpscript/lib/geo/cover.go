package geo

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// edge is a side of a polygon, a piece of a line, or a point.
type edge struct {
	from, to vertex
	// winding is 1 if a polygon lies on its left, -1 if on its right, and 0 if it bounds none.
	winding int
}

type box struct{ west, south, east, north float64 }

func (e *edge) box() box {
	return box{min(e.from.x, e.to.x), min(e.from.y, e.to.y), max(e.from.x, e.to.x), max(e.from.y, e.to.y)}
}

func (g *geometry) appendEdges(edges []edge, winding int) []edge {
	if len(g.vertices) == 1 {
		return append(edges, edge{g.vertices[0], g.vertices[0], 0})
	}
	for i := 1; i < len(g.vertices); i++ {
		edges = append(edges, edge{g.vertices[i-1], g.vertices[i], winding})
	}
	for i, part := range g.parts {
		if winding = 0; g.kind == polygon && anticlockwise(part.vertices) == (i == 0) {
			winding = 1
		} else if g.kind == polygon {
			winding = -1
		}
		edges = part.appendEdges(edges, winding)
	}
	return edges
}

// meets reports whether the edge touches a box, and whether it enters it.
func (e *edge) meets(b box) (touches, enters bool) {
	own := e.box()
	if own.east < b.west || own.west > b.east || own.north < b.south || own.south > b.north {
		return false, false
	}
	least, most := math.Inf(1), math.Inf(-1)
	for _, corner := range [4]vertex{{x: b.west, y: b.south}, {x: b.east, y: b.south}, {x: b.east, y: b.north}, {x: b.west, y: b.north}} {
		side := turn(e.from, e.to, corner)
		least, most = min(least, side), max(most, side)
	}
	return least <= 0 && most >= 0, least < 0 && most > 0 && own.east > b.west && own.west < b.east && own.north > b.south && own.south < b.north
}

// windsAround returns what the edge adds to the number of polygons that a place lies in.
func (e *edge) windsAround(v vertex) int {
	if rises := e.to.y > v.y; rises == (e.from.y > v.y) || rises != (turn(e.from, e.to, v) > 0) {
		return 0
	} else if rises {
		return e.winding
	}
	return -e.winding
}

// coverer finds the cells of a geometry, from the largest down.
type coverer struct {
	s               *ws.Stack
	level           int
	inside, uniform bool
	cells           []cell
	splits          int
	// bands has room, for each level, for the edges that matter to a cell.
	bands [finest + 1][]edge
}

// cover returns the cells. Without a level, the finest are the smallest that are larger than a share of the geometry's diagonal.
func (c *coverer) cover(g *geometry, share float64) []cell {
	g.walk(func(g *geometry) { c.s.Alloc(len(g.vertices), 256) })
	edges := g.appendEdges(nil, 0)
	if len(edges) == 0 {
		return nil
	} else if c.level == 0 {
		all := edges[0].box()
		for i := range edges {
			b := edges[i].box()
			all = box{min(all.west, b.west), min(all.south, b.south), max(all.east, b.east), max(all.north, b.north)}
		}
		c.level = levelFor(share * centralAngle(all.south, all.west, all.north, all.east))
	}
	if c.split(0, edges); c.uniform {
		return c.cells
	}
	return merged(c.cells)
}

// levelFor returns the finest level whose cells, at the equator, have a diagonal of more than that angle.
func levelFor(angle float64) int {
	for level := finest; level > 1; level-- {
		if width := math.Ldexp(360, -2*level); centralAngle(-width/4, 0, width/4, width) > angle {
			return level
		}
	}
	return 1
}

func (c *coverer) split(whole cell, edges []edge) {
	// A sliver may have no cell inside it, however many it crosses.
	if c.splits++; c.inside {
		fit(c.s, c.splits/4)
	}
	for i := range 16 {
		c.visit(whole.child(i), edges)
	}
}

func (c *coverer) visit(at cell, edges []edge) {
	c.s.Tick()
	y, x, side := at.square()
	b := box{longitude(x), latitude(y), longitude(x + side), latitude(y + side)}
	middle, band := flat((b.west+b.east)/2, (b.south+b.north)/2), c.bands[at.level()][:0]
	touched, entered, winding := false, false, 0
	for i := range edges {
		// Whether a place is in a polygon is decided by the sides due east of it.
		e := &edges[i]
		if own := e.box(); own.north < b.south || own.south > b.north || own.east < b.west || (e.winding == 0 && (c.inside || own.west > b.east)) {
			continue
		}
		touches, enters := e.meets(b)
		touched, entered, winding, band = touched || touches, entered || (enters && e.winding != 0), winding+e.windsAround(middle), append(band, *e)
	}
	c.bands[at.level()] = band
	switch full, last := winding != 0 && !entered, at.level() == c.level; {
	case full && c.uniform && !last:
		c.split(at, band)
	case full, last && touched && !c.inside:
		c.cells = append(c.cells, at)
		fit(c.s, len(c.cells))
	case touched && !last:
		c.split(at, band)
	}
}
