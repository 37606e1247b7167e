package stats

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
	"github.com/weftdb/weft/pkg/warpscript/lib/signal"
)

const bessel = "whether to apply Bessel's correction"

func moments() []ws.Function {
	return []ws.Function{
		{Name: "MUSIGMA", Signature: "GTS bessel:BOOLEAN → mean:DOUBLE deviation:DOUBLE", Help: "Gives the mean and the standard deviation: with true, that of a sample.",
			Example: of("1 3 5") + "true MUSIGMA", Gives: "[2.0,3.0]", Run: func(s *ws.Stack) {
				sample := s.Bool(bessel)
				s.Push(signal.MeanDeviation(someNumbers(s, s.Series("a series")), sample))
			}},
		{Name: "NSUMSUMSQ", Signature: "GTS → n:LONG sum:DOUBLE squares:DOUBLE", Help: "Gives the number of values, their sum and the sum of their squares.",
			Example: of("1 3 5") + "NSUMSUMSQ", Gives: "[35.0,9.0,3]", Run: func(s *ws.Stack) {
				var sum, squares total
				numbers := series.Numbers(s, s.Series("a series"))
				for _, v := range numbers {
					sum.add(v)
					squares.add(v * v)
				}
				s.Push(int64(len(numbers)), sum.value(), squares.value())
			}},
		{Name: "SKEWNESS", Signature: "GTS|LIST bessel:BOOLEAN → DOUBLE|LIST", Help: "Gives the third standardized moment.",
			Example: of("0 0 0 0 5") + "false SKEWNESS", Gives: "[1.5]", Run: func(s *ws.Stack) { moment(s, 3) }},
		{Name: "KURTOSIS", Signature: "GTS|LIST bessel:BOOLEAN → DOUBLE|LIST", Help: "Gives the fourth standardized moment, which is 3 for a normal distribution.",
			Example: of("0 0 0 0 5") + "false KURTOSIS", Gives: "[3.25]", Run: func(s *ws.Stack) { moment(s, 4) }},
	}
}

// total is a sum that keeps what rounding loses (Neumaier, 1974).
type total struct{ sum, lost float64 }

func (t *total) add(v float64) {
	large, small := t.sum, v
	if math.Abs(large) < math.Abs(small) {
		large, small = small, large
	}
	if t.sum += v; !math.IsInf(t.sum, 0) {
		t.lost += large - t.sum + small
	}
}

func (t *total) value() float64 { return t.sum + t.lost }

func moment(s *ws.Stack, order float64) {
	sample := s.Bool(bessel)
	s.EachSeries(func(g *ws.Series) any {
		numbers, sum := someNumbers(s, g), 0.0
		mean, deviation := signal.MeanDeviation(numbers, sample)
		for _, v := range numbers {
			sum += math.Pow((v-mean)/deviation, order)
		}
		return sum / float64(len(numbers))
	})
}

func scalings() []ws.Function {
	return []ws.Function{
		{Name: "NORMALIZE", Signature: "GTS|LIST → GTS|LIST", Help: "Scales numbers to the range from 0 to 1. Those of a constant series become 1.",
			Example: of("1 2 5") + "NORMALIZE VALUES", Gives: "[[0.0,0.25,1.0]]", Run: scaling(func(numbers []float64) { byRange(numbers, false) })},
		{Name: "ISONORMALIZE", Signature: "GTS|LIST → GTS|LIST", Help: "Subtracts the mean from numbers and divides them by their range. Those of a constant series become 1.",
			Example: of("1 3 5") + "ISONORMALIZE VALUES", Gives: "[[-0.5,0.0,0.5]]", Run: scaling(func(numbers []float64) { byRange(numbers, true) })},
		{Name: "STANDARDIZE", Signature: "GTS|LIST → GTS|LIST", Help: "Subtracts the mean from numbers and divides them by their deviation as a sample, unless that is 0.",
			Example: of("1 3 5") + "STANDARDIZE VALUES", Gives: "[[-1.0,0.0,1.0]]", Run: scaling(signal.Standardize)},
		{Name: "ZSCORE", Scratch: 1, Signature: "GTS|LIST median:BOOLEAN → GTS|LIST",
			Help:    "Is STANDARDIZE for doubles that are not all equal. With true it goes by the median and the median absolute deviation, which outliers move less.",
			Example: of("1.0 3.0 9.0") + "true ZSCORE VALUES", Gives: "[[-0.6745,0.0,2.0235]]", Run: func(s *ws.Stack) {
				robust := s.Bool(byMedian)
				s.EachSeries(func(g *ws.Series) any {
					numbers := doubles(s, g)
					centre, spread := centreSpread(numbers, robust)
					if spread == 0 {
						s.Failf("cannot score a constant series")
					}
					signal.Rescale(numbers, centre, spread)
					return series.WithNumbers(g, numbers)
				})
			}},
	}
}

// scaling makes a function that changes the numbers of a series, and copies any other as it is.
func scaling(scale func([]float64)) func(*ws.Stack) {
	return func(s *ws.Stack) {
		s.EachSeries(func(g *ws.Series) any {
			if !series.Numeric(g) || g.Len() == 0 {
				return g.Clone()
			}
			numbers := series.Numbers(s, g)
			scale(numbers)
			return series.WithNumbers(g, numbers)
		})
	}
}

func byRange(numbers []float64, centred bool) {
	least, most := math.Inf(1), math.Inf(-1)
	for _, v := range numbers {
		if !math.IsNaN(v) {
			least, most = min(least, v), max(most, v)
		}
	}
	origin := least
	if centred {
		origin, _ = signal.MeanDeviation(numbers, false)
	}
	if signal.Rescale(numbers, origin, most-least); least == most {
		copy(numbers, slices.Repeat([]float64{1}, len(numbers)))
	}
}
