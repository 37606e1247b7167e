package series

import (
	"math"
	"slices"
	"weak"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func lookups() []ws.Function {
	return []ws.Function{
		{Name: "ATINDEX", Signature: "GTS|LIST index:NUMBER → LIST", Help: "Gives a point as [ tick lat lon elevation value ]. A negative index counts from the end.",
			Example: sample + "-1 ATINDEX", Gives: "[[40,NaN,NaN,NaN,6]]", Run: func(s *ws.Stack) {
				index := s.Truncated("an index")
				s.EachSeries(func(g *ws.Series) any {
					n := int64(g.Len())
					if index >= n || index < -n {
						s.Failf("is given the index %d, and the series has %d points", index, n)
					}
					return ws.NewList(g.At(int((index + n) % n)).Fields()...)
				})
			}},
		{Name: "ATTICK", Signature: "GTS|LIST tick:NUMBER → LIST", Help: "Gives the point at a tick as [ tick lat lon elevation value ], or else four NaNs and NULL.",
			Example: sample + "20 ATTICK", Gives: "[[20,NaN,NaN,NaN,7]]", Run: func(s *ws.Stack) {
				tick := s.Truncated("a tick")
				s.EachSeries(func(g *ws.Series) any { return atTick(s, g, tick) })
			}},
		{Name: "ATBUCKET", Signature: "GTS index:NUMBER → LIST", Help: "Is ATTICK for a bucket, of which 0 is the oldest.",
			Example: gappy + "3 ATBUCKET", Gives: "[[40,NaN,NaN,NaN,6]]", Run: func(s *ws.Stack) {
				index, g := s.Truncated("an index"), s.Series("a series")
				if MustBeBucketized(s, g); index >= g.Buckets.Count {
					s.Failf("is given the index %d, and the series has %d buckets", index, g.Buckets.Count)
				}
				s.Push(atTick(s, g, FirstTick(g)+index*g.Buckets.Span))
			}},
	}
}

func atTick(s *ws.Stack, g *ws.Series, tick int64) *ws.List {
	if !ascending(s, g) {
		g.Sort()
	}
	if i, found := slices.BinarySearch(g.Ticks, tick); found {
		return ws.NewList(g.At(i).Fields()...)
	}
	return ws.NewList(math.NaN(), math.NaN(), math.NaN(), math.NaN(), nil)
}

// firstAt returns the index of the first point at a tick, or -1.
func firstAt(s *ws.Stack, g *ws.Series, tick int64) int {
	if !ascending(s, g) {
		return slices.Index(g.Ticks, tick)
	} else if i, found := slices.BinarySearch(g.Ticks, tick); found {
		return i
	}
	return -1
}

// checked holds how many ticks of each long column have been seen to ascend, so that a loop of look-ups does not read them all each time.
// That rests on a column being only added to or reversed in place: sorting makes a new one.
type checked struct{ ticks map[weak.Pointer[int64]]int }

func ascending(s *ws.Stack, g *ws.Series) bool {
	const short, mostColumns = 256, 1024
	if g.Len() <= short {
		return slices.IsSorted(g.Ticks)
	}
	state, column := ws.State[checked](s), weak.Make(&g.Ticks[0])
	if state.ticks == nil || len(state.ticks) > mostColumns {
		state.ticks = map[weak.Pointer[int64]]int{}
	}
	known := min(max(1, state.ticks[column]), g.Len())
	if g.Ticks[0] > g.Ticks[known-1] || !slices.IsSorted(g.Ticks[known-1:]) {
		delete(state.ticks, column)
		return false
	}
	state.ticks[column] = g.Len()
	return true
}
