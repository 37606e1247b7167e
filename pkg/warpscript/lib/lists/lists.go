// Package lists is WarpScript's functions on lists, maps and sets.
package lists

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// About the memory that an item of a list takes, and an entry of a map or a set.
const itemBytes, entryBytes = 16, 80

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "lists", Help: "Lists, maps and sets", Functions: slices.Concat(
		literals(), conversions(), access(), changes(), searches(), selections(), mapFunctions(), sets(), transforms(), sorts(), shapes())}
}

// itemsOf returns the items of a list, which are its own, or of a set.
func itemsOf(v any) ([]any, bool) {
	switch v := v.(type) {
	case *ws.List:
		return v.Items, true
	case *ws.Set:
		return v.Items(), true
	}
	return nil, false
}

func cloneItems(s *ws.Stack, items []any) *ws.List {
	s.Alloc(len(items), itemBytes)
	return ws.NewList(slices.Clone(items)...)
}

func popSet(s *ws.Stack) *ws.Set { return ws.Arg[*ws.Set](s, "a SET") }

func addAll(s *ws.Stack, set *ws.Set, items []any) *ws.Set {
	for _, item := range items {
		s.Fit(set.Len() * entryBytes)
		set.Add(item)
	}
	return set
}

func putAll(s *ws.Stack, m *ws.Map, entries []ws.Entry) *ws.Map {
	s.Alloc(len(entries), entryBytes)
	for _, e := range entries {
		s.Tick()
		m.Put(e.Key, e.Value)
	}
	return m
}

// within returns an index, of which a negative one counts from the end, and whether there is such an item.
func within(index int64, size int) (int, bool) {
	if index < 0 {
		index += int64(size)
	}
	return int(index), index >= 0 && index < int64(size)
}

// indexIn is within for a value that must be the index of an item.
func indexIn(s *ws.Stack, index any, size int) int {
	i, ok := within(ws.As[int64](s, index, "an index (LONG)"), size)
	if !ok {
		s.Failf("finds no index %d among %d items", index, size)
	}
	return i
}
