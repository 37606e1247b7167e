package arith

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// holds reports whether a series is empty or of one of those kinds.
func holds(g *ws.Series, kinds ...ws.Kind) bool {
	return g.Len() == 0 || slices.Contains(kinds, g.Kind)
}

func requireNumeric(s *ws.Stack, g *ws.Series) {
	if !holds(g, ws.Long, ws.Double) {
		s.Failf("expects a GTS of numbers, and got %s", typeOf(g))
	}
}

// reserve gives an empty series room for n numbers.
func reserve(s *ws.Stack, g *ws.Series, n int) *ws.Series {
	s.Alloc(n, ws.PointBytes)
	g.Ticks, g.Bits = make([]int64, 0, n), make([]uint64, 0, n)
	return g
}

// mapValues returns a series like g with what f makes of each value. A point for which that is NULL is left out.
func mapValues(s *ws.Stack, g *ws.Series, f func(ws.Scalar) ws.Scalar) *ws.Series {
	out := reserve(s, g.Empty(), g.Len())
	for i := range g.Len() {
		s.Tick()
		p := g.At(i)
		p.Value = f(p.Value)
		out.Append(p)
	}
	return out
}

// broadcast applies f to each value of a series and a constant, which is the first operand if onLeft.
func broadcast(s *ws.Stack, g *ws.Series, constant ws.Scalar, onLeft bool, f func(a, b ws.Scalar) ws.Scalar) *ws.Series {
	if onLeft {
		return mapValues(s, g, func(v ws.Scalar) ws.Scalar { return f(constant, v) })
	}
	return mapValues(s, g, func(v ws.Scalar) ws.Scalar { return f(v, constant) })
}

// seriesAndOther finds the series among two operands. onLeft says that the other one comes first.
func seriesAndOther(a, b any) (g *ws.Series, other any, onLeft bool) {
	if g, ok := a.(*ws.Series); ok {
		return g, b, false
	}
	g, _ = b.(*ws.Series)
	return g, a, true
}

// zip sorts two series, and returns a nameless one of what f makes of their values at each tick that both have.
// If placed, its points are where those of a are.
func zip(s *ws.Stack, a, b *ws.Series, placed bool, f func(a, b ws.Scalar) ws.Scalar) *ws.Series {
	a.Sort()
	b.Sort()
	out := reserve(s, &ws.Series{Buckets: sharedBuckets(a, b)}, min(a.Len(), b.Len()))
	for i, j := 0, 0; i < a.Len() && j < b.Len(); {
		switch s.Tick(); {
		case a.Ticks[i] < b.Ticks[j]:
			i++
		case a.Ticks[i] > b.Ticks[j]:
			j++
		default:
			p := a.At(i)
			if p.Value = f(p.Value, b.Value(j)); !placed {
				p = ws.NewPoint(p.Tick, p.Value)
			}
			out.Append(p)
			i, j = i+1, j+1
		}
	}
	return out
}

// sharedBuckets returns buckets that cover those of both series, if theirs are on one grid.
func sharedBuckets(a, b *ws.Series) ws.Buckets {
	x, y := a.Buckets, b.Buckets
	if !a.Bucketized() || !b.Bucketized() || x.Span != y.Span || (x.Last-y.Last)%x.Span != 0 {
		return ws.Buckets{}
	} else if x.Last < y.Last {
		x, y = y, x
	}
	x.Count = max(x.Count, y.Count+(x.Last-y.Last)/x.Span)
	return x
}
