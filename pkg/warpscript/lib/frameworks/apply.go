package frameworks

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func applyFunctions() []ws.Function {
	const applying, filtering = "[ series:LIST… labels:LIST|NULL op:AGGREGATOR check:MACRO ] → ", "[ series:LIST… labels:LIST|NULL filter:FILTER ] → "
	tens := " [ " + seriesOf("10 10") + " ] [ 'room' ] op.mul ] "
	return []ws.Function{
		{
			Name: "APPLY", Signature: applying + "LIST",
			Help: "Groups the series of several lists as REDUCE does, and makes one series of each group with an operator. A list of one series joins every group. " +
				"check, which is optional, gets the group's lists and its labels, and leaves true to go on.",
			Example: "[ " + rooms + tens + "APPLY VALUES", Gives: "[[[30,70],[40,10]]]", Run: func(s *ws.Stack) { runApply(s, false) },
		},
		{
			Name: "PAPPLY", Signature: applying + "MAP", Help: "Is APPLY, and gives a map from the labels of each group to its results.",
			Example: "[ " + rooms + tens + "PAPPLY { 'room' 'b' } GET VALUES", Gives: "[[[30,70]]]", Run: func(s *ws.Stack) { runApply(s, true) },
		},
		{
			Name: "FILTER", Signature: filtering + "LIST", Help: "Groups the series of some lists as APPLY does, and gives those of each group that a filter keeps.",
			Example: "[ " + rooms + " [] 5 filter.last.gt ] FILTER 0 GET NAME", Gives: `["h"]`, Run: func(s *ws.Stack) { runFilter(s, false) },
		},
		{
			Name: "PFILTER", Signature: filtering + "MAP", Help: "Is FILTER, and gives a map from the labels of each group to its results.",
			Example: "[ " + rooms + " [ 'room' ] 5 filter.last.gt ] PFILTER { 'room' 'a' } GET", Gives: "[[]]", Run: func(s *ws.Stack) { runFilter(s, true) },
		},
	}
}

// pushOperands is pushGroups for several lists. f gets the part of each list that is in a group.
func pushOperands(s *ws.Stack, lists [][]*ws.Series, by grouping, keyed bool, f func(g *group, parts [][]*ws.Series) []any) {
	var all []*ws.Series
	homes := map[*ws.Series][]int{}
	for i, list := range lists {
		for _, g := range list {
			if s.Alloc(1, 64); len(list) > 1 {
				if homes[g] == nil {
					all = append(all, g)
				}
				if n := len(homes[g]); n == 0 || homes[g][n-1] != i {
					homes[g] = append(homes[g], i)
				}
			}
		}
	}
	if all == nil {
		all = lists[0]
	}
	pushGroups(s, by.split(s, all), keyed, func(g *group) []any {
		parts := make([][]*ws.Series, len(lists))
		for i, list := range lists {
			if len(list) == 1 {
				parts[i] = list
			}
		}
		for _, member := range g.members {
			for _, i := range homes[member] {
				parts[i] = append(parts[i], member)
			}
		}
		return f(g, parts)
	})
}

func listOfLists(parts [][]*ws.Series) *ws.List {
	lists := ws.NewList()
	for _, part := range parts {
		lists.Items = append(lists.Items, ws.ListOf(part))
	}
	return lists
}

func runApply(s *ws.Stack, keyed bool) {
	params := parameters(s, 3, "lists of series, labels and an operator")
	at := slices.IndexFunc(params, func(v any) bool { return ws.TypeOf(v) == "AGGREGATOR" || ws.TypeOf(v) == "FUNCTION" })
	if at < 2 {
		s.Failf("expects a list of lists of series, labels and an operator")
	}
	op := aggregatorOf(s, params[at], operator)
	var check *ws.Macro
	if at+1 < len(params) {
		check, _ = params[at+1].(*ws.Macro)
	}
	pushOperands(s, listsOf(s, params[:at-1]), groupingOf(s, params[at-1]), keyed, func(g *group, parts [][]*ws.Series) []any {
		if check != nil {
			s.Push(listOfLists(parts), ws.MapOfLabels(g.labels))
			s.Call(check)
			if proceed, _ := s.Pop().(bool); !proceed {
				return nil
			}
		}
		return apply(s, g, parts, op)
	})
}

func apply(s *ws.Stack, g *group, parts [][]*ws.Series, op *aggregator) []any {
	row := &agg.Row{Members: sortedAll(s, slices.Concat(parts...))}
	for i, part := range parts {
		for range part {
			row.Operands = append(row.Operands, i)
		}
	}
	// As in Warp 10, the operands before the first that is bucketized have no say in the buckets.
	first := max(0, slices.IndexFunc(row.Members, (*ws.Series).Bucketized))
	out := newOutput(s, &ws.Series{
		Metadata: ws.Metadata{Class: row.Members[len(row.Members)-1].Class, Labels: g.labels}, Buckets: commonBuckets(row.Members[first:]),
	})
	inheritSource(out.main, row.Members)
	w := &agg.Window{Stack: s, Row: row}
	eachRow(w, func() { out.take(op, w) })
	return out.all(true)
}

func runFilter(s *ws.Stack, keyed bool) {
	params := parameters(s, 3, "lists of series, labels and a filter")
	n := len(params) - 2
	f := ws.As[*filter](s, params[n+1], "a filter")
	pushOperands(s, listsOf(s, params[:n]), groupingOf(s, params[n]), keyed, func(g *group, parts [][]*ws.Series) []any {
		return f.run(s, g.labels, parts)
	})
}
