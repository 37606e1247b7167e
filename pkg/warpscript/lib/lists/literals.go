package lists

import (
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/stack"
)

func literals() (all []ws.Function) {
	for _, kind := range []struct {
		open, end, name, typeName, items, check, gives string
		build                                          func(*ws.Stack, []any) any
	}{
		{"[", "]", "list", "LIST", "1 'a'", "", `[[1,"a"]]`, func(_ *ws.Stack, items []any) any { return ws.NewList(items...) }},
		{"{", "}", "map", "MAP", "'a' 1", "", `[{"a":1}]`, mapOfPairs},
		{"(", ")", "set", "SET", "1 2 1", " SET->", "[[1,2]]", func(s *ws.Stack, items []any) any { return addAll(s, ws.NewSet(), items) }},
		{"[[", "]]", "vector list", "VLIST", "1 2", " V->", "[[1,2]]", func(_ *ws.Stack, items []any) any { return &ws.List{Items: items, Vector: true} }},
	} {
		example := kind.open + " " + kind.items + " " + kind.end + kind.check
		all = append(all,
			ws.Function{Name: kind.open, Signature: "→ MARK", Help: "Opens a " + kind.name + ", by pushing a mark.",
				Example: example, Gives: kind.gives, Rehearsable: true, Run: func(s *ws.Stack) { s.Push(ws.Mark{}) }},
			ws.Function{Name: kind.end, Signature: "MARK values… → " + kind.typeName, Help: "Makes a " + kind.name + " of the values above the nearest mark.",
				Example: example, Gives: kind.gives, Rehearsable: kind.typeName == "LIST", Run: func(s *ws.Stack) { s.Push(kind.build(s, s.PopToMark())) }},
			ws.Function{Name: kind.open + kind.end, Signature: "→ " + kind.typeName, Help: "Gives a new, empty " + kind.name + ".",
				Example: kind.open + kind.end + " SIZE", Gives: "[0]", Run: func(s *ws.Stack) { s.Push(kind.build(s, nil)) }})
	}
	return all
}

func mapOfPairs(s *ws.Stack, pairs []any) any {
	if len(pairs)%2 != 0 {
		s.Failf("expects a value for each key, and got %d keys and values", len(pairs))
	}
	m := ws.NewMap()
	for i := 0; i < len(pairs); i += 2 {
		if s.Tick(); !m.Put(pairs[i], pairs[i+1]) {
			s.Failf("is given the key %.80s twice", s.ToText(pairs[i]))
		}
	}
	return m
}

func conversions() []ws.Function {
	return []ws.Function{
		{Name: "->LIST", Signature: "values… n:LONG → LIST | SET → LIST | LIST → LIST", Help: "Makes a list of the n top values, or of a set.",
			Example: "7 8 2 ->LIST", Gives: "[[7,8]]", Rehearsable: true, Run: func(s *ws.Stack) {
				switch top := s.Peek(0).(type) {
				case *ws.List:
				case *ws.Set:
					s.Push(ws.NewList(popSet(s).Items()...))
				case int64:
					s.Push(ws.NewList(s.PopN(stack.Levels(s))...))
				default:
					s.Expect("a count, a set or a list", top)
				}
			}},
		{Name: "LIST->", Signature: "LIST → values… LONG", Help: "Pushes the items of a list, then their number.",
			Example: "[ 7 8 ] LIST->", Gives: "[2,8,7]", Run: func(s *ws.Stack) {
				items := s.List("a list").Items
				s.Push(items...)
				s.PushLong(int64(len(items)))
			}},
		{Name: "UNLIST", Signature: "LIST → MARK values…", Help: "Pushes a mark, then the items of a list.",
			Example: "[ 7 8 ] UNLIST 9 ]", Gives: "[[7,8,9]]", Run: func(s *ws.Stack) { unpack(s, s.List("a list").Items) }},
		{Name: "->MAP", Signature: "key value… n:LONG → MAP", Help: "Makes a map of the n top values, which are keys and values in turn.",
			Example: "'a' 1 2 ->MAP", Gives: `[{"a":1}]`, Run: func(s *ws.Stack) { s.Push(mapOfPairs(s, s.PopN(stack.Levels(s)))) }},
		{Name: "MAP->", Signature: "MAP → key value… LONG", Help: "Pushes each key of a map and its value, then the number of both.",
			Example: "{ 'a' 1 } MAP->", Gives: `[2,1,"a"]`, Run: func(s *ws.Stack) {
				pairs := pairsOf(s.Map("a map"))
				s.Push(pairs...)
				s.PushLong(int64(len(pairs)))
			}},
		{Name: "UNMAP", Signature: "MAP → MARK key value…", Help: "Pushes a mark, then each key of a map and its value.",
			Example: "{ 'a' 1 } UNMAP ]", Gives: `[["a",1]]`, Run: func(s *ws.Stack) { unpack(s, pairsOf(s.Map("a map"))) }},
		{Name: "->SET", Signature: "LIST → SET | SET → SET", Help: "Makes a set of the items of a list.",
			Example: "[ 1 2 1 ] ->SET SIZE", Gives: "[2]", Run: func(s *ws.Stack) {
				if !ws.Is[*ws.Set](s) {
					s.Push(addAll(s, ws.NewSet(), s.List("a list").Items))
				}
			}},
		{Name: "SET->", Scratch: 1, Signature: "SET → LIST", Help: "Makes a list of the items of a set, in the order of their hashes.",
			Example: "( 'b' 'a' ) SET->", Gives: `[["a","b"]]`, Run: func(s *ws.Stack) { s.Push(ws.NewList(popSet(s).Items()...)) }},
		{Name: "UNSET", Signature: "SET → MARK values…", Help: "Pushes a mark, then the items of a set.",
			Example: "( 7 ) UNSET ]", Gives: "[[7]]", Run: func(s *ws.Stack) { unpack(s, popSet(s).Items()) }},
		{Name: "->V", Signature: "LIST → VLIST | SET → VLIST", Help: "Makes a vector list, which works as a list does.",
			Example: "[ 1 ] ->V TYPEOF", Gives: `["VLIST"]`, Run: func(s *ws.Stack) {
				v := s.Pop()
				items, ok := itemsOf(v)
				if !ok {
					s.Expect("a list or a set", v)
				}
				s.Push(&ws.List{Items: cloneItems(s, items).Items, Vector: true})
			}},
		{Name: "V->", Signature: "VLIST → LIST", Help: "Makes a list of a vector list.",
			Example: "[[ 1 ]] V-> TYPEOF", Gives: `["LIST"]`, Run: func(s *ws.Stack) {
				list := ws.Arg[*ws.List](s, "a VLIST")
				if !list.Vector {
					s.Expect("a VLIST", list)
				}
				s.Push(cloneItems(s, list.Items))
			}},
	}
}

func unpack(s *ws.Stack, items []any) {
	s.Push(ws.Mark{})
	s.Push(items...)
}

func pairsOf(m *ws.Map) []any {
	pairs := make([]any, 0, 2*m.Len())
	for _, e := range m.Entries() {
		pairs = append(pairs, e.Key, e.Value)
	}
	return pairs
}
