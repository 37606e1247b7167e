package geo

import (
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// count returns how many of a series' positions are in the shape, and how many are not.
func (sh *Shape) count(s *ws.Stack, g *ws.Series) (in, out int) {
	for _, p := range g.Positions {
		if s.Tick(); p != ws.NoPosition && sh.Contains(p) {
			in++
		} else if p != ws.NoPosition {
			out++
		}
	}
	return in, out
}

func boundingBox(g *ws.Series) any {
	south, west, north, east := 90.0, 180.0, -90.0, -180.0
	for _, p := range g.Positions {
		if lat, lon := p.LatLon(); p != ws.NoPosition {
			south, west, north, east = min(south, lat), min(west, lon), max(north, lat), max(east, lon)
		}
	}
	if south > north {
		return ws.NewList(north, east, south, west)
	}
	return ws.NewList(south, west, north, east)
}

func copyPlaces(s *ws.Stack) {
	from := s.Series("a series to copy from")
	from.Sort()
	s.EachSeries(func(g *ws.Series) any {
		s.Alloc(g.Len(), 16)
		g.Sort()
		for i, tick := range g.Ticks {
			if j, ok := slices.BinarySearch(from.Ticks, tick); ok && g != from {
				p := from.At(j)
				p.Value = g.Value(i)
				g.Set(i, p)
			}
		}
		return g
	})
}

func thin(g *ws.Series, metres float64) *ws.Series {
	g.Sort()
	kept, last := g.Empty(), ws.NoPosition
	for i := range g.Len() {
		p := g.At(i)
		if i == 0 || i == g.Len()-1 || (p.Position != ws.NoPosition && (last == ws.NoPosition || Loxodromic(last, p.Position) >= metres)) {
			kept.Append(p)
			last = p.Position
		}
	}
	return kept
}

// addLine adds the cells that a straight line passes through, but for the one it starts in.
func (set *cellSet) addLine(from, to gts.Position, level int) {
	y0, x0 := from.Split()
	y1, x1 := to.Split()
	below := 32 - 2*level
	at, end := [2]int64{int64(y0) >> below, int64(x0) >> below}, [2]int64{int64(y1) >> below, int64(x1) >> below}
	start, length := [2]float64{float64(y0) + 0.5, float64(x0) + 0.5}, [2]float64{float64(y1) - float64(y0), float64(x1) - float64(x0)}
	for at != end {
		// How far along the line it leaves this row, and this column.
		leaves, step := [2]float64{math.Inf(1), math.Inf(1)}, [2]int64{}
		for axis := range 2 {
			if step[axis] = max(-1, min(1, end[axis]-at[axis])); step[axis] != 0 {
				leaves[axis] = (float64((at[axis]+max(0, step[axis]))<<below) - start[axis]) / length[axis]
			}
		}
		for axis := range 2 {
			if leaves[axis] <= leaves[1-axis] {
				at[axis] += step[axis]
			}
		}
		set.add(cellAt(positionAt(at[0]<<below, at[1]<<below), level))
	}
}

func coverTrack(joined bool) func(*ws.Stack) {
	return func(s *ws.Stack) {
		level := popLevel(s, 2)
		ws.Each(s, "a GTS, an encoder or a list of them", func(v any) any {
			if encoder, ok := v.(*ws.Encoder); ok {
				v = encoder.Places()
			}
			g := ws.As[*ws.Series](s, v, "a GTS, an encoder or a list of them")
			if joined {
				g.Sort()
			}
			set, last := newCellSet(s), ws.NoPosition
			for _, p := range g.Positions {
				if p == ws.NoPosition {
					continue
				} else if joined && last != ws.NoPosition {
					set.addLine(last, p, level)
				}
				set.add(cellAt(p, level))
				last = p
			}
			return newShape(set.cells)
		})
	}
}

func trackFunctions() []ws.Function {
	const track = "NEWGTS 1 0.0 0.0 NaN 1 ADDVALUE 2 22.5 90.0 NaN 2 ADDVALUE "
	return []ws.Function{
		{Name: "BBOX", Signature: "GTS|LIST → LIST", Help: "Gives the south, west, north and east bounds of a series' positions, or of the globe if it has none.",
			Example: track + "BBOX", Gives: "[[0.0,0.0,22.5,90.0]]", Run: func(s *ws.Stack) { s.EachSeries(boundingBox) }},
		{Name: "COPYGEO", Signature: "to:GTS|LIST from:GTS → GTS|LIST", Help: "Gives each point the position and the elevation that another series has at its tick, if it has that tick. It changes and sorts the series.",
			Example: "NEWGTS 2 NaN NaN NaN 'a' ADDVALUE " + track + "COPYGEO", Gives: `[{"c":"","l":{},"a":{},"v":[[2,22.5,90.0,"a"]]}]`, Run: copyPlaces},
		{Name: "LOCATIONOFFSET", Scratch: 1, Signature: "GTS|LIST metres:NUMBER → GTS|LIST", Help: "Keeps the first and last points, and those at least some metres from the one kept before.",
			Example: track + "3 22.5 90.001 NaN 3 ADDVALUE 4 0.0 0.0 NaN 4 ADDVALUE 500 LOCATIONOFFSET VALUES", Gives: "[[1,2,4]]", Run: func(s *ws.Stack) {
				metres := s.Double("a distance")
				s.EachSeries(func(g *ws.Series) any { return thin(g, metres) })
			}},
		{Name: "GEO.WITHIN", Signature: "GTS|LIST GEOSHAPE → BOOLEAN|LIST", Help: "Says whether a series has positions, and all of them lie in a shape.",
			Example: track + "[ 'c' ] ->GEOSHAPE GEO.WITHIN", Gives: "[false]", Run: func(s *ws.Stack) {
				shape := popShape(s)
				s.EachSeries(func(g *ws.Series) any { in, out := shape.count(s, g); return in > 0 && out == 0 })
			}},
		{Name: "GEO.INTERSECTS", Signature: "GTS|LIST GEOSHAPE → BOOLEAN|LIST | GEOSHAPE GEOSHAPE → BOOLEAN", Help: "Says whether some position of a series lies in a shape, or whether two shapes overlap.",
			Example: track + "[ 'c' ] ->GEOSHAPE GEO.INTERSECTS", Gives: "[true]", Run: func(s *ws.Stack) {
				if shape := popShape(s); ws.Is[*Shape](s) {
					s.Push(len(common(disjoint(shape.cells), disjoint(popShape(s).cells))) > 0)
				} else {
					s.EachSeries(func(g *ws.Series) any { in, _ := shape.count(s, g); return in > 0 })
				}
			}},
		{Name: "GEO.COVER", Signature: "GTS|GTSENCODER|LIST resolution:LONG → GEOSHAPE|LIST", Help: "Gives the cells, of an even resolution from 2 to 30, that a series has positions in.",
			Example: track + "2 GEO.COVER true GEOSHAPE->", Gives: `[["c","d"]]`, Run: coverTrack(false)},
		{Name: "GEO.COVER.RL", Signature: "GTS|GTSENCODER|LIST resolution:LONG → GEOSHAPE|LIST", Help: "Is GEO.COVER, with the cells on the straight line from each position to the next.",
			Example: "NEWGTS 1 5.0 -170.0 NaN 1 ADDVALUE 2 6.0 170.0 NaN 2 ADDVALUE 2 GEO.COVER.RL true GEOSHAPE->", Gives: `[["8","9","c","d"]]`, Run: coverTrack(true)},
	}
}
