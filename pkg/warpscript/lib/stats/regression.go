package stats

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
	"github.com/weftdb/weft/pkg/warpscript/lib/signal"
)

func regressions() []ws.Function {
	return []ws.Function{
		{Name: "LR", Signature: "GTS → intercept:DOUBLE slope:DOUBLE", Help: "Fits a line to the values by least squares. The slope is per tick.",
			Example: of("1 3 5") + "LR", Gives: "[2.0,1.0]", Run: func(s *ws.Stack) {
				g := s.Series("a series")
				ys := someNumbers(s, g)
				if slices.Min(g.Ticks) == slices.Max(g.Ticks) {
					s.Failf("expects points at two ticks or more")
				}
				line := fit(s, g.Ticks, ys, 1)
				s.Push(line[0], line[1])
			}},
		{Name: "POLYFIT", Signature: "GTS degree:LONG [byBucket:BOOLEAN] → LIST",
			Help:    "Fits a polynomial by least squares, and gives its coefficients, the constant first. It is in the tick, or with true in the number of the bucket, from 0.",
			Example: of("1 2 5 10") + "2 POLYFIT <% DROP ROUND %> LMAP", Gives: "[[1,0,1]]", Run: func(s *ws.Stack) {
				byBucket, degree, g := ws.Optional(s, false), s.Count("a degree"), s.Series("a series")
				ticks := slices.Clone(g.Ticks)
				if byBucket {
					series.MustBeBucketized(s, g)
					for i := range ticks {
						ticks[i] = (ticks[i] - series.FirstTick(g)) / g.Buckets.Span
					}
				}
				s.Push(ws.ListOf(fit(s, ticks, someNumbers(s, g), degree)))
			}},
		{Name: "POLYFUNC", Scratch: 1, Signature: "coefficients:LIST → AGGREGATOR",
			Help: "Gives a polynomial, the constant first. EVAL applies it to a number, to a list of them, or to the ticks of a series or an encoder: " +
				"with true on top, to the numbers of the buckets. As a mapper it goes by the tick.",
			Example: "3 [ 1 0 2 ] POLYFUNC EVAL", Gives: "[19.0]", Run: func(s *ws.Stack) {
				p := polynomial(signal.Doubles(s, s.Pop(), "coefficients"))
				if len(p) == 0 {
					s.Failf("expects at least one coefficient")
				}
				s.Push(ws.Bind("POLYFUNC", &ws.Binding{Arguments: []any{ws.ListOf(p)}, Bytes: 8 * len(p), OfTick: p.at}, p.evaluate))
			}},
	}
}

type polynomial []float64

func (p polynomial) at(x float64) float64 {
	y := p[len(p)-1]
	for _, c := range slices.Backward(p[:len(p)-1]) {
		y = x*y + c
	}
	return y
}

func (p polynomial) evaluate(s *ws.Stack) {
	byBucket := ws.Optional(s, false)
	if byBucket {
		series.MustBeBucketized(s, ws.As[*ws.Series](s, s.Peek(0), "a bucketized series"))
	}
	at := func(x float64) float64 { s.Tick(); return p.at(x) }
	over := func(g *ws.Series) *ws.Series {
		ys := make([]float64, g.Len())
		for i, tick := range g.Ticks {
			ys[i] = at(float64(tick))
		}
		return series.WithNumbers(g, ys)
	}
	switch v := s.Pop().(type) {
	case *ws.List:
		xs := signal.Doubles(s, v, "numbers")
		for i, x := range xs {
			xs[i] = at(x)
		}
		s.Push(ws.ListOf(xs))
	case *ws.Encoder:
		s.Push(over(v.Places()).Encoder())
	case *ws.Series:
		if v.Bucketized() {
			v = bucketPlaces(s, v, byBucket)
		}
		out := over(v)
		out.Metadata, out.Buckets = ws.Metadata{}, ws.Buckets{}
		s.Push(out)
	default:
		s.PushDouble(p.at(s.AsDouble(v, "a number, a list or a series")))
	}
}

// bucketPlaces returns a point for each bucket, from the newest, at its end or its number.
func bucketPlaces(s *ws.Stack, g *ws.Series, numbered bool) *ws.Series {
	s.Alloc(int(g.Buckets.Count), 2*ws.PointBytes)
	g.Sort()
	out := g.Empty()
	for i := int(g.Buckets.Count) - 1; i >= 0; i-- {
		p := ws.NewPoint(series.BucketEnd(g.Buckets, i), ws.Scalar{})
		if at, found := slices.BinarySearch(g.Ticks, p.Tick); found {
			p = g.At(at)
		}
		if p.Value = ws.BoolScalar(true); numbered {
			p.Tick = int64(i)
		}
		out.Append(p)
	}
	return out
}

// fit returns the coefficients of a polynomial. Those that the ticks are too few to settle are 0.
func fit(s *ws.Stack, ticks []int64, ys []float64, degree int) []float64 {
	s.Alloc(degree+1+len(ticks), 48)
	distinct := slices.Compact(slices.Sorted(slices.Values(ticks)))
	// Ticks are large and close together, so the fit is in a variable from -1 to 1.
	half := uint64(distinct[len(distinct)-1]-distinct[0]) / 2
	middle, unit, xs := distinct[0]+int64(half), float64(max(1, half)), make([]float64, len(ticks))
	for i, tick := range ticks {
		xs[i] = float64(tick-middle) / unit
	}
	mean, _ := signal.MeanDeviation(ys, false)
	signal.Rescale(ys, mean, 1)
	scaled := new(signal.Polynomials).Fit(s, xs, ys, slices.Repeat([]float64{1}, len(xs)), min(degree, len(distinct)-1))
	coefficients := make([]float64, degree+1)
	for _, c := range slices.Backward(scaled) { // Horner's rule, on polynomials
		s.Tick()
		for j := len(scaled) - 1; j > 0; j-- {
			coefficients[j] = (coefficients[j-1] - float64(middle)*coefficients[j]) / unit
		}
		coefficients[0] = c - float64(middle)*coefficients[0]/unit
	}
	coefficients[0] += mean
	return coefficients
}
