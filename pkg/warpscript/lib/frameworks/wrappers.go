package frameworks

import (
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func wrapperFunctions() []ws.Function {
	const count = " <% 7 GET SIZE 1 ->LIST %> "
	wrapper := func(name, help, example, gives string) ws.Function {
		return pushing(ws.Function{Name: name, Signature: "macro:MACRO → AGGREGATOR", Help: help, Example: example + " 0 GET VALUES", Gives: gives},
			func(s *ws.Stack) *aggregator {
				return &aggregator{roles: mapper | bucketizer | reducer, run: onLists(s.Macro("a macro")), scripted: true}
			})
	}
	strict := ws.Function{
		Name: "STRICTMAPPER", Signature: "mapper:AGGREGATOR|MACRO least:LONG most:LONG → AGGREGATOR|MACRO",
		Help:    "Makes a mapper skip the windows that have too few or too many points. A negative bound is on the time that the points cover, and 0 is none.",
		Example: "[ " + seriesOf("4 1 7") + " mapper.sum 2 2 STRICTMAPPER 1 0 0 ] MAP 0 GET VALUES", Gives: "[[5,8]]",
	}
	ofAggregator := pushing(strict, strictMapper).Run
	strict.Run = func(s *ws.Stack) {
		if _, bare := s.Peek(2).(*ws.Macro); bare {
			s.Push(strictMacro(s))
		} else {
			ofAggregator(s)
		}
	}
	return []ws.Function{
		wrapper("MACROMAPPER", "Makes a mapper of a macro, which gets [ tick names labels ticks lats lons elevs values ]. It leaves tick, latitude, longitude, elevation and value, "+
			"or a list: [ v ], [ t v ], [ t elev v ], [ t lat lon v ] or all five. A NULL value gives no point, and a map from names to lists makes several series.",
			"[ "+seriesOf("4 1 7")+count+"MACROMAPPER 1 0 0 ] MAP", "[[1,2,2]]"),
		wrapper("MACROBUCKETIZER", "Makes a bucketizer of a macro, as MACROMAPPER does. It is not run on empty buckets.",
			"[ "+seriesOf("4 1 7")+count+"MACROBUCKETIZER 3 2 0 ] BUCKETIZE", "[[2,1]]"),
		wrapper("MACROREDUCER", "Makes a reducer of a macro, as MACROMAPPER does. The lists have an item for each series, with a NULL value for a gap, and the group's labels follow the others.",
			"[ "+rooms+" [] <% 7 GET 1 GET 1 ->LIST %> MACROREDUCER ] REDUCE", "[[3,7]]"),
		pushing(ws.Function{
			Name: "MACROFILTER", Signature: "macro:MACRO → FILTER", Help: "Makes a filter of a macro, which gets a group's labels and its lists of series, and leaves a list of series.",
			Example: "[ " + rooms + " [] <% SWAP DROP 0 GET REVERSE %> MACROFILTER ] FILTER 0 GET NAME", Gives: `["h"]`,
		}, macroFilter),
		strict,
		pushing(ws.Function{
			Name: "STRICTREDUCER", Signature: "reducer:AGGREGATOR → AGGREGATOR", Help: "Makes a reducer skip the ticks at which some series has no value.",
			Example: "[ [ " + seriesOf("4 1") + " " + seriesOf("7") + " ] [] reducer.sum STRICTREDUCER ] REDUCE 0 GET VALUES", Gives: "[[11]]",
		}, func(s *ws.Stack) *aggregator {
			a := *aggregatorOf(s, s.Pop(), reducer)
			a.recipe, a.roles, a.run, a.wrapped = recipe{}, reducer, agg.Complete(a.run), a.wrapped+1
			s.Nest(a.wrapped)
			return &a
		}),
	}
}

func macroFilter(s *ws.Stack) *filter {
	macro := s.Macro("a macro")
	return &filter{run: func(s *ws.Stack, labels gts.Labels, parts [][]*ws.Series) []any {
		s.Push(ws.MapOfLabels(labels), listOfLists(parts))
		s.Call(macro)
		kept := s.List("a list of series from its macro")
		given := map[any]bool{}
		for _, g := range slices.Concat(parts...) {
			given[g] = true
		}
		for _, item := range kept.Items {
			if g, ok := item.(*ws.Series); !ok || !given[g] {
				s.Keep(item)
			}
		}
		return slices.Clone(kept.Items)
	}}
}

// bounds is the least and the most that a window may hold: points, or if negative time.
type bounds struct{ least, most int64 }

func popBounds(s *ws.Stack) bounds {
	most, least := max(s.Truncated("a bound"), -math.MaxInt64), max(s.Truncated("a bound"), -math.MaxInt64)
	if (least > 0 && most >= 0 && least > most) || (least < 0 && most <= 0 && least < most) {
		s.Failf("expects the lesser bound first, and got %d and %d", least, most)
	}
	return bounds{least, most}
}

func (b bounds) admit(points int, first, last int64) bool {
	measure := func(bound int64) (have, want uint64) {
		if bound >= 0 || points == 0 {
			return uint64(points), uint64(max(bound, -bound))
		}
		return min(uint64(last-first), math.MaxInt64) + 1, uint64(-bound)
	}
	have, least := measure(b.least)
	enough := have >= least
	have, most := measure(b.most)
	return enough && (most == 0 || have <= most)
}

func strictMapper(s *ws.Stack) *aggregator {
	b := popBounds(s)
	inner := aggregatorOf(s, s.Pop(), mapper)
	s.Nest(inner.wrapped + 1)
	return &aggregator{roles: mapper, scripted: inner.scripted, wrapped: inner.wrapped + 1, run: func(w *agg.Window) ws.Point {
		var first, last int64
		if w.Size() > 0 {
			first, last = w.Ticks[w.From], w.Ticks[w.To-1]
		}
		if !b.admit(w.Size(), first, last) {
			return ws.Point{}
		}
		return inner.run(w)
	}}
}

// strictMacro returns a macro whose statements are named so that, written as a script, it does the same.
func strictMacro(s *ws.Stack) *ws.Macro {
	b := popBounds(s)
	guard := &ws.Function{Name: "STRICTMAPPER", Run: func(s *ws.Stack) {
		s.Drop(2)
		macro, g := s.Macro("a macro"), s.Series("a window")
		if first, last := extent(g, false); b.admit(g.Len(), first, last) {
			s.Push(g)
			s.Call(macro)
		} else {
			s.Push(ws.NewList(nil))
		}
	}}
	done := &ws.Function{Name: "EVAL", Run: func(*ws.Stack) {}}
	return &ws.Macro{Statements: []ws.Statement{{Value: s.PopSlot()}, {Value: ws.SlotOf(b.least)}, {Value: ws.SlotOf(b.most)}, {Function: guard}, {Function: done}}}
}
