package geo

import (
	"math"
	"slices"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// buffer says how to widen a geometry.
type buffer struct {
	degrees, mitreLimit float64
	// step is the angle of one side of a round part.
	step      float64
	cap, join string
	oneSided  bool
}

// pendingBuffer is the one that the next shape made from a geometry gets.
type pendingBuffer struct{ buffer *buffer }

func bufferOf(s *ws.Stack, m *ws.Map) *buffer {
	number := func(key string, absent float64) float64 {
		return option(s, m, key, absent, func(s *ws.Stack, v any, _ string) float64 {
			n, err := strconv.ParseFloat(s.ToText(v), 64)
			if err != nil || !(math.Abs(n) < 1e9) {
				s.Expect("a number of less than 1e9 for '"+key+"'", v)
			}
			return n
		})
	}
	word := func(key string) string { return strings.ToUpper(s.ToText(m.Value(key))) }
	return &buffer{
		degrees: number("dist", number("mdist", 1)/metresPerDegree), mitreLimit: number("limit", 5), step: math.Pi / 2 / max(1, math.Floor(number("segments", 8))),
		cap: word("cap"), join: word("join"), oneSided: m.Value("singlesided") == true,
	}
}

// around returns the area within the buffer's distance of a geometry. A negative distance shrinks polygons.
func (b *buffer) around(s *ws.Stack, g *geometry) *geometry {
	var areas, margins, lines []*geometry
	var visit func(g *geometry, ofPolygon bool)
	visit = func(g *geometry, ofPolygon bool) {
		if g.kind == polygon && len(g.parts) > 0 {
			areas = append(areas, g)
		}
		if ofPolygon && b.degrees != 0 {
			margins = append(margins, b.pieces(s, g.vertices, false)...)
		} else if b.degrees > 0 || (b.oneSided && b.degrees < 0 && g.kind != point) {
			lines = append(lines, b.pieces(s, g.vertices, b.oneSided)...)
		}
		for _, part := range g.parts {
			visit(part, g.kind == polygon)
		}
	}
	if visit(g, false); b.degrees < 0 {
		return overlay(s, areas, margins, lines)
	}
	return overlay(s, areas, nil, append(margins, lines...))
}

func (v vertex) plus(angle, length float64) vertex {
	sin, cos := math.Sincos(angle)
	// Along an axis the result is exact.
	if math.Abs(sin) < 1e-15 {
		sin = 0
	} else if math.Abs(cos) < 1e-15 {
		cos = 0
	}
	return flat(v.x+length*cos, v.y+length*sin)
}

// pieces returns polygons that together are the buffer of a line: one along each segment, at each bend and at each end.
func (b *buffer) pieces(s *ws.Stack, line []vertex, oneSided bool) (all []*geometry) {
	line = slices.CompactFunc(slices.Clone(line), vertex.at)
	s.Alloc(len(line), 1024)
	width, last := math.Abs(b.degrees), len(line)-1
	if last == 0 && b.cap != "FLAT" {
		v := line[0]
		if b.cap == "SQUARE" {
			return []*geometry{polygonOf(flat(v.x+width, v.y+width), flat(v.x+width, v.y-width), flat(v.x-width, v.y-width), flat(v.x-width, v.y+width))}
		}
		return []*geometry{polygonOf(append([]vertex{v.plus(0, width)}, b.arc(s, v, 0, -2*math.Pi)...)...)}
	}
	heading := func(i int) float64 { return math.Atan2(line[i+1].y-line[i].y, line[i+1].x-line[i].x) }
	// side is 1 for the left and -1 for the right.
	wanted := func(side float64) bool { return !oneSided || side*b.degrees > 0 }
	closed := last > 2 && line[0].at(line[last])
	for i := range last {
		from, to, ahead := line[i], line[i+1], heading(i)
		var strip []vertex
		if strip = append(strip, from); wanted(1) {
			strip = append(strip, from.plus(ahead+math.Pi/2, width), to.plus(ahead+math.Pi/2, width))
		}
		if strip = append(strip, to); wanted(-1) {
			strip = append(strip, to.plus(ahead-math.Pi/2, width), from.plus(ahead-math.Pi/2, width))
		}
		if all = append(all, polygonOf(strip...)); i+1 < last || closed {
			then := heading((i + 1) % last)
			bend := math.Remainder(then-ahead, 2*math.Pi)
			if outer := -math.Copysign(1, bend); math.Abs(bend) > 1e-9 && wanted(outer) {
				all = append(all, b.corner(s, to, ahead+outer*math.Pi/2, then+outer*math.Pi/2, bend))
			}
		}
	}
	if last > 0 && !closed && !oneSided && b.cap != "FLAT" {
		all = append(all, b.end(s, line[0], heading(0), 1), b.end(s, line[last], heading(last-1), -1))
	}
	return all
}

// arc returns the vertices between the ends of an arc.
func (b *buffer) arc(s *ws.Stack, centre vertex, from, sweep float64) (between []vertex) {
	n := int(math.Abs(sweep)/b.step + 0.5)
	s.Alloc(n, 64)
	for i := 1; i < n; i++ {
		between = append(between, centre.plus(from+sweep*float64(i)/float64(n), math.Abs(b.degrees)))
	}
	return between
}

// corner returns the wedge that fills the outside of a bend, between two angles that are sweep apart.
func (b *buffer) corner(s *ws.Stack, v vertex, from, to, sweep float64) *geometry {
	width := math.Abs(b.degrees)
	first, last := v.plus(from, width), v.plus(to, width)
	switch sin, cos := math.Sincos(math.Abs(sweep) / 2); {
	case b.join == "MITRE" && 1 <= b.mitreLimit*cos:
		onward := from + math.Copysign(math.Pi/2, sweep)
		return polygonOf(v, first, first.plus(onward, width*math.Tan(math.Abs(sweep)/2)), last)
	case b.join == "MITRE" && b.mitreLimit > cos:
		quarter, reach := math.Copysign(math.Pi/2, sweep), width*(b.mitreLimit-cos)/sin
		return polygonOf(v, first, first.plus(from+quarter, reach), last.plus(to-quarter, reach), last)
	case b.join == "MITRE" || b.join == "BEVEL":
		return polygonOf(v, first, last)
	}
	return polygonOf(slices.Concat([]vertex{v, first}, b.arc(s, v, from, sweep), []vertex{last})...)
}

// end returns the cap of a line that has that heading: at its start if side is 1, at its end if -1.
func (b *buffer) end(s *ws.Stack, v vertex, heading, side float64) *geometry {
	width := math.Abs(b.degrees)
	first, last := v.plus(heading+side*math.Pi/2, width), v.plus(heading-side*math.Pi/2, width)
	if b.cap == "SQUARE" {
		return polygonOf(v, first, first.plus(heading, -side*width), last.plus(heading, -side*width), last)
	}
	return polygonOf(slices.Concat([]vertex{v, first}, b.arc(s, v, heading+side*math.Pi/2, math.Pi), []vertex{last})...)
}

func bufferFunctions() []ws.Function {
	return []ws.Function{{
		Name: "GEO.BUFFER", Signature: "parameters:MAP → STRING|BYTES | parameters:MAP →",
		Help: "Widens the geometry under `wkt`, `wkb`, `geojson`, `gml` or `kml` by `dist` degrees or `mdist` metres; without one, it widens the next that is made a shape. " +
			"`cap` is ROUND, SQUARE or FLAT, `join` is ROUND, BEVEL or MITRE (up to `limit`), `segments` make a quarter circle, and `singlesided` widens a line only to its left, or right if negative.",
		Example: "{ 'wkt' 'POINT (0 0)' 'dist' 2 'cap' 'SQUARE' } GEO.BUFFER", Gives: `["POLYGON ((2 2, 2 -2, -2 -2, -2 2, 2 2))"]`, Run: func(s *ws.Stack) {
			m := s.Map("parameters")
			b := bufferOf(s, m)
			given := slices.DeleteFunc(formats(), func(f format) bool { _, ok := m.Get(strings.ToLower(f.name)); return !ok })
			if len(given) > 1 {
				s.Failf("expects one geometry, and got both %s and %s", given[0].name, given[1].name)
			} else if len(given) == 0 {
				ws.State[pendingBuffer](s).buffer = b
				return
			}
			f := given[0]
			s.Push(f.write(s, b.around(s, f.read(s, m.Value(strings.ToLower(f.name))))))
		}}}
}
