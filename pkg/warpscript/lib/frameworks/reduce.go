package frameworks

import (
	"slices"

	"github.com/weftdb/weft/internal/base/kernel"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// rooms is a script that makes a list of two series with labels.
const rooms = "[ [ 1 2 ] [] [] [] [ 4 1 ] MAKEGTS 't' RENAME { 'room' 'a' } RELABEL [ 1 2 ] [] [] [] [ 3 7 ] MAKEGTS 'h' RENAME { 'room' 'b' } RELABEL ]"

func reduceFunctions() []ws.Function {
	const parameters = "[ series:LIST… labels:LIST|NULL reducer:AGGREGATOR override:BOOLEAN ] → "
	return []ws.Function{
		{
			Name: "REDUCE", Signature: parameters + "LIST",
			Help: "Groups series by some labels ([] for one group, NULL for all the labels), and makes one series of each group, tick by tick. " +
				"It keeps the name, labels and attributes that the group shares. override, which is optional, keeps the ticks that the reducer gives.",
			Example: "[ " + rooms + " [] reducer.sum ] REDUCE 0 GET VALUES", Gives: "[[7,8]]", Run: func(s *ws.Stack) { runReduce(s, false) },
		},
		{
			Name: "PREDUCE", Signature: parameters + "MAP", Help: "Is REDUCE, and gives a map from the labels of each group to its results.",
			Example: "[ " + rooms + " [ 'room' ] reducer.sum ] PREDUCE { 'room' 'b' } GET 0 GET VALUES", Gives: "[[3,7]]", Run: func(s *ws.Stack) { runReduce(s, true) },
		},
	}
}

func runReduce(s *ws.Stack, keyed bool) {
	params := parameters(s, 3, "lists of series, labels and a reducer")
	override, given := params[len(params)-1].(bool)
	if given {
		params = params[:len(params)-1]
	}
	n := len(params) - 2
	all, by, a := slices.Concat(listsOf(s, params[:n])...), groupingOf(s, params[n]), aggregatorOf(s, params[n+1], reducer)
	pushGroups(s, by.split(s, all), keyed, func(g *group) []any { return reduce(s, g, a, override) })
}

func reduce(s *ws.Stack, g *group, a *aggregator, override bool) []any {
	first, members := g.members[0], sortedMembers(s, g, a)
	blank := &ws.Series{Metadata: ws.Metadata{Class: first.Class, Labels: g.labels}, Buckets: commonBuckets(members)}
	out := newOutput(s, blank)
	out.main.Attributes = first.Attributes
	for _, m := range members {
		if out.main.Attributes = shared(out.main.Attributes, m.Attributes); m.Class != first.Class {
			out.main.Class = ""
		}
	}
	inheritSource(out.main, members)
	if a.widens {
		widen(s, members)
	}
	if a.plain != nil && !override && aligned(s, members) {
		reduceAligned(s, out.main, members, a.plain)
		return out.all(true)
	}
	w := &agg.Window{Series: *blank, Stack: s, Override: override, Row: &agg.Row{Members: members}}
	eachRow(w, func() { out.take(a, w) })
	return out.all(out.single)
}

// inheritSource gives a result the source of one of its members: that which it would overwrite, if there is one.
func inheritSource(result *ws.Series, members []*ws.Series) {
	for _, g := range members {
		if !result.ReplacesSource() {
			result.Source = g.Source
		}
	}
}

// sortedMembers is sortedAll for a group, whose list it takes over. An aggregator with a plain form runs no macro, and needs no views.
func sortedMembers(s *ws.Stack, g *group, a *aggregator) []*ws.Series {
	if a.plain == nil {
		return sortedAll(s, g.members)
	}
	for i, member := range g.members {
		s.Tick()
		member.Sort()
		g.members[i] = member.WithoutStale()
	}
	return g.members
}

func sortedAll(s *ws.Stack, all []*ws.Series) []*ws.Series {
	s.Fit(len(all) * seriesBytes)
	views := make([]*ws.Series, len(all))
	for i, g := range all {
		views[i] = sorted(s, g)
	}
	return views
}

// widen replaces the series of longs in a list by series of doubles, if others have doubles.
func widen(s *ws.Stack, all []*ws.Series) {
	if !slices.ContainsFunc(all, func(g *ws.Series) bool { return g.Kind == ws.Double && g.Len() > 0 }) {
		return
	}
	for i, g := range all {
		if g.Kind == ws.Long {
			s.Alloc(1, seriesBytes+8*g.Len())
			view := g.View(0, g.Len())
			view.Kind, view.Bits = ws.Double, make([]uint64, g.Len())
			kernel.AppendAsDoubles(kernel.Doubles(view.Bits)[:0], kernel.Longs(g.Bits))
			all[i] = view
		}
	}
}

// aligned reports whether some series are bare, of one kind, and have the same ticks, of which there are some.
func aligned(s *ws.Stack, all []*ws.Series) bool {
	return all[0].Len() > 0 && !slices.ContainsFunc(all, func(g *ws.Series) bool {
		s.Tick()
		return !bare(g) || g.Kind != all[0].Kind || !slices.Equal(g.Ticks, all[0].Ticks)
	})
}

// reduceAligned turns a few rows at a time, so that each series is read a cache line at a time.
func reduceAligned(s *ws.Stack, out *ws.Series, all []*ws.Series, plain agg.Plain) {
	const batch = 16
	n, width := all[0].Len(), len(all)
	s.Alloc(n, 16)
	s.Fit(8 * min(batch, n) * width)
	out.Ticks, out.Bits = slices.Clone(all[0].Ticks), make([]uint64, n)
	turned := make([]uint64, min(batch, n)*width)
	for from := 0; from < n; from += batch {
		s.Tick()
		to := min(from+batch, n)
		for k, g := range all {
			for i, v := range g.Bits[from:to] {
				turned[i*width+k] = v
			}
		}
		for i := range to - from {
			out.Kind, out.Bits[from+i] = plain(all[0].Kind, turned[i*width:][:width])
		}
	}
}
