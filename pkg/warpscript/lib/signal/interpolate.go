package signal

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/curve"
)

func interpolators() []ws.Function {
	const (
		cube      = "[ 0.5 0 1 ] [ 0 1 ] DUP DUP [ [ [ 0 1 ] [ 2 3 ] ] [ [ 4 5 ] [ 6 7 ] ] ] "
		scattered = "points:LIST values:LIST|GTS [parameters:MAP] → AGGREGATOR"
		corners   = "[ 1.0 0.0 ] [ [ 0.0 0.0 ] [ 1.0 0.0 ] ] [ 3.0 5.0 ] "
	)
	line := func(kind, help, gives string, through func(xs, ys []float64) curve.Curve) ws.Function {
		name := "INTERPOLATOR.1D." + kind
		return ws.Function{Name: name, Signature: "xs:LIST ys:LIST → AGGREGATOR",
			Help:    "Gives " + help + " through some points, which is NaN beyond them. EVAL applies it to a number, and MAP to each value.",
			Example: "0.5 [ 0 1 2 3 4 ] [ 0 1 4 9 16 ] " + name + " EVAL", Gives: gives, Run: func(s *ws.Stack) { interpolateLine(s, name, through) }}
	}
	return []ws.Function{
		line("LINEAR", "the broken line", "[0.5]", curve.Linear),
		line("SPLINE", "the natural cubic spline", "[0.3392857142857143]", curve.Spline),
		line("AKIMA", "Akima's spline", "[0.25]", curve.Akima),
		{Name: "INTERPOLATOR.2D.BICUBIC", Signature: "xs:LIST ys:LIST values:LIST → AGGREGATOR",
			Help:    "Gives a smooth surface through a grid, which has a list of values for each x, and is NaN beyond it. EVAL applies it to [ x y ], and REDUCE to two series.",
			Example: "[ 0.5 1 ] [ 0 1 ] DUP [ [ 0 1 ] [ 2 3 ] ] INTERPOLATOR.2D.BICUBIC EVAL", Gives: "[2.0]", Run: func(s *ws.Stack) { interpolateGrid(s, "INTERPOLATOR.2D.BICUBIC", 2) }},
		{Name: "INTERPOLATOR.3D.TRICUBIC", Signature: "xs:LIST ys:LIST zs:LIST values:LIST → AGGREGATOR", Help: "Is INTERPOLATOR.2D.BICUBIC in three dimensions.",
			Example: cube + "INTERPOLATOR.3D.TRICUBIC EVAL", Gives: "[3.0]", Run: func(s *ws.Stack) { interpolateGrid(s, "INTERPOLATOR.3D.TRICUBIC", 3) }},
		{Name: "INTERPOLATOR.ND.MICROSPHERE", Signature: scattered,
			Help: "Gives an interpolation of scattered points, which light the random facets of a small sphere. The points are lists, or a series for each dimension. " +
				"The parameters are elements, exponent, dark.threshold, max.dark.fraction, background and no.interpolation.tolerance.",
			Example: corners + "INTERPOLATOR.ND.MICROSPHERE EVAL", Gives: "[5.0]", Run: func(s *ws.Stack) { interpolateScattered(s, "INTERPOLATOR.ND.MICROSPHERE", false) }},
		{Name: "INTERPOLATOR.ND.SMICROSPHERE", Signature: scattered, Help: "Is INTERPOLATOR.ND.MICROSPHERE with the generator that PRNG has seeded.",
			Example: "1 PRNG " + corners + "INTERPOLATOR.ND.SMICROSPHERE EVAL", Gives: "[5.0]", Run: func(s *ws.Stack) { interpolateScattered(s, "INTERPOLATOR.ND.SMICROSPHERE", true) }},
	}
}

func popAxis(s *ws.Stack) []float64 {
	xs := Doubles(s, s.Pop(), "coordinates")
	for i := 1; i < len(xs); i++ {
		if !(xs[i-1] < xs[i]) {
			s.Failf("expects coordinates that increase")
		}
	}
	return xs
}

func interpolateLine(s *ws.Stack, name string, through func(xs, ys []float64) curve.Curve) {
	ys, xs := Doubles(s, s.Pop(), "values"), popAxis(s)
	if len(xs) != len(ys) {
		s.Failf("expects two lists of one length, and got %d and %d", len(xs), len(ys))
	}
	s.Alloc(len(xs), 96)
	c := through(xs, ys)
	at := func(x float64) float64 {
		if math.IsNaN(x) {
			return x
		} else if y, ok := c(x); ok {
			return y
		}
		return math.NaN()
	}
	binding := &ws.Binding{Arguments: []any{ws.ListOf(xs), ws.ListOf(ys)}, Bytes: 48 * len(xs), OfValue: at}
	s.Push(ws.Bind(name, binding, func(s *ws.Stack) { s.PushDouble(at(s.Double("a number"))) }))
}

// pushField pushes a function of a point in some dimensions.
func pushField(s *ws.Stack, name string, dimensions int, b *ws.Binding, at func(s *ws.Stack, point []float64) float64) {
	b.OfValues = func(s *ws.Stack, point []float64) float64 {
		if len(point) != dimensions {
			s.Failf("expects a point of %d coordinates, and got %d", dimensions, len(point))
		}
		return at(s, point)
	}
	s.Push(ws.Bind(name, b, func(s *ws.Stack) { s.PushDouble(b.OfValues(s, Doubles(s, s.Pop(), "a point"))) }))
}

// grid is cubic Hermite interpolation along each axis. Slopes are central differences, and 0 at any node on the border.
type grid struct {
	axes [][]float64
	// values has the last axis innermost.
	values []float64
}

func interpolateGrid(s *ws.Stack, name string, dimensions int) {
	values, g, arguments := s.Pop(), grid{axes: make([][]float64, dimensions)}, make([]any, dimensions+1)
	for k := range slices.Backward(g.axes) {
		if g.axes[k] = popAxis(s); len(g.axes[k]) < 2 {
			s.Failf("expects at least two coordinates on each axis")
		}
		arguments[k] = ws.ListOf(g.axes[k])
	}
	arguments[dimensions] = g.read(s, values, 0)
	pushField(s, name, dimensions, &ws.Binding{Arguments: arguments, Bytes: 16 * len(g.values)}, g.at)
}

// read adds the values in nested lists, and returns a copy of those.
func (g *grid) read(s *ws.Stack, v any, axis int) any {
	if s.Alloc(1, 40); axis == len(g.axes) {
		g.values = append(g.values, s.AsDouble(v, "a value"))
		return g.values[len(g.values)-1]
	}
	items := slices.Clone(ws.As[*ws.List](s, v, "lists of values").Items)
	if len(items) != len(g.axes[axis]) {
		s.Failf("expects a list of %d along axis %d, and got %d", len(g.axes[axis]), axis+1, len(items))
	}
	for i, item := range items {
		items[i] = g.read(s, item, axis+1)
	}
	return ws.NewList(items...)
}

// stencil is the weights of a node and its two neighbours along one axis.
type stencil struct {
	node         int
	value, slope float64
}

func (g *grid) at(_ *ws.Stack, point []float64) (sum float64) {
	sides := make([][2]stencil, len(point))
	for k, x := range point {
		axis := g.axes[k]
		if !(x >= axis[0] && x <= axis[len(axis)-1]) {
			return math.NaN()
		}
		i, _ := slices.BinarySearch(axis[1:], x)
		width := axis[i+1] - axis[i]
		t := (x - axis[i]) / width
		sides[k] = [2]stencil{{i, (1 + 2*t) * (1 - t) * (1 - t), width * t * (1 - t) * (1 - t)}, {i + 1, t * t * (3 - 2*t), width * t * t * (t - 1)}}
	}
	corner := make([]stencil, len(point))
	for choice := range 1 << len(point) {
		inside := true
		for k := range corner {
			corner[k] = sides[k][choice>>k&1]
			inside = inside && corner[k].node > 0 && corner[k].node < len(g.axes[k])-1
		}
		sum += g.weigh(corner, inside, 0, 0)
	}
	return sum
}

// weigh returns a corner's part in the result, from an axis on. offset is where the axes before have led.
func (g *grid) weigh(corner []stencil, sloped bool, axis, offset int) float64 {
	if axis == len(corner) {
		return g.values[offset]
	}
	c, xs := corner[axis], g.axes[axis]
	next := func(step int) float64 { return g.weigh(corner, sloped, axis+1, offset*len(xs)+c.node+step) }
	if !sloped {
		return c.value * next(0)
	}
	return c.value*next(0) + c.slope*(next(1)-next(-1))/(xs[c.node+1]-xs[c.node-1])
}
