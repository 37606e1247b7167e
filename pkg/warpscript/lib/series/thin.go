package series

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func thinners() []ws.Function {
	const repeats = "[] [] [] [] [ 1 1 1 2 2 2 ] MAKEGTS "
	return []ws.Function{
		{Name: "DEDUP", Scratch: 2, Signature: "GTS|LIST [combine:MACRO|MAPPER] → GTS|LIST",
			Help:    "Gives a copy with one point for each tick: the last one added, or what a mapper or a macro makes of them all.",
			Example: sample + "[ 20 1 ] ADDVALUE DUP DEDUP VALUES SWAP mapper.sum DEDUP VALUES", Gives: "[[5,8,6],[5,6,1]]", Run: dedup},
		{Name: "VALUEDEDUP", Scratch: 2, Signature: "GTS|LIST oldest:BOOLEAN → GTS|LIST", Help: "Gives the oldest point of each value, or else the newest, in the order of the values.",
			Example: repeats + "false VALUEDEDUP TICKLIST", Gives: "[[2,5]]", Run: func(s *ws.Stack) {
				oldest := s.Bool("whether to keep the oldest")
				s.EachSeries(func(g *ws.Series) any {
					out := g.Empty()
					ValueRuns(s, g, func(from, to int) {
						if !oldest {
							from = to - 1
						}
						out.Append(g.At(from))
					})
					return out
				})
			}},
		{Name: "COMPACT", Scratch: 1, Signature: "GTS|LIST → GTS|LIST", Help: "Gives a sorted copy without the points that repeat the value and place of the one before. The last point stays.",
			Example: repeats + "COMPACT TICKLIST", Gives: "[[0,3,5]]", Run: each(func(_ *ws.Stack, g *ws.Series) any { return compact(g, false) })},
		{Name: "RANGECOMPACT", Scratch: 2, Signature: "GTS|LIST → GTS|LIST", Help: "Is COMPACT, but keeps both ends of each run.",
			Example: repeats + "RANGECOMPACT TICKLIST", Gives: "[[0,2,3,5]]", Run: each(func(_ *ws.Stack, g *ws.Series) any { return compact(g, true) })},
		{Name: "SHRINK", Signature: "GTS|LIST n:LONG → GTS|LIST", Help: "Cuts a series down to its n oldest points, or with a negative n its newest, in place.",
			Example: sample + "-2 SHRINK TICKLIST", Gives: "[[40,20]]", Run: shrink},
		{Name: "REMOVETICK", Scratch: 1, Signature: "GTS ticks:LONG|LIST|SET → GTS", Help: "Gives a copy without the points at some ticks.",
			Example: sample + "20 REMOVETICK VALUES", Gives: "[[5,6]]", Run: func(s *ws.Stack) {
				ticks := []any{s.Pop()}
				if list, ok := ticks[0].(*ws.List); ok {
					ticks = list.Items
				} else if set, ok := ticks[0].(*ws.Set); ok {
					ticks = set.Items()
				}
				removed, g := among(sortedTicks(s, ticks)), s.Series("a series")
				s.Push(Where(g, func(i int) bool { return !removed(g.Ticks[i]) }))
			}},
	}
}

func dedup(s *ws.Stack) {
	if ws.Is[*ws.Series](s) || ws.Is[*ws.List](s) {
		eachNested(s, func(g *ws.Series) any { return lastOfEachTick(s, g) })
		return
	}
	combine := s.Pop()
	eachNested(s, func(g *ws.Series) any {
		var at any = int64(0)
		if !g.Bucketized() && g.Len() > 0 {
			at = ws.ListOf(slices.Compact(slices.Sorted(slices.Values(g.Ticks))))
		}
		results := ws.As[*ws.List](s, s.Invoke("MAP", ws.NewList(g, combine, int64(0), int64(0), at)), "a list from MAP")
		if len(results.Items) == 1 {
			return results.Items[0]
		}
		return results
	})
}

func lastOfEachTick(s *ws.Stack, g *ws.Series) *ws.Series {
	if slices.IsSorted(g.Ticks) || descending(g.Ticks) {
		return Where(g, func(i int) bool { return i == g.Len()-1 || g.Ticks[i+1] != g.Ticks[i] })
	}
	s.Fit(32 * g.Len())
	last := make(map[int64]int, g.Len())
	for i, tick := range g.Ticks {
		last[tick] = i
	}
	return Where(g, func(i int) bool { return last[g.Ticks[i]] == i })
}

func compact(g *ws.Series, bothEnds bool) *ws.Series {
	g = g.Clone()
	g.Sort()
	changes := func(i int) bool {
		a, b := g.At(i-1), g.At(i)
		return a.Position != b.Position || a.Elevation != b.Elevation || compareScalars(a.Value, b.Value) != 0
	}
	return Where(g, func(i int) bool { return i == 0 || i == g.Len()-1 || changes(i) || (bothEnds && changes(i+1)) })
}

func shrink(s *ws.Stack) {
	n := s.Long("a number of points")
	eachNested(s, func(g *ws.Series) any {
		if size := int64(g.Len()); n < size && n > -size {
			if n < 0 {
				sortDown(g)
			} else {
				g.Sort()
			}
			*g = *g.View(0, int(max(n, -n))).Clone()
		}
		return g
	})
}
