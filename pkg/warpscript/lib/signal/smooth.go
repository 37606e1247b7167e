package signal

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func smoothers() []ws.Function {
	return []ws.Function{
		{Name: "SINGLEEXPONENTIALSMOOTHING", Scratch: 1, Signature: "GTS|LIST alpha:NUMBER → GTS|LIST", Help: "Gives the exponential moving average, in which each new value has a weight between 0 and 1.",
			Example: of("0 8 8") + "0.5 SINGLEEXPONENTIALSMOOTHING VALUES", Gives: "[[0.0,4.0,6.0]]", Run: func(s *ws.Stack) {
				alpha := popFactor(s)
				s.EachSeries(func(g *ws.Series) any {
					levels := twoOrMore(s, g)
					for i := 1; i < len(levels); i++ {
						levels[i] = alpha*levels[i] + (1-alpha)*levels[i-1]
					}
					return series.WithNumbers(g, levels)
				})
			}},
		{Name: "DOUBLEEXPONENTIALSMOOTHING", Scratch: 2, Signature: "GTS|LIST alpha:NUMBER beta:NUMBER → LIST", Help: "Gives [ level trend ] by Holt's method, from the second point on.",
			Example: of("0 2 8") + "0.5 0.5 DOUBLEEXPONENTIALSMOOTHING VALUES", Gives: "[[[2.0,6.0],[2.0,3.0]]]", Run: holt},
		{Name: "LOWESS", Signature: "GTS|LIST bandwidth:LONG → GTS|LIST",
			Help:    "Smooths a series by fitting, at each tick or bucket, a line to that many of the nearest points.",
			Example: of("0 0 6 0 0") + "5 LOWESS" + rounded, Gives: "[[-0.22,1.4,2.56,1.4,-0.22]]", Run: func(s *ws.Stack) {
				lowess(s, loess{bandwidth: s.Count("a bandwidth"), degree: 1}, 0)
			}},
		{Name: "RLOWESS", Signature: "GTS|LIST bandwidth:LONG rounds:LONG stride:LONG degree:LONG → GTS|LIST",
			Help:    "Is LOWESS with polynomials of a degree from 1 to 9, and further rounds that discount outliers. Ticks within the stride of a fit are interpolated, to save time.",
			Example: of("0 1 4 9 16 25") + "6 0 0 2 RLOWESS" + rounded, Gives: "[[0.0,1.0,4.0,9.0,16.0,25.0]]", Run: func(s *ws.Stack) {
				degree, stride, rounds := s.Count("a degree"), max(0, s.Long("a stride")), s.Count("a number of rounds")
				lowess(s, loess{s.Count("a bandwidth"), degree, uint64(stride)}, rounds)
			}},
	}
}

func popFactor(s *ws.Stack) float64 {
	factor := s.Double("a smoothing factor")
	if factor <= 0 || factor >= 1 {
		s.Expect("a smoothing factor between 0 and 1", factor)
	}
	return factor
}

func twoOrMore(s *ws.Stack, g *ws.Series) []float64 {
	if g.Sort(); g.Len() < 2 {
		s.Failf("expects a series of at least two points")
	}
	return series.Numbers(s, g)
}

func holt(s *ws.Stack) {
	beta, alpha := popFactor(s), popFactor(s)
	s.EachSeries(func(g *ws.Series) any {
		levels, trends := twoOrMore(s, g), make([]float64, g.Len())
		trends[1] = levels[1] - levels[0]
		for i := 2; i < len(levels); i++ {
			levels[i] = alpha*levels[i] + (1-alpha)*(levels[i-1]+trends[i-1])
			trends[i] = beta*(levels[i]-levels[i-1]) + (1-beta)*trends[i-1]
		}
		rest := g.View(1, g.Len())
		return ws.NewList(series.WithNumbers(rest, levels[1:]), series.WithNumbers(rest, trends[1:]))
	})
}

func (l loess) check(s *ws.Stack) {
	if l.bandwidth < 1 || l.degree < 1 || l.degree > mostDegree {
		s.Failf("expects a bandwidth of at least 1 and a degree from 1 to %d, and got %d and %d", mostDegree, l.bandwidth, l.degree)
	}
}

// samplesOf sorts a series, which must have numbers, one for each tick.
func samplesOf(s *ws.Stack, g *ws.Series) samples {
	if g.Sort(); g.Len() == 0 {
		s.Failf("expects a series that has points")
	}
	for i := 1; i < g.Len(); i++ {
		if g.Ticks[i] == g.Ticks[i-1] {
			s.Failf("is given two points at tick %d: call DEDUP first", g.Ticks[i])
		}
	}
	return samples{ticks: g.Ticks, values: series.Numbers(s, g)}
}

// resampled returns a series of values at some ticks, with the places that a sorted one has there.
func resampled(g *ws.Series, ticks []int64, values []float64) *ws.Series {
	out := g.Empty()
	for i, tick := range ticks {
		p := ws.NewPoint(tick, ws.Scalar{})
		if at, found := slices.BinarySearch(g.Ticks, tick); found {
			p = g.At(at)
		}
		p.Value = ws.DoubleScalar(values[i])
		out.Append(p)
	}
	return out
}

// steps returns n ticks.
func steps(n int, first, step int64) []int64 {
	ticks := make([]int64, n)
	for i := range ticks {
		ticks[i] = first + int64(i)*step
	}
	return ticks
}

func lowess(s *ws.Stack, l loess, rounds int) {
	l.check(s)
	s.EachSeries(func(g *ws.Series) any {
		data, l := samplesOf(s, g), l
		at := g.Ticks
		if g.Bucketized() {
			s.Alloc(int(g.Buckets.Count), 16)
			at = steps(int(g.Buckets.Count), series.FirstTick(g), g.Buckets.Span)
		}
		s.Fit(64 * g.Len())
		l.bandwidth = min(l.bandwidth, len(at))
		smooth := l.smooth(s, data, at)
		for range rounds {
			s.Tick()
			residuals := make([]float64, g.Len())
			for i, tick := range g.Ticks {
				if j, found := slices.BinarySearch(at, tick); found {
					residuals[i] = data.values[i] - smooth[j]
				}
			}
			data.trust = trustOf(residuals)
			smooth = l.smooth(s, data, at)
		}
		return resampled(g, at, smooth)
	})
}
