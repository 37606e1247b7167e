package series

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Numeric reports whether a series holds longs or doubles.
func Numeric(g *ws.Series) bool { return g.Kind == ws.Long || g.Kind == ws.Double }

// Numbers returns a copy of the values, and fails the function unless they are numbers.
func Numbers(s *ws.Stack, g *ws.Series) []float64 {
	if !Numeric(g) {
		s.Failf("expects a series of numbers")
	}
	s.Fit(8 * g.Len())
	numbers := make([]float64, g.Len())
	for i := range numbers {
		numbers[i] = g.Float(i)
	}
	return numbers
}

// WithNumbers returns a copy of a series with other values, one for each point.
func WithNumbers(g *ws.Series, numbers []float64) *ws.Series {
	out := g.Empty()
	if len(numbers) > 0 {
		out.Kind, out.Ticks, out.Positions, out.Elevations = ws.Double, slices.Clone(g.Ticks), slices.Clone(g.Positions), slices.Clone(g.Elevations)
		out.Bits = make([]uint64, len(numbers))
		for i, v := range numbers {
			out.Bits[i] = math.Float64bits(v)
		}
	}
	return out
}

// Where returns a series of the points whose index passes a test.
func Where(g *ws.Series, keep func(i int) bool) *ws.Series {
	kept := indexes(g.Len(), keep)
	if len(kept) == 0 {
		return g.Empty()
	}
	return g.Pick(kept)
}

// Labelled returns the series, having set a label on it.
func Labelled(g *ws.Series, key, value string) *ws.Series {
	g.Labels = g.Labels.With(gts.Label{Key: key, Value: value})
	return g
}

// Between returns a view of the points of a sorted series from one tick to another, both included.
func Between(g *ws.Series, first, last int64) *ws.Series {
	i, _ := slices.BinarySearch(g.Ticks, first)
	n, _ := slices.BinarySearchFunc(g.Ticks[i:], last, func(tick, last int64) int { return cmp.Or(cmp.Compare(tick, last), -1) })
	return g.View(i, i+n)
}

// Runs calls f with the bounds of each stretch of n things in which every one is the same as the one before.
func Runs(n int, same func(before, i int) bool, f func(from, to int)) {
	for from, to := 0, 1; from < n; to++ {
		if to == n || !same(to-1, to) {
			f(from, to)
			from = to
		}
	}
}

// ValueRuns sorts a series by value, and calls f with the bounds of each value's points.
func ValueRuns(s *ws.Stack, g *ws.Series, f func(from, to int)) {
	sortByValue(s, g)
	Runs(g.Len(), func(i, j int) bool { return compareScalars(g.Value(i), g.Value(j)) == 0 }, f)
}

func indexes(n int, keep func(i int) bool) (kept []int) {
	for i := range n {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

func pickEncoded(s *ws.Stack, e *ws.Encoder, indexes []int) *ws.Encoder {
	out := &ws.Encoder{Metadata: e.Metadata}
	for _, i := range indexes {
		s.Tick()
		out.Points.AppendFrom(&e.Points, i)
	}
	return out
}

// compareScalars orders two numbers, or two values of one kind, as Java does, where -0.0 is below 0.0 and NaN above everything.
func compareScalars(a, b ws.Scalar) int {
	if a.Kind != b.Kind {
		order, _ := ws.CompareNumbers(a, b)
		return order
	}
	switch a.Kind {
	case ws.String:
		return ws.CompareText(a.Text, b.Text)
	case ws.Double:
		if x, y := a.Float(), b.Float(); math.IsNaN(x) || math.IsNaN(y) {
			return cmp.Compare(y, x)
		} else if x != y {
			return cmp.Compare(x, y)
		}
	}
	return cmp.Compare(int64(a.Bits), int64(b.Bits))
}

// partBytes is about what a series takes beside its points.
func partBytes(md *ws.Metadata) int { return 320 + 32*len(md.Labels) }
