package stats

import (
	"math"

	"gonum.org/v1/gonum/floats"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
	"github.com/weftdb/weft/pkg/warpscript/lib/signal"
)

func seasonalOutliers() []ws.Function {
	const (
		pieces = "GTS|LIST period:LONG periods:LONG most:LONG [alpha:DOUBLE] "
		// spiky has a period of four buckets, and a spike at tick 10.
		spiky = "NEWGTS 1 24 <% 'i' STORE [ $i $i 4 % $i SIN + $i 10 == <% 40 + %> IFT ] ADDVALUE %> FOR [ SWAP bucketizer.last 0 1 0 ] BUCKETIZE 0 GET SORT "
	)
	return []ws.Function{
		{Name: "STLESDTEST", Signature: "GTS|LIST period:LONG most:LONG [alpha:DOUBLE] [parameters:MAP] → LIST",
			Help:    "Is ESDTEST, by the median, on what STL leaves of a bucketized series of doubles. The period is in buckets, and the parameters are STL's.",
			Example: spiky + "4 1 { 'BANDWIDTH_T' 15 } STLESDTEST", Gives: "[[10]]", Run: func(s *ws.Stack) {
				parameters, test := ws.Optional(s, ws.NewMap()), esd{popAlpha(s), true, popMost(s)}
				stl := signal.NewSTL(s, parameters, s.Count("a period"), -1)
				s.EachSeries(func(g *ws.Series) any {
					signal.MustHoldDoubles(s, g)
					seasonal, trend := stl.Decompose(s, g)
					return ws.ListOf(test.test(s, g.Ticks, remainder(s, g, func(bucket int) float64 { return seasonal[bucket] + trend[bucket] })))
				})
			}},
		{Name: "HYBRIDTEST", Signature: pieces + "[parameters:MAP] → LIST",
			Help:    "Is STLESDTEST on each piece of that many periods, counted back from the end, with the piece's median for its trend.",
			Example: spiky + "4 6 1 HYBRIDTEST", Gives: "[[10]]", Run: func(s *ws.Stack) {
				parameters := ws.Optional(s, ws.NewMap())
				hybrid(s, func(piece *ws.Series, period int) []float64 {
					seasonal, _ := signal.NewSTL(s, parameters, period, -1).Decompose(s, piece)
					return seasonal
				})
			}},
		{Name: "HYBRIDTEST2", Signature: pieces + "→ LIST",
			Help:    "Is a faster HYBRIDTEST for a series without gaps. It takes each place in the season for its mean, discounted by how unevenly its values stray.",
			Example: spiky + "4 6 1 HYBRIDTEST2", Gives: "[[10]]", Run: func(s *ws.Stack) {
				hybrid(s, func(piece *ws.Series, period int) []float64 { return entropySeasons(s, piece, period) })
			}},
	}
}

// remainder returns the values of a bucketized series, less what is expected in their buckets.
func remainder(s *ws.Stack, g *ws.Series, expected func(bucket int) float64) []float64 {
	numbers := series.Numbers(s, g)
	noise := 1e-14 * floats.Norm(numbers, math.Inf(1))
	for i, tick := range g.Ticks {
		bucket, ok := series.BucketOf(g.Buckets, tick)
		if !ok {
			s.Failf("is given a point at tick %d, where no bucket ends", tick)
		}
		// A fit that goes through every point leaves only rounding, which must not be searched for outliers.
		if numbers[i] -= expected(bucket); math.Abs(numbers[i]) < noise {
			numbers[i] = 0
		}
	}
	return numbers
}

func hybrid(s *ws.Stack, seasons func(piece *ws.Series, period int) []float64) {
	test, periods, period := esd{popAlpha(s), true, popMost(s)}, s.Count("the periods in a piece"), s.Count("a period")
	size := int64(periods * period)
	if size == 0 || test.most >= size/2 {
		s.Failf("expects to look for fewer outliers than half the buckets of a piece")
	}
	s.EachSeries(func(g *ws.Series) any {
		signal.MustHoldDoubles(s, g)
		if series.MustBeBucketized(s, g); g.Buckets.Count < size {
			s.Failf("expects at least the %d buckets of one piece, and got %d", size, g.Buckets.Count)
		}
		g.Sort()
		var found []int64
		for first := g.Buckets.Count % size; first < g.Buckets.Count; first += size {
			last := series.BucketEnd(g.Buckets, int(first+size-1))
			piece := series.Between(g, series.BucketEnd(g.Buckets, int(first)), last)
			piece.Buckets.Last, piece.Buckets.Count = last, size
			seasonal := seasons(piece, period)
			// The test goes by distances from the median, so that need not be taken off.
			found = append(found, test.test(s, piece.Ticks, remainder(s, piece, func(bucket int) float64 { return seasonal[bucket] }))...)
		}
		return ws.ListOf(found)
	})
}

func entropySeasons(s *ws.Stack, piece *ws.Series, period int) []float64 {
	if int64(piece.Len()) != piece.Buckets.Count {
		s.Failf("expects a point in each bucket")
	}
	seasonal, cycle := make([]float64, piece.Len()), make([]float64, piece.Len()/period)
	for place := range period {
		s.Tick()
		for i := range cycle {
			cycle[i] = piece.Float(place + i*period)
		}
		mean, deviation := signal.MeanDeviation(cycle, true)
		if deviation != 0 {
			// The entropy of the softmax of these roots is at its greatest, log n, when all are equal.
			var sum, weighted float64
			for _, v := range cycle {
				root := math.Sqrt(math.Abs(v-mean) / deviation)
				sum, weighted = sum+math.Exp(root), weighted+root*math.Exp(root)
			}
			mean *= (math.Log(sum) - weighted/sum) / math.Log(float64(len(cycle)))
		}
		for i := range cycle {
			seasonal[place+i*period] = mean
		}
	}
	return seasonal
}
