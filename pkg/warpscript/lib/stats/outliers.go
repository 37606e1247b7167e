package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mathext"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
	"github.com/weftdb/weft/pkg/warpscript/lib/signal"
)

const byMedian = "whether to go by the median"

func outliers() []ws.Function {
	spiky := of("1.0 2.0 1.0 30.0 2.0 1.0 -20.0 2.0")
	return []ws.Function{
		{Name: "THRESHOLDTEST", Signature: "GTS|LIST threshold:DOUBLE → LIST", Help: "Gives the ticks of the doubles that reach a threshold.",
			Example: spiky + "10.0 THRESHOLDTEST", Gives: "[[3]]", Run: func(s *ws.Stack) {
				threshold := ws.Arg[float64](s, "a threshold (DOUBLE)")
				s.EachSeries(func(g *ws.Series) any {
					numbers := doubles(s, g)
					return ticksWhere(g, func(i int) bool { return numbers[i] >= threshold })
				})
			}},
		{Name: "ZSCORETEST", Scratch: 1, Signature: "GTS|LIST median:BOOLEAN [threshold:DOUBLE] → LIST", Help: "Gives the ticks at which ZSCORE reaches a threshold on either side, by default 3.5.",
			Example: spiky + "true ZSCORETEST", Gives: "[[3,6]]", Run: func(s *ws.Stack) {
				threshold, robust := ws.Optional(s, 3.5), s.Bool(byMedian)
				s.EachSeries(func(g *ws.Series) any {
					numbers := doubles(s, g)
					centre, spread := centreSpread(numbers, robust)
					return ticksWhere(g, func(i int) bool { return spread != 0 && math.Abs(numbers[i]-centre)/spread >= threshold })
				})
			}},
		{Name: "GRUBBSTEST", Scratch: 2, Signature: "GTS|LIST median:BOOLEAN [alpha:DOUBLE] → LIST",
			Help:    "Gives the tick of the most extreme double, in a list, if Grubbs's test finds it an outlier at a significance level, by default 0.05.",
			Example: spiky + "true GRUBBSTEST", Gives: "[[3]]", Run: func(s *ws.Stack) { esd{alpha: popAlpha(s), robust: s.Bool(byMedian), most: 1}.each(s) }},
		{Name: "ESDTEST", Scratch: 1, Signature: "GTS|LIST most:LONG median:BOOLEAN [alpha:DOUBLE] → LIST", Help: "Is GRUBBSTEST for up to that many outliers, the most extreme first.",
			Example: spiky + "3 false ESDTEST", Gives: "[[3,6]]", Run: func(s *ws.Stack) { esd{popAlpha(s), s.Bool(byMedian), popMost(s)}.each(s) }},
	}
}

func doubles(s *ws.Stack, g *ws.Series) []float64 {
	signal.MustHoldDoubles(s, g)
	return series.Numbers(s, g)
}

func ticksWhere(g *ws.Series, test func(i int) bool) *ws.List {
	return ws.ListOf(series.Where(g, test).Ticks)
}

// centreSpread returns the mean and the deviation of a sample, or estimates of them from medians.
func centreSpread(numbers []float64, robust bool) (centre, spread float64) {
	const normalQuartile = 0.6745
	if centre, spread = signal.MeanDeviation(numbers, true); !robust {
		return centre, spread
	}
	centre = signal.Median(numbers)
	distances := make([]float64, len(numbers))
	for i, v := range numbers {
		distances[i] = math.Abs(v - centre)
	}
	if typical := signal.Median(distances); typical != 0 {
		spread = typical / normalQuartile
	}
	return centre, spread
}

func popAlpha(s *ws.Stack) float64 {
	alpha := ws.Optional(s, 0.05)
	if alpha < 0 || math.IsNaN(alpha) {
		s.Expect("a significance level that is not negative", alpha)
	}
	return alpha
}

func popMost(s *ws.Stack) int64 { return s.Long("the most outliers to look for") }

// esd is the generalized extreme Studentized deviate test (Rosner, 1983).
type esd struct {
	alpha  float64
	robust bool
	most   int64
}

func (e esd) each(s *ws.Stack) {
	s.EachSeries(func(g *ws.Series) any { return ws.ListOf(e.test(s, g.Ticks, doubles(s, g))) })
}

// test returns the ticks of the outliers. It takes the numbers over.
func (e esd) test(s *ws.Stack, ticks []int64, numbers []float64) []int64 {
	var suspects []int64
	ticks, proven := slices.Clone(ticks), 0
	for n := len(numbers); n > 2 && int64(len(suspects)) < e.most; n-- {
		s.Tick()
		centre, spread := centreSpread(numbers[:n], e.robust)
		if spread == 0 {
			break
		}
		at, farthest := 0, 0.0
		for i, v := range numbers[:n] {
			if z := math.Abs(v-centre) / spread; z > farthest {
				at, farthest = i, z
			}
		}
		if suspects = append(suspects, ticks[at]); e.significant(farthest, float64(n)) {
			proven = len(suspects)
		}
		ticks[at], numbers[at] = ticks[n-1], numbers[n-1]
	}
	return suspects[:proven]
}

// significant is Grubbs's criterion, on the tail of Student's t with n-2 degrees of freedom, which is a regularized beta function.
func (e esd) significant(z, n float64) bool {
	x := 1 - z*z*n/((n-1)*(n-1))
	return x <= 0 || n*mathext.RegIncBeta((n-2)/2, 0.5, x) < e.alpha
}
