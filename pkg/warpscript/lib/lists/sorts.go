package lists

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func sorts() []ws.Function {
	const byMacro = "LIST MACRO → LIST | MAP MACRO → MAP"
	return []ws.Function{
		{Name: "LSORT", Signature: "LIST → LIST", Help: "Sorts a list in place. Its items must be all longs, all doubles, all decimals, all strings or all booleans.",
			Example: "[ 3 1 2 ] LSORT", Gives: "[[1,2,3]]", Run: func(s *ws.Stack) {
				list := s.List("a list")
				s.Mutable(list)
				slices.SortFunc(list.Items, func(a, b any) int { return compare(s, a, b) })
				s.Push(list)
			}},
		{Name: "MSORT", Signature: "MAP → MAP", Help: "Sorts a map by its keys, in place.",
			Example: "{ 'b' 1 'a' 2 } MSORT KEYLIST", Gives: `[["a","b"]]`, Run: func(s *ws.Stack) {
				rows := rowsOf(s, s.Map("a map"))
				rows.sort(func(i, j int) int { return compare(s, rows.at(i)[0], rows.at(j)[0]) })
			}},
		{Name: "SORTBY", Signature: byMacro,
			Help:    "Sorts in place by the long, double or string that a macro gives for each item, or for each key and value. Equal ones keep their order.",
			Example: "[ 'abc' 'd' 'ef' ] <% SIZE %> SORTBY", Gives: `[["d","ef","abc"]]`, Run: sortBy},
		{Name: "SORTWITH", Signature: byMacro,
			Help:    "Sorts in place by a macro that gets two items, or two keys and values, and gives a long: negative if the first comes first, positive if last.",
			Example: "[ 'abc' 'd' ] <% SIZE SWAP SIZE SWAP - %> SORTWITH", Gives: `[["d","abc"]]`, Run: func(s *ws.Stack) {
				macro, rows := s.Macro("a macro"), rowsOf(s, s.Pop())
				rows.sort(func(i, j int) int {
					s.Push(rows.at(i)...)
					s.Push(rows.at(j)...)
					s.Call(macro)
					return cmp.Compare(s.Long("its macro to leave an order"), 0)
				})
			}},
		{Name: "SHUFFLE", Signature: "LIST → LIST", Help: "Puts a list in a random order, in place.",
			Example: "[ 2 3 1 ] SHUFFLE LSORT", Gives: "[[1,2,3]]", Run: func(s *ws.Stack) {
				list := s.List("a list")
				s.Mutable(list)
				rand.Shuffle(len(list.Items), func(i, j int) { list.Items[i], list.Items[j] = list.Items[j], list.Items[i] })
				s.Push(list)
			}},
	}
}

// compare orders two values of one type. As in Java, NaN comes last and -0.0 before 0.0.
func compare(s *ws.Stack, a, b any) int {
	s.Tick()
	switch a := a.(type) {
	case int64:
		if b, ok := b.(int64); ok {
			return cmp.Compare(a, b)
		}
	case float64:
		if b, ok := b.(float64); ok && a == 0 && b == 0 {
			return compareBools(math.Signbit(b), math.Signbit(a))
		} else if ok {
			return cmp.Compare(-b, -a)
		}
	case string:
		if b, ok := b.(string); ok {
			return ws.CompareText(a, b)
		}
	case bool:
		if b, ok := b.(bool); ok {
			return compareBools(a, b)
		}
	case ws.Object:
		if a.TypeName() == "BIGDECIMAL" && ws.TypeOf(b) == "BIGDECIMAL" {
			return compareBools(holds(s, a, ">", b), holds(s, a, "<", b))
		}
	}
	s.Failf("cannot order a %s and a %s", ws.TypeOf(a), ws.TypeOf(b))
	return 0
}

func holds(s *ws.Stack, a any, operator string, b any) bool {
	s.Push(a, b)
	s.Apply(s.Env.Library.Lookup(operator))
	return s.Bool("a verdict")
}

func compareBools(a, b bool) int {
	if a == b {
		return 0
	} else if a {
		return 1
	}
	return -1
}

// rows is a copy of the items of a list, or of the keys and values of a map, which a macro cannot disturb while they are sorted.
type rows struct {
	s      *ws.Stack
	source any
	values []any
	width  int
}

func rowsOf(s *ws.Stack, source any) *rows {
	s.Mutable(source)
	r := &rows{s: s, source: source, width: 1}
	if m, ok := source.(*ws.Map); ok {
		r.values, r.width = pairsOf(m), 2
	} else {
		r.values = slices.Clone(ws.As[*ws.List](s, source, "a list or a map").Items)
	}
	s.Hold(ws.NewList(r.values...))
	s.Alloc(len(r.values), 2*itemBytes)
	return r
}

func (r *rows) len() int       { return len(r.values) / r.width }
func (r *rows) at(i int) []any { return r.values[i*r.width:][:r.width] }

// sort puts the source in order, and pushes it.
func (r *rows) sort(compare func(i, j int) int) {
	order := make([]int, r.len())
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(compare(i, j), i-j) })
	switch source := r.source.(type) {
	case *ws.Map:
		source.Clear()
		for _, i := range order {
			r.s.Tick()
			source.Put(r.at(i)[0], r.at(i)[1])
		}
	case *ws.List:
		source.Items = make([]any, len(order))
		for to, i := range order {
			source.Items[to] = r.values[i]
		}
	}
	r.s.Push(r.source)
}

func sortBy(s *ws.Stack) {
	macro, rows, keys := s.Macro("a macro"), rowsOf(s, s.Pop()), ws.NewList()
	s.Hold(keys)
	s.Alloc(rows.len(), 2*itemBytes) // for the sorting
	for i := range rows.len() {
		s.Push(rows.at(i)...)
		s.Call(macro)
		switch key := s.Pop(); key.(type) {
		case int64, float64, string:
			keys.Items = append(keys.Items, key)
		default:
			s.Expect("its macro to leave a long, a double or a string", key)
		}
	}
	rows.sort(func(i, j int) int { return compare(s, keys.Items[i], keys.Items[j]) })
}
