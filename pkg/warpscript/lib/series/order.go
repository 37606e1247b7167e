package series

import (
	"cmp"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func orders() []ws.Function {
	return []ws.Function{
		{Name: "SORT", Signature: "GTS|LIST → GTS|LIST", Help: "Orders the points from the oldest, in place.",
			Example: "[ 2 1 ] [] [] [] [ 5 7 ] MAKEGTS SORT VALUES", Gives: "[[7,5]]", Run: each(func(_ *ws.Stack, g *ws.Series) any { g.Sort(); return g })},
		{Name: "RSORT", Signature: "GTS|LIST → GTS|LIST", Help: "Orders the points from the newest, in place.",
			Example: sample + "RSORT TICKLIST", Gives: "[[40,20,10]]", Run: each(func(_ *ws.Stack, g *ws.Series) any { sortDown(g); return g })},
		{Name: "VALUESORT", Scratch: 2, Signature: "GTS|LIST → GTS|LIST", Help: "Orders the points by value, then by tick, in place.",
			Example: sample + "VALUESORT TICKLIST", Gives: "[[10,40,20]]", Run: each(func(s *ws.Stack, g *ws.Series) any { sortByValue(s, g); return g })},
		{Name: "RVALUESORT", Scratch: 2, Signature: "GTS|LIST → GTS|LIST", Help: "Is VALUESORT from the greatest.",
			Example: sample + "RVALUESORT VALUES", Gives: "[[7,6,5]]", Run: each(func(s *ws.Stack, g *ws.Series) any { sortByValue(s, g); g.Reverse(); return g })},
		{Name: "METASORT", Signature: "series:LIST fields:LIST [attributes:BOOLEAN] → LIST",
			Help: "Sorts a list of series, in place, by the values of some labels, among which NULL is the class; with true, attributes count as labels. " +
				"Without fields it goes by class, labels and attributes.",
			Example: "[ NEWGTS 'b' RENAME NEWGTS 'a' RENAME ] [] METASORT 0 GET NAME", Gives: `["a"]`, Run: metaSort},
		{Name: "LASTSORT", Signature: "series:LIST → LIST", Help: "Sorts a list of series, in place, by their newest values. Empty ones come last.",
			Example: "[ " + sample + "NEWGTS [ 1 2 ] ADDVALUE ] LASTSORT VALUES", Gives: "[[[2],[6,7,5]]]", Run: lastSort},
	}
}

func descending(ticks []int64) bool {
	return slices.IsSortedFunc(ticks, func(a, b int64) int { return cmp.Compare(b, a) })
}

func sortDown(g *ws.Series) {
	if !descending(g.Ticks) {
		g.Sort()
		g.Reverse()
	}
}

func sortByValue(s *ws.Stack, g *ws.Series) {
	g.SortBy(func(i, j int) int {
		s.Tick()
		return cmp.Or(compareScalars(g.Value(i), g.Value(j)), cmp.Compare(g.Ticks[i], g.Ticks[j]))
	})
}

// sortList sorts the list of series on top of the stack.
func sortList(s *ws.Stack, prepare func(*ws.Series), compare func(a, b *ws.Series) int) {
	list := s.List("a list of series")
	s.Mutable(list)
	for _, item := range list.Items {
		s.Tick()
		if g := ws.As[*ws.Series](s, item, "a list of series"); len(list.Items) > 1 {
			prepare(g)
		}
	}
	slices.SortStableFunc(list.Items, func(a, b any) int { s.Tick(); return compare(a.(*ws.Series), b.(*ws.Series)) })
	s.Push(list)
}

func compareNames(a, b *ws.Series) int {
	pair := func(a, b gts.Label) int {
		return cmp.Or(ws.CompareText(a.Key, b.Key), ws.CompareText(a.Value, b.Value))
	}
	return cmp.Or(ws.CompareText(a.Class, b.Class), slices.CompareFunc(a.Labels, b.Labels, pair), slices.CompareFunc(a.Attributes, b.Attributes, pair))
}

func metaSort(s *ws.Stack) {
	attributes, fields := ws.Optional(s, false), slices.Clone(s.List("fields").Items)
	for _, f := range fields {
		if f != nil {
			ws.As[string](s, f, "fields that are strings or NULL")
		}
	}
	get := func(g *ws.Series, field any) (string, bool) {
		key, ok := field.(string)
		if !ok {
			return g.Class, true
		} else if value, ok := g.Labels.Get(key); ok || !attributes {
			return value, ok
		}
		return g.Attributes.Get(key)
	}
	sortList(s, func(*ws.Series) {}, func(a, b *ws.Series) int {
		if len(fields) == 0 {
			return compareNames(a, b)
		}
		for _, f := range fields {
			x, hasX := get(a, f)
			y, hasY := get(b, f)
			if order := cmp.Or(compareScalars(ws.BoolScalar(hasX), ws.BoolScalar(hasY)), ws.CompareText(x, y)); order != 0 {
				return order
			}
		}
		return 0
	})
}

func lastSort(s *ws.Stack) {
	sortList(s, sortDown, func(a, b *ws.Series) int {
		if a.Len() == 0 || b.Len() == 0 {
			return cmp.Or(min(b.Len(), 1)-min(a.Len(), 1), compareNames(a, b))
		}
		x, y := a.Value(0), b.Value(0)
		if !x.Kind.Mixes(y.Kind) {
			x, y = ws.TextScalar(s.ToText(x.Any())), ws.TextScalar(s.ToText(y.Any()))
		}
		return cmp.Or(compareScalars(x, y), cmp.Compare(b.Ticks[0], a.Ticks[0]), compareNames(a, b))
	})
}
