package frameworks

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/weftdb/weft/internal/base/kernel"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func bucketizeFunctions() []ws.Function {
	return []ws.Function{{
		Name: "BUCKETIZE", Signature: "[ series:GTS|LIST… bucketizer:AGGREGATOR|MACRO|NULL last:LONG span:LONG count:LONG ] → LIST",
		Help: "Cuts each series into count buckets of a span, of which the newest ends at last, and makes one point of each bucket that has any, newest first. " +
			"A 0 for last, span or count is worked out from the series; a span of -1 puts the first tick at the end of the oldest bucket. " +
			"A macro gets the bucket as a GTS. NULL only marks the series as bucketized.",
		Example: "[ " + seriesOf("4 1 7 2") + " bucketizer.sum 4 2 0 ] BUCKETIZE 0 GET VALUES", Gives: "[[9,5]]",
		Run: runBucketize, Sink: bucketSinkOf,
	}}
}

func bucketizeParameters(s *ws.Stack) []any {
	return parameters(s, 5, "series, a bucketizer, the last bucket, a span and a count")
}

// askedBuckets reads the last three parameters.
func askedBuckets(s *ws.Stack, params []any) ws.Buckets {
	return ws.Buckets{
		Last:  ws.As[int64](s, params[0], "the last bucket (LONG)"),
		Span:  ws.As[int64](s, params[1], "a span (LONG)"),
		Count: ws.As[int64](s, params[2], "a count (LONG)"),
	}
}

func runBucketize(s *ws.Stack) {
	params := bucketizeParameters(s)
	if sunk, ok := params[0].(*ws.Sunk); ok && sunk.Awaits(s) {
		s.Push(sunk.Result())
		return
	}
	all, tail := s.AsSeries(params[:len(params)-4]...), params[len(params)-4:]
	asked := askedBuckets(s, tail[1:])
	var a *aggregator
	if tail[0] != nil {
		a = aggregatorOf(s, tail[0], bucketizer)
	}
	for i, g := range all {
		if s.Tick(); a == nil {
			g.Buckets = planBuckets(s, g, asked, false)
		} else {
			all[i] = bucketize(s, sorted(s, g), a, asked)
		}
	}
	s.Push(ws.ListOf(all))
}

// extent returns the first and last tick of a series, or bucket if it has them. Without any, first is above last.
func extent(g *ws.Series, isSorted bool) (first, last int64) {
	switch b := g.Buckets; {
	case g.Bucketized():
		return b.Last - (b.Count-1)*b.Span, b.Last
	case g.Len() == 0:
		return math.MaxInt64, math.MinInt64
	case isSorted:
		return g.Ticks[0], g.Ticks[g.Len()-1]
	}
	return slices.Min(g.Ticks), slices.Max(g.Ticks)
}

// planBuckets returns the buckets of a series, or fails.
func planBuckets(s *ws.Stack, g *ws.Series, asked ws.Buckets, isSorted bool) ws.Buckets {
	first, last := extent(g, isSorted)
	b := completeBuckets(asked, first, last)
	if err := refusalOf(b, s.Limits.Buckets); err != nil {
		s.Must(err)
	}
	return b
}

// completeBuckets works out what a script has left open, for a series of that extent. See refusalOf.
func completeBuckets(asked ws.Buckets, first, last int64) ws.Buckets {
	b := asked
	if b.Last == 0 {
		b.Last = last
	}
	if (b.Span == 0 || b.Span == -1) && b.Count > 0 && b.Last >= first {
		length, parts := b.Last-first+1, b.Count
		if b.Span == -1 {
			length, parts = b.Last-first, max(b.Count-1, 1)
		}
		if b.Span = length / parts; b.Span == 0 || length%b.Span != 0 {
			b.Span++
		}
	}
	if b.Span <= 0 {
		return b
	}
	if b.Count == 0 && b.Last >= first {
		b.Count = int64(min(uint64(b.Last-first)/uint64(b.Span), math.MaxInt64-2)) + 1
	}
	if beyond := b.Last % b.Span; asked.Last == 0 && asked.Count == 0 && beyond != 0 {
		if b.Last += b.Span - beyond; b.Last-b.Count*b.Span >= first {
			b.Count++
		}
	}
	return b
}

// refusalOf returns why completed buckets cannot be made, or nil.
func refusalOf(b ws.Buckets, limit int64) *ws.Error {
	if b.Span <= 0 {
		return &ws.Error{Message: "expects a span above 0, or a count and points to work one out from"}
	}
	return refusalOfCount(b.Count, limit)
}

func refusalOfCount(count, limit int64) *ws.Error {
	if count < 0 || count > limit {
		return &ws.Error{Message: fmt.Sprintf("would make %d buckets, and the limit is %d", count, limit)}
	}
	return nil
}

func checkCount(s *ws.Stack, count int64) {
	if err := refusalOfCount(count, s.Limits.Buckets); err != nil {
		s.Must(err)
	}
}

// after returns the first of some sorted ticks that is later than t.
func after(ticks []int64, t int64) int {
	return sort.Search(len(ticks), func(i int) bool { return ticks[i] > t })
}

// bucketWalk visits the buckets that have points, from the newest. Distances are unsigned, so that no ticks are too far apart.
type bucketWalk struct {
	ws.Buckets
	ticks []int64
	// The bucket ends at end, is number index, and holds points from to to-1.
	end      int64
	index    uint64
	from, to int
}

// walkOver returns a walk over sorted ticks, none of which is after the last bucket.
func walkOver(b ws.Buckets, ticks []int64) bucketWalk {
	return bucketWalk{Buckets: b, ticks: ticks, end: b.Last, from: len(ticks), to: len(ticks)}
}

func (b *bucketWalk) next() bool {
	ticks, span := b.ticks[:b.from], uint64(b.Span)
	if len(ticks) == 0 {
		return false
	}
	if behind := uint64(b.end - ticks[len(ticks)-1]); behind >= span {
		skipped := uint64(1)
		if behind-span >= span {
			skipped = behind / span
		}
		b.index, b.end = b.index+skipped, b.end-int64(skipped*span)
	}
	b.from, b.to = firstOfBucket(b.Buckets, ticks, b.end, b.to-b.from), len(ticks)
	return b.index < uint64(b.Count)
}

// firstOfBucket returns the first of some sorted ticks that is not before the bucket with that end. usual is as for kernel.Cut.
func firstOfBucket(b ws.Buckets, ticks []int64, end int64, usual int) int {
	start := end - (b.Span - 1)
	if start > end { // the bucket reaches past the earliest time
		return 0
	}
	return kernel.Cut(ticks, start, usual)
}

// appendQuickly adds the result for each bucket to a series without places. The ticks are those of g, from an offset.
func (b *bucketWalk) appendQuickly(out *ws.Series, a *aggregator, g *ws.Series, offset int) {
	ticks, results := out.Ticks, out.Bits
	for b.next() {
		var result uint64
		out.Kind, result = a.runQuickly(g, offset+b.from, offset+b.to)
		ticks, results = append(ticks, b.end), append(results, result)
	}
	out.Ticks, out.Bits = ticks, results
}

// appendEach adds the result for each bucket. The window is on the series that has the ticks.
func (b *bucketWalk) appendEach(out *ws.Series, a *aggregator, w *agg.Window) {
	for b.next() {
		w.Tick, w.From, w.To = b.end, b.from, b.to
		takeBucket(out, a, w)
	}
}

func bucketize(s *ws.Stack, g *ws.Series, a *aggregator, asked ws.Buckets) *ws.Series {
	b := planBuckets(s, g, asked, true)
	n := after(g.Ticks, b.Last)
	walk := walkOver(b, g.Ticks[:n])
	s.Alloc(1, seriesBytes)
	out := &ws.Series{Metadata: g.Metadata, Buckets: b}
	most := int(min(int64(n), b.Count))
	defer trim(out)
	if !a.isQuickFor(g) {
		reserve(s, out, most)
		walk.appendEach(out, a, &agg.Window{Series: *g, Stack: s})
		return out
	}
	s.Alloc(most, 16)
	out.Ticks, out.Bits = make([]int64, 0, most), make([]uint64, 0, most)
	walk.appendQuickly(out, a, g, 0)
	return out
}

func takeBucket(out *ws.Series, a *aggregator, w *agg.Window) {
	w.Stack.Tick()
	stamp(w, out, new(a.run(w)))
}
