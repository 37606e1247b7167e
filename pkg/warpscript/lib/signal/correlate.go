package signal

import (
	"gonum.org/v1/gonum/floats"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func correlations() []ws.Function {
	return []ws.Function{{
		Name: "CORRELATE", Scratch: 1, Signature: "base:GTS others:GTS|LIST offsets:LIST → LIST",
		Help: "Gives, for each of the others, a series whose ticks are the offsets and whose values are its correlation with the base shifted that much later. " +
			"All must be bucketized alike, without gaps.",
		Example: bucketed("1 3 1 3 1") + "DUP [ 0 1 ] CORRELATE VALUES", Gives: "[[[1.0,-1.0]]]", Run: correlate,
	}}
}

func correlate(s *ws.Stack) {
	items, others, base := s.List("offsets").Items, s.AsSeries(s.Pop()), s.Series("a series")
	for _, g := range append(others, base) {
		if series.MustBeBucketized(s, g); !series.Numeric(g) || int64(g.Len()) != g.Buckets.Count || g.Buckets.Span != base.Buckets.Span {
			s.Failf("expects series of numbers with one bucket span, and a point in each bucket")
		}
		s.Tick()
		g.Sort()
	}
	offsets := make([]int64, len(items))
	for i, item := range items {
		if offsets[i] = s.AsLong(item, "an offset"); offsets[i]%base.Buckets.Span != 0 {
			s.Expect("offsets that are multiples of the bucket span", item)
		}
	}
	s.Push(ws.ListOf(others))
	s.EachSeries(func(g *ws.Series) any {
		return seriesOf(g.Metadata, len(offsets), func(i int) (int64, float64) { return offsets[i], correlation(s, base, g, offsets[i]) })
	})
}

func correlation(s *ws.Stack, a, b *ws.Series, offset int64) float64 {
	s.Tick()
	a, b = series.Between(a, b.Ticks[0]-offset, b.Ticks[b.Len()-1]-offset), series.Between(b, a.Ticks[0]+offset, a.Ticks[a.Len()-1]+offset)
	n := min(a.Len(), b.Len())
	if n < 2 || a.Ticks[0]+offset != b.Ticks[0] {
		return 0
	}
	xs, ys := series.Numbers(s, a)[:n], series.Numbers(s, b)[:n]
	Standardize(xs)
	Standardize(ys)
	return floats.Dot(xs, ys) / float64(n-1)
}
