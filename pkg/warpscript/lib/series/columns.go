package series

import (
	"fmt"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func columns() []ws.Function {
	const placed = "NEWGTS 1 45.0 90.0 300 true ADDVALUE 2 NaN NaN NaN true ADDVALUE "
	return []ws.Function{
		{Name: "VALUES", Signature: "GTS|GTSENCODER|LIST → LIST", Help: "Gives the values, in the order of the points.",
			Example: sample + "VALUES", Gives: "[[5,7,6]]", Run: func(s *ws.Stack) {
				eachOrEncoder(s, func(g *ws.Series) any { return listOf(s, g.Len(), func(i int) any { return g.Value(i).Any() }) },
					func(e *ws.Encoder) any {
						return listOf(s, e.Points.Len(), func(i int) any { return encoderValue(e, i) })
					})
			}},
		{Name: "TICKLIST", Scratch: 2, Signature: "GTS|GTSENCODER|LIST → LIST", Help: "Gives the ticks, in the order of the points.",
			Example: sample + "TICKLIST", Gives: "[[10,20,40]]", Run: func(s *ws.Stack) {
				eachOrEncoder(s, func(g *ws.Series) any { return ws.ListOf(g.Ticks) }, func(e *ws.Encoder) any { return ws.ListOf(e.Points.Times) })
			}},
		{Name: "TICKS", Scratch: 1, Signature: "GTS|LIST → LIST", Help: "Gives the ticks that any of the series has, sorted, each once.",
			Example: "[ " + sample + "NEWGTS [ 15 1 ] ADDVALUE ] TICKS", Gives: "[[10,15,20,40]]", Run: func(s *ws.Stack) {
				var ticks []int64
				for _, g := range s.AsSeries(s.Pop()) {
					s.Alloc(g.Len(), 8)
					ticks = append(ticks, g.Ticks...)
				}
				slices.Sort(ticks)
				s.Push(ws.ListOf(slices.Compact(ticks)))
			}},
		{Name: "FIRSTTICK", Signature: "GTS|LIST → LONG", Help: "Gives the earliest tick, or the end of the first bucket. Without either it is the greatest long.",
			Example: sample + "FIRSTTICK", Gives: "[10]", Run: func(s *ws.Stack) {
				first := int64(math.MaxInt64)
				for _, g := range s.AsSeries(s.Pop()) {
					s.Tick()
					first = min(first, FirstTick(g))
				}
				s.PushLong(first)
			}},
		{Name: "LASTTICK", Signature: "GTS|LIST → LONG", Help: "Gives the latest tick, or the end of the last bucket. Without either it is the least long.",
			Example: sample + "LASTTICK", Gives: "[40]", Run: func(s *ws.Stack) {
				last := int64(math.MinInt64)
				for _, g := range s.AsSeries(s.Pop()) {
					s.Tick()
					last = max(last, LastTick(g))
				}
				s.PushLong(last)
			}},
		{Name: "LOCATIONS", Scratch: 3, Signature: "GTS → lats:LIST lons:LIST", Help: "Gives the latitudes and the longitudes, with NaN for a point that has no position.",
			Example: placed + "LOCATIONS", Gives: "[[90.0,NaN],[45.0,NaN]]", Run: func(s *ws.Stack) {
				g := s.Series("a series")
				s.Push(field(s, g, 1), field(s, g, 2))
			}},
		{Name: "ELEVATIONS", Signature: "GTS|LIST → LIST", Help: "Gives the elevations, with NaN for a point that has none.",
			Example: placed + "ELEVATIONS", Gives: "[[300,NaN]]", Run: each(func(s *ws.Stack, g *ws.Series) any { return field(s, g, 3) })},
		{Name: "LOCSTRINGS", Signature: "GTS → LIST", Help: "Gives the positions as HHCodes in hexadecimal, by tick, with '' for a point that has none.",
			Example: placed + "LOCSTRINGS", Gives: `[["f000000000000000",""]]`, Run: func(s *ws.Stack) {
				g := s.Series("a series")
				g.Sort()
				s.Push(listOf(s, g.Len(), func(i int) any {
					if position := g.At(i).Position; position != ws.NoPosition {
						return fmt.Sprintf("%016x", uint64(position))
					}
					return ""
				}))
			}},
	}
}

func field(s *ws.Stack, g *ws.Series, n int) *ws.List {
	return listOf(s, g.Len(), func(i int) any { return g.At(i).Fields()[n] })
}

func encoderValue(e *ws.Encoder, i int) any {
	var p gts.Point
	e.Points.Get(i, &p)
	return storedValue(&p)
}

func storedValue(p *gts.Point) any {
	if p.Kind == gts.KindBinary {
		return slices.Clone(p.Bytes)
	}
	return ws.PointOf(p).Value.Any()
}

// FirstTick returns what FIRSTTICK gives.
func FirstTick(g *ws.Series) int64 {
	if g.Bucketized() {
		return g.Buckets.Last - (g.Buckets.Count-1)*g.Buckets.Span
	} else if g.Len() == 0 {
		return math.MaxInt64
	}
	return slices.Min(g.Ticks)
}

// LastTick returns what LASTTICK gives.
func LastTick(g *ws.Series) int64 {
	if g.Bucketized() {
		return g.Buckets.Last
	} else if g.Len() == 0 {
		return math.MinInt64
	}
	return slices.Max(g.Ticks)
}
