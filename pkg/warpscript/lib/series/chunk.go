package series

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func chunks() []ws.Function {
	return []ws.Function{{
		Name: "CHUNK", Signature: "GTS|GTSENCODER|LIST last:LONG width:LONG overlap:LONG count:LONG label:STRING keepEmpty:BOOLEAN → LIST",
		Help: "Cuts a series into chunks of one width, oldest first, each with its end in a label and with its neighbours' points within the overlap. " +
			"A last of 0 is the last bucket, or else the last tick raised to a multiple of the width. A count of 0 reaches back to the first point.",
		Example: sample + "40 20 0 0 'end' false CHUNK TICKLIST", Gives: "[[[20,10],[40]]]", Run: chunk,
	}}
}

type chunker struct {
	*ws.Stack
	keepEmpty                   bool
	label                       string
	count, overlap, width, last int64
}

func chunk(s *ws.Stack) {
	c := chunker{s, s.Bool("whether to keep empty chunks"), s.Text("a label"), s.Long("a count"), max(0, s.Long("an overlap")), s.Long("a width"), s.Long("an end")}
	if c.width <= 0 || c.overlap > c.width {
		s.Failf("expects a positive width, and an overlap that is no greater")
	}
	ws.Each(s, seriesOrEncoder, func(v any) any {
		if _, taken := metadataOf(s, v).Labels.Get(c.label); taken {
			s.Failf("is given a series that has the label '%s' already", gts.Excerpt(c.label))
		} else if e, ok := v.(*ws.Encoder); ok {
			return c.encoder(e)
		}
		return c.series(v.(*ws.Series))
	})
}

// endOf returns the end of the chunk that holds a tick, on a grid that goes on past the last one.
func (c *chunker) endOf(tick int64) int64 {
	mod := func(a int64) int64 {
		if a %= c.width; a < 0 {
			return a + c.width
		}
		return a
	}
	return tick + mod(mod(c.last)-mod(tick))
}

// members returns the indexes of the ticks in each chunk, by its end.
func (c *chunker) members(ticks []int64) map[int64][]int {
	members := map[int64][]int{}
	add := func(end int64, i int) {
		c.Fit(64*len(members) + 24*i)
		members[end] = append(members[end], i)
	}
	for i, tick := range ticks {
		end := c.endOf(tick)
		if add(end, i); end-tick < c.overlap {
			add(end+c.width, i)
		}
		if c.width-(end-tick) <= c.overlap {
			add(end-c.width, i)
		}
	}
	return members
}

// list makes the chunks that end from oldest to newest, no more than count back from c.last.
func (c *chunker) list(md ws.Metadata, members map[int64][]int, oldest, newest int64, part func(md ws.Metadata, end int64) any) *ws.List {
	back := func(end int64) uint64 { return uint64(c.last-end) / uint64(c.width) }
	var ends []int64
	if c.keepEmpty {
		n := c.count
		if n == 0 && oldest <= c.last {
			n = int64(min(back(oldest), math.MaxInt32)) + 1
		}
		c.Alloc(int(max(0, n)), partBytes(&md))
		for ; n > 0; n-- {
			ends = append(ends, c.last-(n-1)*c.width)
		}
	} else {
		ends = slices.DeleteFunc(slices.Sorted(maps.Keys(members)), func(end int64) bool {
			return end > min(newest, c.last) || c.count < 0 || (c.count == 0 && end < oldest) || (c.count > 0 && back(end) >= uint64(c.count))
		})
		c.Alloc(len(ends), partBytes(&md))
	}
	return listOf(c.Stack, len(ends), func(i int) any {
		c.Tick()
		own := md
		own.Labels = md.Labels.With(gts.Label{Key: c.label, Value: strconv.FormatInt(ends[i], 10)})
		return part(own, ends[i])
	})
}

func (c chunker) encoder(e *ws.Encoder) *ws.List {
	members, oldest, newest := c.members(e.Points.Times), int64(math.MaxInt64), int64(math.MinInt64)
	for end := range members {
		oldest, newest = min(oldest, end), max(newest, end)
	}
	if c.last == 0 && len(members) == 0 {
		return ws.NewList()
	} else if c.last == 0 {
		c.last = newest
	}
	return c.list(e.Metadata, members, oldest, newest, func(md ws.Metadata, end int64) any {
		out := pickEncoded(c.Stack, e, members[end])
		out.Metadata = md
		return out
	})
}

func (c chunker) series(g *ws.Series) *ws.List {
	if g.Bucketized() && g.Buckets.Span > c.width {
		c.Failf("expects a width of at least the bucket span, %d", g.Buckets.Span)
	} else if g.Len() == 0 && (c.count == 0 || (c.last == 0 && !g.Bucketized())) {
		return ws.NewList()
	}
	sortDown(g)
	if c.last == 0 && g.Bucketized() {
		c.last = g.Buckets.Last
	} else if c.last == 0 {
		c.last = c.endOf(g.Ticks[0])
	}
	members, oldest := c.members(g.Ticks), c.last
	if g.Len() > 0 {
		oldest = min(oldest, c.endOf(g.Ticks[g.Len()-1]))
	}
	return c.list(g.Metadata, members, oldest, c.endOf(LastTick(g)), func(md ws.Metadata, end int64) any {
		// What a chunk takes from the newer one comes last, from the oldest.
		order := members[end]
		newer := len(indexes(len(order), func(i int) bool { return g.Ticks[order[i]] > end }))
		slices.Reverse(order[:newer])
		out := g.Empty()
		if len(order) > 0 {
			out = g.Pick(slices.Concat(order[newer:], order[:newer]))
		}
		if out.Metadata = md; g.Bucketized() && end-c.width < g.Buckets.Last && end > FirstTick(g)-g.Buckets.Span {
			if out.Buckets = (ws.Buckets{}); c.width%g.Buckets.Span == 0 {
				out.Buckets = ws.Buckets{Last: end, Span: g.Buckets.Span, Count: c.width / g.Buckets.Span}
			}
		}
		return out
	})
}
