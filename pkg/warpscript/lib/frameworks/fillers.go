package frameworks

import (
	"math"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/curve"
)

type (
	prepare = func(s *ws.Stack, g *ws.Series) filling
	// drawing makes a curve of samples.
	drawing func(s *ws.Stack, xs, ys []float64) curve.Curve
)

func fillers() []ws.Function {
	declare := func(name, parameters, help, args, gives string, build func(s *ws.Stack) prepare) ws.Function {
		return pushing(ws.Function{
			Name: name, Signature: words(parameters, "→ FILLER"), Help: help, Gives: "[" + gives + "]",
			Example: words("[", gapped, args, name, "[ 2 ] ] FILL 0 GET VALUES -1 GET"),
		}, func(s *ws.Stack) *filler { return &filler{prepare: build(s)} })
	}
	plain := func(name, help, gives string, p prepare) ws.Function {
		return declare("filler."+name, "", help, "", gives, func(*ws.Stack) prepare { return p })
	}
	return []ws.Function{
		plain("previous", "Fills with the value and the place of the point before.", "2.0", neighbour(-1)),
		plain("next", "Fills with the value and the place of the point after.", "6.0", neighbour(0)),
		plain("linear", "Fills along straight lines between the values.", "4.0", along(just(curve.Linear))),
		plain("interpolate", "Is filler.linear for positions and elevations too.", "4.0", interpolate),
		plain("spline", "Fills along the natural cubic spline through the values.", "4.5625", along(just(curve.Spline))),
		plain("akima", "Fills along Akima's spline through the values, or with under five along straight lines.", "4.0", along(just(curve.Akima))),
		plain("newton", "Fills along the one polynomial through all the values, beyond the ends too.", "4.75",
			along(func(s *ws.Stack, xs, ys []float64) curve.Curve { return curve.Newton(xs, ys, s.Tick) })),
		plain("trend", "Fills with a blend of the lines through the two points before and the two after, beyond the ends too.", "5.5", trend),
		declare("filler.lowess", "neighbours:LONG accuracy:DOUBLE", "Fills along a spline through the values, each smoothed by a weighted line through some neighbours. accuracy is optional.",
			"3", "4.5625", func(s *ws.Stack) prepare { return lowess(s, false) }),
		declare("filler.rlowess", "neighbours:LONG rounds:LONG accuracy:DOUBLE", "Is filler.lowess with further rounds that give outliers less weight.",
			"3 2", "4.5625", func(s *ws.Stack) prepare { return lowess(s, true) }),
		declare("filler.value", "value:ANY", "Fills with a constant, or with a list of latitude, longitude, elevation and value.", "9.0", "9.0", constantFiller),
		declare("MACROFILLER", "macro:MACRO before:LONG after:LONG",
			"Makes a filler of a macro. It gets an empty copy of the series and of the other series or NULL, a list of the points before, the other's point, a list of the points after and the tick. "+
				"It leaves a list, as for MACROMAPPER.",
			"<% 6 ->LIST 2 GET 0 GET 4 GET 10 * 1 ->LIST %> 1 0", "20.0", macroFiller),
	}
}

func neighbour(offset int) prepare {
	return func(_ *ws.Stack, g *ws.Series) filling {
		return func(at gap) ws.Point {
			p := ws.NewPoint(at.tick, ws.Scalar{})
			if i := at.next + offset; i >= 0 && i < g.Len() {
				p = g.At(i)
				p.Tick = at.tick
			}
			return p
		}
	}
}

func constantFiller(s *ws.Stack) prepare {
	fields := []any{s.Pop()}
	if list, ok := fields[0].(*ws.List); ok {
		if len(list.Items) != 4 {
			s.Failf("expects a list of latitude, longitude, elevation and value, and got one of %d items", len(list.Items))
		}
		checkElevation(s, list.Items[2])
		fields = append([]any{int64(0)}, list.Items...)
	}
	constant := pointOf(s, 0, fields)
	if constant.Value.Kind == ws.Undefined {
		s.Expect("a number, a boolean or a string", fields[len(fields)-1])
	}
	return func(*ws.Stack, *ws.Series) filling {
		return func(at gap) ws.Point {
			p := constant
			p.Tick = at.tick
			return p
		}
	}
}

func just(draw func(xs, ys []float64) curve.Curve) drawing {
	return func(_ *ws.Stack, xs, ys []float64) curve.Curve { return draw(xs, ys) }
}

// quantity is a number that a point may have.
type quantity func(s *ws.Stack, p ws.Point) (float64, bool)

func valueQuantity(s *ws.Stack, p ws.Point) (float64, bool) {
	return agg.Number(s, p.Value).Float(), true
}

// through returns the curve of a quantity over a series' ticks.
func through(s *ws.Stack, g *ws.Series, of quantity, draw drawing) func(tick int64) (float64, bool) {
	s.Fit(64 * g.Len())
	var xs, ys []float64
	for i, tick := range g.Ticks {
		if y, has := of(s, g.At(i)); has {
			if len(xs) > 0 && float64(tick) <= xs[len(xs)-1] {
				s.Failf("is given a series that repeats tick %d", tick)
			}
			xs, ys = append(xs, float64(tick)), append(ys, y)
		}
	}
	c := draw(s, xs, ys)
	return func(tick int64) (float64, bool) { return c(float64(tick)) }
}

// valueAt returns the point of a curve that was drawn through values of a kind.
func valueAt(tick int64, kind ws.Kind, height func(tick int64) (float64, bool)) ws.Point {
	if y, ok := height(tick); ok {
		return ws.NewPoint(tick, ws.DoubleScalar(y).Like(kind))
	}
	return ws.NewPoint(tick, ws.Scalar{})
}

func along(draw drawing) prepare {
	return func(s *ws.Stack, g *ws.Series) filling {
		value := through(s, g, valueQuantity, draw)
		return func(at gap) ws.Point { return valueAt(at.tick, g.Kind, value) }
	}
}

// everyField returns the filling that has a curve for the value and for each part of the place.
func everyField(kind ws.Kind, curveOf func(of quantity) func(tick int64) (float64, bool)) filling {
	value := curveOf(valueQuantity)
	lat := curveOf(func(_ *ws.Stack, p ws.Point) (float64, bool) { return latitude(p).Float(), p.Position != ws.NoPosition })
	lon := curveOf(func(_ *ws.Stack, p ws.Point) (float64, bool) {
		return longitude(p).Float(), p.Position != ws.NoPosition
	})
	height := curveOf(func(_ *ws.Stack, p ws.Point) (float64, bool) {
		return float64(p.Elevation), p.Elevation != ws.NoElevation
	})
	return func(at gap) ws.Point {
		p := valueAt(at.tick, kind, value)
		if y, ok := lat(at.tick); ok {
			x, _ := lon(at.tick)
			p.Position = gts.PositionOf(y, x)
		}
		if z, ok := height(at.tick); ok {
			p.Elevation = agg.Round(z)
		}
		return p
	}
}

func interpolate(s *ws.Stack, g *ws.Series) filling {
	return everyField(g.Kind, func(of quantity) func(int64) (float64, bool) { return through(s, g, of, just(curve.Linear)) })
}

func trend(s *ws.Stack, g *ws.Series) filling {
	return everyField(g.Kind, func(of quantity) func(int64) (float64, bool) {
		return func(tick int64) (float64, bool) {
			if g.Len() < 2 {
				return 0, false
			}
			// line is the height at the tick of the line through points i and i+1, or the nearest two that there are.
			has := true
			line := func(i int) float64 {
				i = min(max(i, 0), g.Len()-2)
				a, hasA := of(s, g.At(i))
				b, hasB := of(s, g.At(i+1))
				has = has && hasA && hasB
				return a + (b-a)/float64(g.Ticks[i+1]-g.Ticks[i])*float64(tick-g.Ticks[i])
			}
			next := after(g.Ticks, tick)
			y := line(next - 2)
			if next > 0 && next < g.Len() {
				share := float64(tick-g.Ticks[next-1]) / float64(g.Ticks[next]-g.Ticks[next-1])
				y = share*y + (1-share)*line(next)
			}
			return y, has && !math.IsNaN(y)
		}
	})
}

func lowess(s *ws.Stack, robust bool) prepare {
	accuracy, rounds := ws.Optional(s, 1e-12), int64(0)
	if robust {
		if rounds = s.Long("a number of rounds"); rounds <= 0 {
			s.Expect("a number of rounds above 0", rounds)
		}
	}
	neighbours := s.Long("a number of neighbours")
	if neighbours < 2 || accuracy <= 0 {
		s.Failf("expects at least 2 neighbours and an accuracy above 0, and got %d and %v", neighbours, accuracy)
	}
	return along(func(s *ws.Stack, xs, ys []float64) curve.Curve {
		return curve.Lowess(xs, ys, int(min(neighbours, math.MaxInt32)), rounds, accuracy, s.Tick)
	})
}

func macroFiller(s *ws.Stack) prepare {
	width := func() int { return int(min(max(s.Long("a number of points"), 0), math.MaxInt32)) }
	behind, before, macro := width(), width(), s.Macro("a macro")
	return func(s *ws.Stack, g *ws.Series) filling {
		point := func(g *ws.Series, i int) *ws.List {
			if i < 0 || i >= g.Len() {
				return ws.NewList(nil, math.NaN(), math.NaN(), math.NaN(), nil)
			}
			return ws.NewList(g.At(i).Fields()...)
		}
		points := func(from, n int) *ws.List {
			list := ws.NewList()
			for i := range n {
				list.Items = append(list.Items, point(g, from+i))
			}
			return list
		}
		return func(at gap) ws.Point {
			s.Fit(200 * (before + behind))
			var other any
			theirs, next := point(g, -1), at.next
			if at.other != nil {
				other, theirs = &ws.Series{Metadata: at.other.Metadata}, point(at.other, at.otherAt)
			} else if next < g.Len() && g.Ticks[next] == at.tick {
				theirs, next = point(g, next), next+1
			}
			s.Push(&ws.Series{Metadata: g.Metadata}, other, points(at.next-before, before), theirs, points(next, behind), at.tick)
			s.Call(macro)
			return pointOf(s, at.tick, s.List("a point from its macro").Items)
		}
	}
}
