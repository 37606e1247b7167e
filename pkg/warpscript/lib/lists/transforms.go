package lists

import ws "github.com/weftdb/weft/pkg/warpscript"

func transforms() []ws.Function {
	const onList, onMap = "LIST MACRO indexed:BOOLEAN? → LIST", "MAP MACRO indexed:BOOLEAN? → MAP"
	return []ws.Function{
		{Name: "LMAP", Signature: onList, Help: "Gives what a macro makes of each item. The macro gets the item and, unless indexed is false, its index.",
			Example: "[ 7 8 ] <% 2 ->LIST %> LMAP", Gives: "[[[7,0],[8,1]]]", Run: func(s *ws.Stack) {
				gather(s, ws.Optional(s, true), func(out []any, _ any) []any { return append(out, s.Pop()) })
			}},
		{Name: "LFLATMAP", Signature: onList, Help: "Is LMAP, but where the macro gives a list, its items are taken one by one.",
			Example: "[ 7 8 ] <% 2 ->LIST %> LFLATMAP", Gives: "[[7,0,8,1]]", Run: func(s *ws.Stack) {
				gather(s, ws.Optional(s, true), func(out []any, _ any) []any {
					if list := ws.Optional[*ws.List](s, nil); list != nil {
						ws.FitAppend(s, out, len(list.Items))
						return append(out, list.Items...)
					}
					return append(out, s.Pop())
				})
			}},
		{Name: "LFILTER", Signature: onList, Help: "Gives the items for which a macro gives true. The macro gets the item and, unless indexed is false, its index.",
			Example: "[ 7 NULL ] <% DROP ISNULL %> LFILTER", Gives: "[[null]]", Run: func(s *ws.Stack) { filter(s, ws.Optional(s, true)) }},
		{Name: "FILTERBY", Signature: "LIST MACRO → LIST", Help: "Gives the items for which a macro gives true.",
			Example: "[ 7 NULL ] <% ISNULL %> FILTERBY", Gives: "[[null]]", Run: func(s *ws.Stack) { filter(s, false) }},
		{Name: "GROUPBY", Signature: "LIST MACRO → LIST", Help: "Groups items by the key that a macro gives for each, as a list of [ key items ].",
			Example: "[ 'a' 'bc' 'd' ] <% SIZE %> GROUPBY", Gives: `[[[1,["a","d"]],[2,["bc"]]]]`, Run: group},
		{Name: "MMAP", Signature: onMap,
			Help:    "Gives a map of the key and the value that a macro leaves for each entry. The macro gets the key, the value and, unless indexed is false, the index.",
			Example: "{ 'a' 'b' } <% DROP SWAP %> MMAP", Gives: `[{"b":"a"}]`, Run: func(s *ws.Stack) {
				gatherEntries(s, func(out *ws.Map, _ ws.Entry) {
					value := s.Pop()
					out.Put(s.Pop(), value)
				})
			}},
		{Name: "MFILTER", Signature: onMap, Help: "Gives the entries for which a macro, called as by MMAP, gives true.",
			Example: "{ 'a' true 'b' false } <% DROP SWAP DROP %> MFILTER", Gives: `[{"a":true}]`, Run: func(s *ws.Stack) {
				gatherEntries(s, func(out *ws.Map, e ws.Entry) {
					if s.Bool("its macro to leave a verdict") {
						out.Put(e.Key, e.Value)
					}
				})
			}},
	}
}

// callOnItems pops a list and a macro, and calls the macro on each item, then after, which takes what it left.
func callOnItems(s *ws.Stack, indexed bool, after func(item any)) {
	macro, list := s.Macro("a macro"), s.List("a list")
	for i := range list.Items {
		if i >= len(list.Items) {
			s.Failf("finds that its macro has shortened the list")
		}
		item := list.Items[i]
		if s.Push(item); indexed {
			s.PushLong(int64(i))
		}
		s.Call(macro)
		after(item)
	}
}

func gather(s *ws.Stack, indexed bool, add func(out []any, item any) []any) {
	out := ws.NewList()
	s.Hold(out)
	callOnItems(s, indexed, func(item any) {
		ws.FitAppend(s, out.Items, 1)
		out.Items = add(out.Items, item)
	})
	s.Push(out)
}

func filter(s *ws.Stack, indexed bool) {
	gather(s, indexed, func(out []any, item any) []any {
		if s.Bool("its macro to leave a verdict") {
			return append(out, item)
		}
		return out
	})
}

func group(s *ws.Stack) {
	groups := ws.NewHashMap()
	s.Hold(groups)
	callOnItems(s, false, func(item any) {
		key := s.Pop()
		if members, ok := groups.Value(key).(*ws.List); ok {
			members.Items = append(members.Items, item)
		} else {
			s.Alloc(1, 2*entryBytes) // and its pair in the result
			groups.Put(key, ws.NewList(item))
		}
	})
	out := ws.NewList()
	for _, e := range groups.Entries() {
		out.Items = append(out.Items, ws.NewList(e.Key, e.Value))
	}
	s.Push(out)
}

func gatherEntries(s *ws.Stack, add func(out *ws.Map, e ws.Entry)) {
	indexed, macro, in, out := ws.Optional(s, true), s.Macro("a macro"), s.Map("a map"), ws.NewMap()
	s.Hold(out)
	s.Alloc(in.Len(), 2*itemBytes)
	for i, e := range in.Entries() {
		if s.Push(e.Key, e.Value); indexed {
			s.PushLong(int64(i))
		}
		s.Call(macro)
		add(out, e)
	}
	s.Push(out)
}
