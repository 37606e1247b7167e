package geo

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// kind is a geometry's type, by its number in WKB.
type kind uint32

const (
	point kind = iota + 1
	lineString
	polygon
	multiPoint
	multiLineString
	multiPolygon
	collection
	linearRing
)

func (k kind) String() string {
	return [...]string{"", "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection", "LinearRing"}[k]
}

// part returns the kind of the parts, or 0 if it has none or they may have any.
func (k kind) part() kind {
	return [...]kind{polygon: linearRing, multiPoint: point, multiLineString: lineString, multiPolygon: polygon, linearRing: 0}[k]
}

// hasVertices reports whether it has vertices, and not parts.
func (k kind) hasVertices() bool { return k == point || k == lineString || k == linearRing }

// vertex is a longitude, a latitude, and a height or NaN.
type vertex struct{ x, y, z float64 }

func flat(x, y float64) vertex { return vertex{x, y, math.NaN()} }

func (v vertex) at(other vertex) bool { return v.x == other.x && v.y == other.y }

// geometry is what every format is read to and written from. A polygon's parts are its shell and then its holes.
type geometry struct {
	kind     kind
	vertices []vertex
	parts    []*geometry
}

func newGeometry(s *ws.Stack, k kind, depth int) *geometry {
	s.Nest(depth)
	s.Alloc(1, 80)
	return &geometry{kind: k}
}

func (g *geometry) addVertex(s *ws.Stack, numbers []float64) {
	s.Alloc(1, 48)
	// The bound keeps products of coordinates finite.
	if len(numbers) < 2 || !(math.Abs(numbers[0]) < 1e15 && math.Abs(numbers[1]) < 1e15) {
		s.Failf("expects each vertex to have a longitude and a latitude")
	}
	v := flat(numbers[0], numbers[1])
	if len(numbers) > 2 && !math.IsInf(numbers[2], 0) {
		v.z = numbers[2]
	}
	g.vertices = append(g.vertices, v)
}

// walk visits the geometry and all that is in it.
func (g *geometry) walk(visit func(*geometry)) {
	visit(g)
	for _, part := range g.parts {
		part.walk(visit)
	}
}

// check fails the function unless the geometry is well formed.
func (g *geometry) check(s *ws.Stack) *geometry {
	g.walk(func(g *geometry) {
		switch n := len(g.vertices); {
		case g.kind == point && n > 1, g.kind == lineString && n == 1, !g.kind.hasVertices() && n > 0:
			s.Failf("is given a %s of %d vertices", g.kind, n)
		case g.kind == linearRing && n > 0 && (n < 4 || !g.vertices[0].at(g.vertices[n-1])):
			s.Failf("expects a ring to have at least 4 vertices, and to end where it starts")
		}
		for _, part := range g.parts {
			if g.kind != collection && part.kind != g.kind.part() {
				s.Failf("is given a %s inside a %s", part.kind, g.kind)
			}
		}
	})
	return g
}

// turn is positive if c lies to the left of the line from a to b, negative if to the right.
func turn(a, b, c vertex) float64 { return float64((b.x-a.x)*(c.y-a.y)) - float64((b.y-a.y)*(c.x-a.x)) }

func anticlockwise(ring []vertex) bool {
	var area float64
	for i := 2; i < len(ring); i++ {
		area += turn(ring[0], ring[i-1], ring[i])
	}
	return area > 0
}
