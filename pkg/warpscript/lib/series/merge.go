package series

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func merges() []ws.Function {
	const two = "[ " + sample + "[ 20 30 ] [] [] [] [ 1 2 ] MAKEGTS ] "
	return []ws.Function{
		{Name: "MERGE", Signature: "LIST → GTS|GTSENCODER | LIST reversed:BOOLEAN → GTSENCODER",
			Help: "Joins series, or encoders, end to end under the first one's name. With a boolean it takes both kinds, which must be sorted, " +
				"from the newest if it is true, and gives an encoder in that order.",
			Example: two + "MERGE VALUES", Gives: "[[5,7,6,1,2]]", Run: merge},
		{Name: "FUSE", Signature: "LIST → GTS", Help: "Joins series of one type, as CHUNK makes them. It keeps the class, the labels and the buckets as far as they agree.",
			Example: sample + "40 20 0 0 'end' false CHUNK FUSE SORT", Gives: `[{"c":"","l":{},"a":{},"v":[[10,5],[20,7],[40,6]]}]`, Run: fuse},
		{Name: "COMMONTICKS", Scratch: 2, Signature: "LIST → LIST", Help: "Gives copies of the series with only the ticks that all of them have.",
			Example: two + "COMMONTICKS VALUES", Gives: "[[[7],[1]]]", Run: commonTicks},
	}
}

func seriesList(s *ws.Stack) []*ws.Series { return s.AsSeries(s.List("a list of series")) }

func concatenate(s *ws.Stack, all []*ws.Series) *ws.Series {
	n := 0
	for _, g := range all {
		n += g.Len()
	}
	s.Alloc(n, ws.PointBytes)
	out := &ws.Series{Ticks: make([]int64, 0, n)}
	for _, g := range all {
		s.Tick()
		for i := range g.Len() {
			out.Append(g.At(i))
		}
	}
	return out
}

func merge(s *ws.Stack) {
	ordered := ws.Is[bool](s)
	reversed := ws.Optional(s, false)
	var (
		all      []*ws.Series
		encoders []*ws.Encoder
	)
	for _, item := range s.List("a list of series").Items {
		items := []any{item}
		list, nested := item.(*ws.List)
		if nested {
			items = list.Items
		}
		s.Alloc(len(items), 8)
		for _, v := range items {
			if e, ok := v.(*ws.Encoder); ok {
				encoders = append(encoders, e)
			} else if _, ok := v.(*ws.Series); ok || nested {
				all = append(all, ws.As[*ws.Series](s, v, seriesOrEncoder))
			}
		}
	}
	switch {
	case ordered:
		for _, g := range all {
			encoders = append(encoders, g.Encoder())
			s.Keep(encoders[len(encoders)-1])
		}
		s.Push(mergeSorted(s, encoders, reversed))
	case len(encoders) == 0:
		out := concatenate(s, all)
		if len(all) > 0 {
			out.Metadata = all[0].Metadata
		}
		s.Push(out)
	case len(all) == 0:
		s.Push(concatenateEncoded(s, encoders))
	default:
		s.Failf("expects series or encoders, and got both")
	}
}

func concatenateEncoded(s *ws.Stack, encoders []*ws.Encoder) *ws.Encoder {
	out := &ws.Encoder{}
	for i, e := range encoders {
		if s.Alloc(1, ws.PointBytes*e.Points.Len()+len(e.Points.Blob)); i == 0 {
			out.Metadata = e.Metadata
		}
		out.Points.AppendAll(&e.Points, e.Points.Len())
	}
	return out
}

func mergeSorted(s *ws.Stack, encoders []*ws.Encoder, reversed bool) *ws.Encoder {
	compare := cmp.Compare[int64]
	if reversed {
		compare = func(a, b int64) int { return cmp.Compare(b, a) }
	}
	joined := concatenateEncoded(s, encoders)
	if slices.ContainsFunc(encoders, func(e *ws.Encoder) bool { return !slices.IsSortedFunc(e.Points.Times, compare) }) {
		s.Failf("is given points that are not sorted in the order asked for")
	}
	order := indexes(joined.Points.Len(), func(int) bool { return true })
	slices.SortFunc(order, func(i, j int) int {
		s.Tick()
		return cmp.Or(compare(joined.Points.Times[i], joined.Points.Times[j]), i-j)
	})
	return pickEncoded(s, joined, order)
}

func fuse(s *ws.Stack) {
	all := seriesList(s)
	out := concatenate(s, all)
	if len(all) > 0 {
		out.Class, out.Labels, out.Buckets = all[0].Class, slices.Clone(all[0].Labels), all[0].Buckets
		out.Source = all[0].Source
	}
	for _, g := range all {
		s.Tick()
		if g.Len() > 0 && g.Kind != out.Kind {
			s.Failf("expects series of one type; MERGE joins longs and doubles")
		}
		if g.Class != out.Class {
			out.Class = ""
		}
		out.Labels = slices.DeleteFunc(out.Labels, func(l gts.Label) bool { value, ok := g.Labels.Get(l.Key); return ok && value != l.Value })
		if span := out.Buckets.Span; span == 0 || !g.Bucketized() || g.Buckets.Span != span || (g.Buckets.Last-out.Buckets.Last)%span != 0 {
			out.Buckets = ws.Buckets{}
		} else {
			first, last := min(BucketEnd(out.Buckets, 0), FirstTick(g)), max(out.Buckets.Last, g.Buckets.Last)
			out.Buckets = ws.Buckets{Last: last, Span: span, Count: 1 + (last-first)/span}
		}
	}
	s.Push(out)
}

// among returns a test of whether a tick is one of some sorted ones.
func among(ticks []int64) func(int64) bool {
	return func(tick int64) bool { _, found := slices.BinarySearch(ticks, tick); return found }
}

func commonTicks(s *ws.Stack) {
	all := seriesList(s)
	if len(all) == 0 {
		s.Failf("expects at least one series")
	} else if len(all) == 1 {
		s.Push(ws.NewList(all[0].Clone()))
		return
	}
	common := slices.Sorted(slices.Values(all[0].Ticks))
	for _, g := range all {
		s.Tick()
		g.Sort()
		has := among(g.Ticks)
		common = slices.DeleteFunc(common, func(tick int64) bool { return !has(tick) })
	}
	shared := among(common)
	s.Push(ws.ListOf(all))
	s.EachSeries(func(g *ws.Series) any { return Where(g, func(i int) bool { return shared(g.Ticks[i]) }) })
}
