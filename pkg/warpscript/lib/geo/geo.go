// Package geo is WarpScript's functions on positions and shapes.
//
// A position is an HHCode, and a Shape is a set of cells of the grid that HHCodes make. Shapes are made from geometries in
// WKT, WKB, GeoJSON, GML or KML, which are taken as flat, with x the longitude and y the latitude.
package geo

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "geo", Help: "Geography", Functions: slices.Concat(
		codeFunctions(), neighbourFunctions(), geohashFunctions(), trackFunctions(), motionFunctions(),
		importFunctions(), exportFunctions(), bufferFunctions(), cellFunctions(), setFunctions(),
	)}
}

func popShape(s *ws.Stack) *Shape { return ws.Arg[*Shape](s, "a shape (GEOSHAPE)") }

// popLevel pops a resolution, and returns its level.
func popLevel(s *ws.Stack, least int64) int {
	resolution := s.Long("a resolution")
	if resolution < least || resolution > 2*finest || resolution%2 != 0 {
		s.Failf("expects an even resolution from %d to 30, and got %d", least, resolution)
	}
	return int(resolution / 2)
}

// fit fails the function if a shape may not have that many cells.
func fit(s *ws.Stack, cells int) {
	if int64(cells) > s.Limits.GeoCells {
		s.Failf("needs more cells for a shape than the limit of %d", s.Limits.GeoCells)
	}
	s.Fit(16 * cells)
}

func pushShape(s *ws.Stack, cells []cell) {
	shape := newShape(cells)
	fit(s, shape.Len())
	s.Push(shape)
}

// cellSet gathers cells that may come many times over.
type cellSet struct {
	s     *ws.Stack
	cells []cell
	seen  map[cell]bool
}

func newCellSet(s *ws.Stack) *cellSet { return &cellSet{s: s, seen: map[cell]bool{}} }

func (set *cellSet) add(c cell) {
	if set.s.Tick(); !set.seen[c] {
		set.seen[c], set.cells = true, append(set.cells, c)
		fit(set.s, len(set.cells))
	}
}
