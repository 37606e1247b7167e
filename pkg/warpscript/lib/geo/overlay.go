package geo

import (
	"cmp"
	"slices"

	"github.com/peterstace/simplefeatures/geom"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// overlay returns the union of some polygons, less the union of others, and with that of more. Its shells run clockwise.
func overlay(s *ws.Stack, areas, less, more []*geometry) *geometry {
	if len(areas)+len(less) == 0 && len(more) == 1 {
		return more[0]
	}
	for _, area := range areas {
		weigh(s, area.toLibrary())
		s.Must(area.toLibrary().Validate())
	}
	result := combine(s, geom.Difference, unite(s, areas), unite(s, less))
	all := fromLibrary(combine(s, geom.Union, result, unite(s, more)).ForceCW())
	if len(all.parts) == 0 {
		return &geometry{kind: polygon}
	} else if len(all.parts) == 1 {
		return all.parts[0]
	}
	return all
}

// unite goes by halves, which keeps each step small: the library cannot be interrupted.
func unite(s *ws.Stack, polygons []*geometry) geom.Geometry {
	if len(polygons) == 0 {
		return geom.Geometry{}
	} else if len(polygons) > 1 {
		return combine(s, geom.Union, unite(s, polygons[:len(polygons)/2]), unite(s, polygons[len(polygons)/2:]))
	}
	// Rounding can leave a very thin piece without an area.
	if weigh(s, polygons[0].toLibrary()); polygons[0].toLibrary().Validate() != nil {
		return geom.Geometry{}
	}
	return polygons[0].toLibrary()
}

func combine(s *ws.Stack, operation func(a, b geom.Geometry) (geom.Geometry, error), a, b geom.Geometry) geom.Geometry {
	if b.IsEmpty() {
		return a
	}
	weigh(s, a, b)
	defer func() {
		// The library panics if rounding has spoilt its topology.
		if thrown := recover(); thrown != nil {
			s.Failf("cannot work out the outline: %v", thrown)
		}
	}()
	result, err := operation(a, b)
	if err != nil {
		panic(err)
	}
	return result
}

// weigh ends the script unless it has room for the work on some polygons, which grows with the pairs of sides that may cross.
func weigh(s *ws.Stack, polygons ...geom.Geometry) {
	var boxes []box
	for _, g := range polygons {
		for _, e := range fromLibrary(g).appendEdges(nil, 0) {
			boxes = append(boxes, e.box())
		}
	}
	slices.SortFunc(boxes, func(a, b box) int { return cmp.Compare(a.west, b.west) })
	pairs := 0
	for i, a := range boxes {
		for _, b := range boxes[i+1:] {
			if b.west > a.east {
				break
			} else if b.south <= a.north && a.south <= b.north {
				pairs++
			}
		}
		s.Fit(2048*len(boxes) + 256*pairs)
	}
}

func (g *geometry) toLibrary() geom.Geometry {
	var rings []geom.LineString
	for _, ring := range g.parts {
		var numbers []float64
		for _, v := range ring.vertices {
			numbers = append(numbers, v.x, v.y)
		}
		if len(numbers) > 0 {
			rings = append(rings, geom.NewLineString(geom.NewSequence(numbers, geom.DimXY)))
		}
	}
	return geom.NewPolygon(rings).AsGeometry()
}

// fromLibrary returns the polygons in a geometry, without the vertices that lie on a straight side.
func fromLibrary(g geom.Geometry) *geometry {
	all := &geometry{kind: multiPolygon}
	for _, part := range g.Dump() {
		if p, ok := part.AsPolygon(); ok && !p.IsEmpty() {
			area := &geometry{kind: polygon}
			for _, ring := range p.Coordinates() {
				n := ring.Length() - 1
				at := func(i int) vertex { return flat(ring.GetXY(i%n).X, ring.GetXY(i%n).Y) }
				var corners []vertex
				for i := range n {
					if turn(at(i+n-1), at(i), at(i+1)) != 0 {
						corners = append(corners, at(i))
					}
				}
				if len(corners) >= 3 {
					area.parts = append(area.parts, polygonOf(corners...).parts...)
				}
			}
			all.parts = append(all.parts, area)
		}
	}
	return all
}
