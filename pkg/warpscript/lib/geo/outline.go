package geo

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// squares returns a polygon for each cell, through its outermost positions.
func squares(s *ws.Stack, shape *Shape) *geometry {
	s.Alloc(shape.Len(), 300)
	all := &geometry{kind: multiPolygon}
	for _, c := range shape.cells {
		south, west := c.corner().LatLon()
		north, east := c.last().LatLon()
		all.parts = append(all.parts, polygonOf(flat(west, south), flat(east, south), flat(east, north), flat(west, north)))
	}
	return all
}

// polygonOf returns a polygon without holes, and closes its ring.
func polygonOf(corners ...vertex) *geometry {
	return &geometry{kind: polygon, parts: []*geometry{{kind: linearRing, vertices: append(corners, corners[0])}}}
}

// node is a corner of cells: a row and a column.
type node [2]int64

func compareNodes(a, b node) int { return slices.Compare(a[:], b[:]) }

// borders returns, for each corner of the area of some disjoint cells, where its border goes from there with the area on the left.
func borders(s *ws.Stack, cells []cell) map[node][]node {
	next := map[node][]node{}
	for along := range 2 {
		// A cell's two sides run opposite ways, so that the sides that cells share add up to nothing.
		changes := map[node]int{}
		for _, c := range cells {
			s.Tick()
			y, x, side := c.square()
			line, from, way := y, x, 1
			if along == 0 {
				line, from, way = x, y, -1
			}
			changes[node{line, from}] += way
			changes[node{line, from + side}] -= way
			changes[node{line + side, from}] -= way
			changes[node{line + side, from + side}] += way
		}
		maps.DeleteFunc(changes, func(_ node, change int) bool { return change == 0 })
		way, last := 0, node{}
		for _, at := range slices.SortedFunc(maps.Keys(changes), compareNodes) {
			change := changes[at]
			if along == 0 {
				at = node{at[1], at[0]}
			}
			if way > 0 {
				next[last] = append(next[last], at)
			} else if way < 0 {
				next[at] = append(next[at], last)
			}
			way, last = way+change, at
		}
	}
	return next
}

// outline returns a polygon, with its holes, for each connected part of a shape.
func outline(s *ws.Stack, shape *Shape) *geometry {
	s.Alloc(shape.Len(), 1024)
	all := &geometry{kind: multiPolygon}
	// Single precision gives shorter text, and is finer than cells down to level 10.
	precision := 32
	if shape.levels>>11 != 0 {
		precision = 64
	}
	rounded := func(degrees float64) float64 {
		degrees, _ = strconv.ParseFloat(strconv.FormatFloat(degrees, 'g', -1, precision), 64)
		return degrees
	}
	for _, cells := range clusters(s, newShape(merged(shape.cells))) {
		area, next := &geometry{kind: polygon}, borders(s, cells)
		// The lowest corner is on the shell, which so comes first.
		for _, start := range slices.SortedFunc(maps.Keys(next), compareNodes) {
			if len(next[start]) == 0 {
				continue
			}
			ring := &geometry{kind: linearRing}
			for _, at := range followBorder(next, start) {
				ring.vertices = append(ring.vertices, flat(rounded(longitude(at[1])), rounded(latitude(at[0]))))
			}
			area.parts = append(area.parts, ring)
			s.Tick()
		}
		all.parts = append(all.parts, area)
	}
	return all
}

// followBorder takes a closed ring out of the borders. Where two cross it turns right, so that no ring touches itself.
func followBorder(next map[node][]node, start node) []node {
	ring := []node{start}
	for before, at := start, start; len(ring) == 1 || at != start; {
		ways := next[at]
		north, east := cmp.Compare(at[0], before[0]), cmp.Compare(at[1], before[1])
		if east*cmp.Compare(ways[0][0], at[0]) > north*cmp.Compare(ways[0][1], at[1]) {
			slices.Reverse(ways)
		}
		next[at] = ways[1:]
		before, at, ring = at, ways[0], append(ring, ways[0])
	}
	return ring
}
