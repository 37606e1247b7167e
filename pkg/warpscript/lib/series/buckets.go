package series

import (
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func buckets() []ws.Function {
	field := func(name, what, gives string, get func(ws.Buckets) int64) ws.Function {
		return ws.Function{Name: name, Signature: "GTS → LONG", Help: "Gives " + what + ", or 0 if the series is not bucketized.",
			Example: gappy + name, Gives: gives, Run: func(s *ws.Stack) {
				if g := s.Series("a series"); g.Bucketized() {
					s.PushLong(get(g.Buckets))
				} else {
					s.PushLong(0)
				}
			}}
	}
	return []ws.Function{
		field("BUCKETCOUNT", "the number of buckets", "[5]", func(b ws.Buckets) int64 { return b.Count }),
		field("BUCKETSPAN", "the width of a bucket", "[10]", func(b ws.Buckets) int64 { return b.Span }),
		field("LASTBUCKET", "the end of the newest bucket", "[50]", func(b ws.Buckets) int64 { return b.Last }),
		{Name: "UNBUCKETIZE", Signature: "GTS|LIST → GTS|LIST", Help: "Makes a series forget its buckets, in place.",
			Example: gappy + "UNBUCKETIZE LASTTICK", Gives: "[40]", Run: each(func(_ *ws.Stack, g *ws.Series) any { g.Buckets = ws.Buckets{}; return g })},
		{Name: "ONLYBUCKETS", Scratch: 1, Signature: "GTS|LIST → GTS|LIST", Help: "Gives a copy of a bucketized series without the points that are not at the end of a bucket.",
			Example: gappy + "[ 25 0 ] ADDVALUE ONLYBUCKETS TICKS", Gives: "[[10,20,40]]", Run: each(func(_ *ws.Stack, g *ws.Series) any { return onlyBuckets(g) })},
		{Name: "CROP", Scratch: 1, Signature: "GTS|LIST → GTS|LIST", Help: "Gives a copy of a bucketized series without the empty buckets at either end.",
			Example: gappy + "CROP BUCKETCOUNT", Gives: "[4]", Run: eachFlat(crop)},
	}
}

// MustBeBucketized fails the function unless the series has buckets.
func MustBeBucketized(s *ws.Stack, g *ws.Series) {
	if !g.Bucketized() || g.Buckets.Span < 0 || g.Buckets.Count < 0 {
		s.Failf("expects a bucketized series")
	}
}

// BucketOf returns which bucket ends at a tick, from 0 for the oldest, if one does.
func BucketOf(b ws.Buckets, tick int64) (int, bool) {
	back, span := uint64(b.Last-tick), uint64(b.Span)
	return int(b.Count - 1 - int64(back/span)), tick <= b.Last && back%span == 0 && back/span < uint64(b.Count)
}

// BucketEnd is the inverse of BucketOf.
func BucketEnd(b ws.Buckets, i int) int64 { return b.Last - (b.Count-1-int64(i))*b.Span }

func onlyBuckets(g *ws.Series) *ws.Series {
	if !g.Bucketized() {
		return g.Clone()
	}
	return Where(g, func(i int) bool { _, ok := BucketOf(g.Buckets, g.Ticks[i]); return ok })
}

func crop(_ *ws.Stack, g *ws.Series) any {
	if !g.Bucketized() {
		return g.Clone()
	}
	g.Sort()
	out := onlyBuckets(g)
	if out.Buckets = (ws.Buckets{}); out.Len() > 0 {
		last, span := out.Ticks[out.Len()-1], g.Buckets.Span
		out.Buckets = ws.Buckets{Last: last, Span: span, Count: 1 + (last-out.Ticks[0])/span}
	}
	return out
}
