package series

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func times() []ws.Function {
	return []ws.Function{
		{Name: "TIMESHIFT", Scratch: 1, Signature: "GTS|LIST offset:LONG → GTS|LIST", Help: "Gives a copy with an offset added to its ticks and its buckets.",
			Example: sample + "5 TIMESHIFT TICKLIST", Gives: "[[15,25,45]]", Run: func(s *ws.Stack) {
				offset := s.Long("an offset")
				s.EachSeries(func(g *ws.Series) any {
					out := retimed(g, func(i int) int64 { return g.Ticks[i] + offset })
					if g.Bucketized() {
						out.Buckets = g.Buckets
						out.Buckets.Last += offset
					}
					return out
				})
			}},
		{Name: "TIMESCALE", Scratch: 1, Signature: "GTS|LIST factor:NUMBER → GTS|LIST", Help: "Gives a copy with its ticks multiplied. The series must not be bucketized.",
			Example: sample + "0.5 TIMESCALE TICKLIST", Gives: "[[5,10,20]]", Run: func(s *ws.Stack) {
				factor := s.Double("a factor")
				s.EachSeries(func(g *ws.Series) any {
					if g.Bucketized() {
						s.Failf("expects a series that is not bucketized")
					}
					return retimed(g, func(i int) int64 { return ws.Truncate(float64(g.Ticks[i]) * factor) })
				})
			}},
		{Name: "TICKINDEX", Scratch: 1, Signature: "GTS|GTSENCODER|LIST → GTS|GTSENCODER|LIST", Help: "Gives a copy whose ticks are 0, 1, 2 and so on, in the order of the points. An encoder loses its name.",
			Example: sample + "TICKINDEX TICKLIST", Gives: "[[0,1,2]]", Run: func(s *ws.Stack) {
				eachOrEncoder(s, func(g *ws.Series) any { return retimed(g, func(i int) int64 { return int64(i) }) }, func(e *ws.Encoder) any {
					out := &ws.Encoder{}
					out.Points.AppendAll(&e.Points, e.Points.Len())
					for i := range out.Points.Times {
						out.Points.Times[i] = int64(i)
					}
					return out
				})
			}},
		{Name: "TIMECLIP", Signature: "GTS|GTSENCODER|LIST end:LONG|STRING span:LONG → GTS|GTSENCODER|LIST | GTS|GTSENCODER|LIST end:LONG|STRING start:STRING → GTS|GTSENCODER|LIST",
			Help:    "Gives the points of the span that ends at a time, or those from a start in ISO 8601 to the end, both included.",
			Example: sample + "40 30 TIMECLIP TICKLIST", Gives: "[[20,40]]", Run: timeClip},
		{Name: "CLIP", Signature: "GTS|GTSENCODER|LIST ranges:LIST → LIST", Help: "Gives a series for each pair of ticks, with the points from one to the other, both included.",
			Example: sample + "[ [ 10 20 ] [ 50 20 ] ] CLIP TICKLIST", Gives: "[[[10,20],[20,40]]]", Run: clipRanges},
	}
}

// retimed returns a copy with other ticks, and without buckets.
func retimed(g *ws.Series, tick func(i int) int64) *ws.Series {
	out := g.Clone()
	out.Buckets = ws.Buckets{}
	for i := range out.Ticks {
		out.Ticks[i] = tick(i)
	}
	return out
}

func clip(s *ws.Stack, v any, first, last int64) any {
	s.Tick()
	if e, ok := v.(*ws.Encoder); ok {
		return pickEncoded(s, e, indexes(e.Points.Len(), func(i int) bool { return e.Points.Times[i] >= first && e.Points.Times[i] <= last }))
	}
	g := ws.As[*ws.Series](s, v, seriesOrEncoder)
	if !ascending(s, g) {
		if !descending(g.Ticks) {
			return Where(g, func(i int) bool { return g.Ticks[i] >= first && g.Ticks[i] <= last })
		}
		g.Reverse()
	}
	// Warp 10 drops the buckets of a series that is in order, and of no other.
	out := Between(g, first, last).Clone()
	if out.Buckets = (ws.Buckets{}); out.Len() == 0 {
		return out.Empty()
	}
	return out
}

func popTime(s *ws.Stack, what string) int64 {
	if ws.Is[string](s) {
		s.Push(s.Invoke("TOTIMESTAMP"))
	}
	return s.Long(what)
}

func timeClip(s *ws.Stack) {
	dated := ws.Is[string](s)
	first, last := popTime(s, "a span or a start"), popTime(s, "an end")
	if !dated {
		first = last - first + 1
	}
	ws.Each(s, seriesOrEncoder, func(v any) any { return clip(s, v, first, last) })
}

func clipRanges(s *ws.Stack) {
	var ranges [][]int64
	for _, item := range s.List("ranges").Items {
		pair := ws.As[*ws.List](s, item, "ranges that are pairs of ticks").Items
		if len(pair) != 2 {
			s.Failf("expects ranges that are pairs of ticks, and got one of %d", len(pair))
		}
		ranges = append(ranges, []int64{s.AsLong(pair[0], "a tick"), s.AsLong(pair[1], "a tick")})
	}
	ws.Each(s, seriesOrEncoder, func(v any) any {
		metadataOf(s, v)
		return listOf(s, len(ranges), func(i int) any {
			part := clip(s, v, slices.Min(ranges[i]), slices.Max(ranges[i]))
			s.Keep(part)
			return part
		})
	})
}
