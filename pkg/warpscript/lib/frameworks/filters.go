package frameworks

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
	"github.com/weftdb/weft/pkg/warpscript/lib/internal/selector"
)

// filter makes some series of the parts that FILTER's lists have in a group.
type filter struct {
	recipe
	run func(s *ws.Stack, labels gts.Labels, parts [][]*ws.Series) []any
}

// TypeName implements Object.
func (*filter) TypeName() string { return "FILTER" }

// test says whether to keep a series.
type test func(s *ws.Stack, g *ws.Series) bool

// keeping declares a filter that keeps the series that pass a test. The example shows the names of those that it keeps.
func keeping(name, parameters, help, series, args, gives string, build func(s *ws.Stack) test) ws.Function {
	return pushing(ws.Function{
		Name: "filter." + name, Signature: parameters + " → FILTER", Help: help, Gives: "[[" + gives + "]]",
		Example: words("[", series, "[]", args, "filter."+name, "] FILTER <% DROP NAME %> LMAP"),
	}, func(s *ws.Stack) *filter {
		before := s.Allocated()
		passes := build(s)
		return &filter{recipe{bytes: s.Allocated() - before}, func(s *ws.Stack, _ gts.Labels, parts [][]*ws.Series) (kept []any) {
			for _, g := range slices.Concat(parts...) {
				if s.Tick(); passes(s, g) {
					kept = append(kept, g)
				}
			}
			return kept
		}}
	})
}

func filters() []ws.Function {
	const tagged = "[ NEWGTS 'a' RENAME { 'k' 'x' } RELABEL NEWGTS 'b' RENAME { 'k' 'x' } SETATTRIBUTES ]"
	const conditions = " match a map of conditions: =text or text for just that, ~pattern for a regular expression, and '' for none."
	byPairs := func(name, what, gives string, from selector.Source) ws.Function {
		return keeping(name, "conditions:MAP", "Keeps the series whose "+what+conditions, tagged, "{ 'k' '~[xy]' }", gives, func(s *ws.Stack) test {
			return selecting(selector.OfKeys(s, s.AsLabels(s.Pop(), "conditions"), from))
		})
	}
	all := []ws.Function{
		keeping("byclass", "condition:STRING", "Keeps the series whose class is =text or text, or matches ~pattern.", tagged, "'~[b-z]'", `"b"`,
			func(s *ws.Stack) test { return selecting(selector.OfClass(s, s.Text("a condition"))) }),
		byPairs("bylabels", "labels", `"a"`, selector.Labels), byPairs("byattr", "attributes", `"b"`, selector.Attributes),
		byPairs("bylabelsattr", "labels, or else attributes,", `"a","b"`, selector.LabelsOrAttributes),
		keeping("byselector", "selector:STRING", "Keeps the series that match class{labels or attributes}, or class{labels}{attributes}.", tagged, "'~.*{}{k=x}'", `"b"`,
			func(s *ws.Stack) test { return selecting(selector.Parse(s, s.Text("a selector"), cutAtFirstSign)) }),
		keeping("bymetadata", "models:LIST", "Keeps the series that have the class, the labels and the attributes of one of a list.", tagged,
			"[ NEWGTS 'a' RENAME { 'k' 'x' } RELABEL ]", `"a"`, byMetadata),
		keeping("bysize", "least:LONG most:LONG", "Keeps the series whose number of points is within bounds.", rooms, "2 5", `"t","h"`, func(s *ws.Stack) test {
			most, least := s.Long("the most points"), s.Long("the fewest points")
			return func(_ *ws.Stack, g *ws.Series) bool { return int64(g.Len()) >= least && int64(g.Len()) <= most }
		}),
		latencyFilter(),
	}
	levels := "[ " + seriesOf("1") + " 'a' RENAME " + seriesOf("4") + " 'b' RENAME " + seriesOf("7") + " 'c' RENAME ]"
	for _, c := range comparisons() {
		for _, scope := range [][2]string{{"last", "whose last value, or last bucket, is"}, {"any", "that have a value that is"}, {"all", "whose every value is"}} {
			all = append(all, keeping(scope[0]+"."+c.name, "threshold:NUMBER|STRING|BOOLEAN", "Keeps the series "+scope[1]+" "+c.words+" a threshold.",
				levels, "4", c.chosen([3]string{`"a"`, `"b"`, `"c"`}), func(s *ws.Stack) test { return valuesTest(scope[0], c.relation, c.popThreshold(s)) }))
		}
	}
	return all
}

func valuesTest(scope string, r agg.Relation, threshold ws.Scalar) test {
	return func(s *ws.Stack, g *ws.Series) bool {
		g = g.WithoutStale()
		passes := func(i int) bool {
			s.Tick()
			passes, ok := r.Passes(g.Value(i), threshold)
			if ok {
				return passes
			}
			if threshold.IsNumber() {
				s.Expect("a series of numbers", g.Value(i).Any())
			}
			return r != agg.Equal // the threshold is a boolean, and the value is not
		}
		if scope == "last" {
			_, last := extent(g, false)
			i := slices.Index(g.Ticks, last)
			return i >= 0 && passes(i)
		}
		every := scope == "all"
		for i := range g.Len() {
			if passes(i) != every {
				return !every
			}
		}
		return every
	}
}

func byMetadata(s *ws.Stack) test {
	keyOf := func(g *ws.Series) string {
		key := appendKey(nil, gts.Label{Key: g.Class})
		for _, l := range g.Labels {
			key = appendKey(append(key, 'l'), l)
		}
		for _, l := range g.Attributes {
			key = appendKey(append(key, 'a'), l)
		}
		return string(key)
	}
	models := map[string]bool{}
	for _, g := range s.AsSeries(s.List("series")) {
		key := keyOf(g)
		s.Alloc(1, 48+len(key))
		models[key] = true
	}
	return func(_ *ws.Stack, g *ws.Series) bool { return models[keyOf(g)] }
}
