package signal

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func samplers() []ws.Function {
	spiky := of("0 1 9 1 0 -7 0 1 0")
	return []ws.Function{
		{Name: "LTTB", Signature: "GTS|LIST points:LONG → GTS|LIST",
			Help:    "Thins a series of numbers for plotting. It keeps both ends, and of each equal share of the other points the one that makes the largest triangle.",
			Example: spiky + "4 LTTB VALUES", Gives: "[[0,9,-7,0]]", Run: func(s *ws.Stack) { lttb(s, sharesOfPoints) }},
		{Name: "TLTTB", Signature: "GTS|LIST points:LONG → GTS|LIST", Help: "Is LTTB with equal shares of time.",
			Example: spiky + "4 TLTTB VALUES", Gives: "[[0,9,-7,1,0]]", Run: func(s *ws.Stack) { lttb(s, sharesOfTime) }},
		{Name: "LOWERHULL", Signature: "GTS|LIST → GTS|LIST", Help: "Keeps the points on the lower side of a series' convex hull.",
			Example: spiky + "LOWERHULL TICKLIST", Gives: "[[0,5,8]]", Run: func(s *ws.Stack) { hull(s, 1) }},
		{Name: "UPPERHULL", Signature: "GTS|LIST → GTS|LIST", Help: "Keeps the points on the upper side of a series' convex hull.",
			Example: spiky + "UPPERHULL TICKLIST", Gives: "[[0,2,8]]", Run: func(s *ws.Stack) { hull(s, -1) }},
	}
}

// sharesOfPoints returns the bounds of the shares. No point is picked from the last, which only guides the one before.
func sharesOfPoints(ticks []int64, points int) []int {
	bounds := make([]int, points)
	for i := range bounds {
		bounds[i] = min(1+int(float64(i)*(float64(len(ticks))/float64(points-1))), len(ticks)-1)
	}
	return bounds
}

func sharesOfTime(ticks []int64, points int) (bounds []int) {
	last := len(ticks) - 1
	width := max(1, ws.Truncate(math.Ceil((float64(distance(ticks[0], ticks[last]))-2)/float64(points-2))))
	share := func(i int) int64 { return (ticks[i+1] - ticks[0] - 1) / width }
	series.Runs(last-1, func(i, j int) bool { return share(i) == share(j) }, func(from, _ int) { bounds = append(bounds, from+1) })
	return append(bounds, last, last+1)
}

// lttb picks the points that Warp 10 does. Unlike Steinarsson's, its triangles all start at the first point, and end at
// the next share's sum over one more than its size.
func lttb(s *ws.Stack, shares func(ticks []int64, points int) []int) {
	points := s.Long("a number of points")
	s.EachSeries(func(g *ws.Series) any {
		if int64(g.Len())+2 <= points || g.Kind == ws.String || g.Kind == ws.Boolean {
			return g
		} else if points < 3 {
			s.Expect("at least 3 points", points)
		}
		if g.Sort(); g.Len() < 3 {
			return g.Clone()
		}
		bounds, kept := shares(g.Ticks, int(points)), []int{0}
		for k := range len(bounds) - 2 {
			var x, y float64
			for i := bounds[k+1]; i < bounds[k+2]; i++ {
				x, y = x+float64(g.Ticks[i]), y+g.Float(i)
			}
			size := float64(bounds[k+2] - bounds[k+1] + 1)
			x, y = x/size-float64(g.Ticks[0]), y/size-g.Float(0)
			best, largest := bounds[k], -1.0
			for i := bounds[k]; i < bounds[k+1]; i++ {
				if area := math.Abs(x*(g.Float(i)-g.Float(0)) - y*(float64(g.Ticks[i])-float64(g.Ticks[0]))); area > largest {
					best, largest = i, area
				}
			}
			if best < bounds[k+1] {
				kept = append(kept, best)
			}
		}
		return g.Pick(append(kept, g.Len()-1))
	})
}

func hull(s *ws.Stack, side float64) {
	s.EachSeries(func(g *ws.Series) any {
		if g.Sort(); g.Len() == 0 {
			return g.Clone()
		}
		ys, chain := series.Numbers(s, g), []int(nil)
		bends := func(a, b, c int) bool {
			return side*(float64(distance(g.Ticks[b], g.Ticks[c]))*(ys[b]-ys[a])-float64(distance(g.Ticks[a], g.Ticks[b]))*(ys[c]-ys[b])) > 0
		}
		for i := range ys {
			for len(chain) > 1 && bends(chain[len(chain)-2], chain[len(chain)-1], i) {
				chain = chain[:len(chain)-1]
			}
			chain = append(chain, i)
		}
		return g.Pick(chain)
	})
}
