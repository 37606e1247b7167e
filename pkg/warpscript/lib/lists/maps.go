package lists

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func mapFunctions() []ws.Function {
	return []ws.Function{
		{Name: "KEYLIST", Signature: "MAP → LIST", Help: "Gives the keys of a map.",
			Example: "{ 'b' 1 'a' 2 } KEYLIST", Gives: `[["b","a"]]`, Run: func(s *ws.Stack) { s.Push(ws.NewList(s.Map("a map").Keys()...)) }},
		{Name: "VALUELIST", Signature: "MAP → LIST", Help: "Gives the values of a map.",
			Example: "{ 'b' 1 'a' 2 } VALUELIST", Gives: "[[1,2]]", Run: func(s *ws.Stack) { s.Push(ws.NewList(valuesOf(s.Map("a map"))...)) }},
		{Name: "CONTAINSKEY", Signature: "MAP key → MAP BOOLEAN", Help: "Says whether a map, which stays on the stack, has a key.",
			Example: "{ 'a' 1 } 'a' CONTAINSKEY", Gives: `[true,{"a":1}]`, Run: func(s *ws.Stack) {
				key, m := s.Pop(), s.Map("a map")
				_, found := m.Get(key)
				s.Push(m, found)
			}},
		{Name: "CONTAINSVALUE", Signature: "MAP value → MAP BOOLEAN", Help: "Says whether a map, which stays on the stack, has a value.",
			Example: "{ 'a' 1 } 2 CONTAINSVALUE", Gives: `[false,{"a":1}]`, Run: func(s *ws.Stack) {
				wanted, m := s.Pop(), s.Map("a map")
				s.Push(m, slices.ContainsFunc(valuesOf(m), equalTo(s, wanted)))
			}},
		{Name: "SUBMAP", Signature: "MAP keys:LIST → MAP", Help: "Gives the entries of a map that have those keys, in the map's order.",
			Example: "{ 'a' 1 'b' 2 } [ 'b' 'c' ] SUBMAP", Gives: `[{"b":2}]`, Run: func(s *ws.Stack) {
				keys := addAll(s, ws.NewSet(), s.List("keys").Items)
				s.Push(putAll(s, ws.NewMap(), slices.DeleteFunc(s.Map("a map").Entries(), func(e ws.Entry) bool { s.Tick(); return !keys.Has(e.Key) })))
			}},
	}
}

func valuesOf(m *ws.Map) []any {
	values := make([]any, 0, m.Len())
	for _, e := range m.Entries() {
		values = append(values, e.Value)
	}
	return values
}
