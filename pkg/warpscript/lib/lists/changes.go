package lists

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func changes() []ws.Function {
	const reversible = "LIST → LIST | STRING → STRING | BYTES → BYTES"
	return []ws.Function{
		{Name: "+!", Signature: "LIST value → LIST | SET value → SET", Help: "Adds a value to a list or a set, in place.",
			Example: "[ 1 ] 2 +!", Gives: "[[1,2]]", Run: func(s *ws.Stack) {
				v, to := s.Pop(), s.Peek(0)
				s.Mutable(to)
				if set, ok := to.(*ws.Set); ok {
					set.Add(v)
				} else {
					list := ws.As[*ws.List](s, to, "a list or a set")
					ws.FitAppend(s, list.Items, 1)
					list.Items = append(list.Items, v)
				}
			}},
		{Name: "PUT", Signature: "MAP value key → MAP | LIST value index:LONG → LIST", Help: "Sets the value of a key, or replaces an item of a list, in place.",
			Example: "{} 1 'a' PUT", Gives: `[{"a":1}]`, Run: func(s *ws.Stack) {
				key, v, in := s.Pop(), s.Pop(), s.Peek(0)
				if m, ok := in.(*ws.Map); ok {
					s.Mutable(m)
					m.Put(key, v)
				} else if i, ok := key.(int64); ok && i < 0 {
					s.Expect("an index from 0", key)
				} else {
					replace(s, ws.As[*ws.List](s, in, "a map or a list"), key, v)
				}
			}},
		{Name: "SET", Signature: "LIST value index:LONG → LIST | LIST value path:LIST → LIST | BYTES value:LONG index:LONG → BYTES",
			Help:    "Replaces an item of a list, or a byte, in place. A negative index counts from the end, and a path goes into nested lists.",
			Example: "[ 1 2 ] 9 -1 SET", Gives: "[[1,9]]", Run: set},
		{Name: "APPEND", Signature: "LIST more → LIST | SET more → SET | MAP more:MAP → MAP | GTS more:GTS → GTS",
			Help:    "Adds the items of a list or a set, the entries of a map or the points of a series, in place. An immutable list or set is copied.",
			Example: "[ 1 ] [ 2 3 ] APPEND", Gives: "[[1,2,3]]", Run: func(s *ws.Stack) {
				more := s.Pop()
				s.Push(appendTo(s, s.Pop(), more))
			}},
		{Name: "REMOVE", Signature: "MAP key → MAP removed | SET value → SET removed | from index:LONG → from removed",
			Help:    "Takes a key or an item out, and gives its value or NULL. A map, a set or a list changes in place; a string, bytes or a series is copied.",
			Example: "[ 7 8 9 ] 1 REMOVE", Gives: "[8,[7,9]]", Run: func(s *ws.Stack) {
				key := s.Pop()
				s.Push(remove(s, s.Pop(), key))
			}},
		{Name: "REVERSE", Signature: reversible, Help: "Turns the order around, that of a list in place.",
			Example: "'abc' REVERSE", Gives: `["cba"]`, Run: func(s *ws.Stack) { s.Push(reverse(s, s.Pop(), true)) }},
		{Name: "CLONEREVERSE", Signature: reversible, Help: "Gives a copy in the opposite order.",
			Example: "[ 1 2 ] DUP CLONEREVERSE", Gives: "[[2,1],[1,2]]", Run: func(s *ws.Stack) { s.Push(reverse(s, s.Pop(), false)) }},
		{Name: "CLONE", Signature: "value → value copy", Help: "Pushes a copy of a list, a map, a set, a series or an encoder. What a collection holds is shared.",
			Example: "[ 1 ] CLONE 2 +!", Gives: "[[1,2],[1]]", Run: func(s *ws.Stack) { s.Push(clone(s, s.Peek(0))) }},
		{Name: "IMMUTABLE", Signature: "LIST → LIST | MAP → MAP | SET → SET", Help: "Gives a copy of a collection that cannot be changed.",
			Example: "[ 1 ] IMMUTABLE 2 +!", Fails: "cannot change an immutable LIST", Run: func(s *ws.Stack) { s.Push(freeze(s, s.Pop())) }},
	}
}

func replace(s *ws.Stack, list *ws.List, index, v any) {
	s.Mutable(list)
	list.Items[indexIn(s, index, len(list.Items))] = v
}

func set(s *ws.Stack) {
	index, v, in := s.Pop(), s.Pop(), s.Peek(0)
	if data, ok := in.([]byte); ok {
		b, ok := v.(int64)
		if !ok || b < -128 || b > 255 {
			s.Expect("a byte from -128 to 255", v)
		}
		changed := cloneBytes(s, data)
		changed[indexIn(s, index, len(data))] = byte(b)
		rebind(s, data, changed)
		return
	}
	const aList = "a list or bytes"
	if path, ok := index.(*ws.List); ok && len(path.Items) > 0 {
		last := len(path.Items) - 1
		in, index = follow(s, ws.As[*ws.List](s, in, aList), path.Items[:last]), path.Items[last]
	}
	replace(s, ws.As[*ws.List](s, in, aList), index, v)
}

func cloneBytes(s *ws.Stack, data []byte) []byte {
	s.Alloc(len(data), 1)
	return slices.Clone(data)
}

// rebind makes the stack and the variables hold changed in place of data. Other values may share the memory of bytes,
// so this is as near as they come to changing in place.
func rebind(s *ws.Stack, data, changed []byte) {
	holds := func(v ws.Slot) bool {
		other, ok := v.Any().([]byte)
		return ok && len(other) == len(data) && len(data) > 0 && &other[0] == &data[0]
	}
	values := s.Top(s.Depth())
	for i, v := range values {
		if holds(v) {
			values[i] = ws.SlotOf(changed)
		}
	}
	for name, v := range s.Variables {
		if holds(v) {
			s.Store(name, ws.SlotOf(changed))
		}
	}
}

func appendTo(s *ws.Stack, to, more any) any {
	items, collection := itemsOf(more)
	switch to := to.(type) {
	case *ws.Map:
		s.Mutable(to)
		return putAll(s, to, ws.As[*ws.Map](s, more, "a map to add to a map").Entries())
	case *ws.Series:
		return appendPoints(s, to, ws.As[*ws.Series](s, more, "a GTS to add to a GTS"))
	case *ws.List:
		if collection {
			if to.Frozen {
				to = cloneItems(s, to.Items)
			}
			s.Alloc(len(items), itemBytes)
			ws.FitAppend(s, to.Items, len(items))
			to.Items = append(to.Items, items...)
			return to
		}
	case *ws.Set:
		if collection {
			if to.Frozen {
				to = cloneSet(s, to)
			}
			return addAll(s, to, items)
		}
	default:
		s.Expect("a list, a set, a map or a GTS", to)
	}
	s.Expect("a list or a set to add", more)
	return nil
}

func appendPoints(s *ws.Stack, to, more *ws.Series) *ws.Series {
	if to.Kind != ws.Undefined && more.Len() > 0 && !to.Kind.Mixes(more.Kind) {
		s.Failf("cannot make one series of %s and %s values; it expects numbers, or values of the same type", to.Kind, more.Kind)
	}
	s.Alloc(more.Len(), 2*ws.PointBytes)
	ws.FitAppend(s, to.Ticks, more.Len())
	for i := range more.Len() {
		to.Append(more.At(i))
	}
	return to
}

func remove(s *ws.Stack, from, key any) (rest, removed any) {
	at := func(size int) (int, bool) { return within(ws.As[int64](s, key, "an index (LONG)"), size) }
	s.Mutable(from)
	switch from := from.(type) {
	case *ws.Map:
		removed, _ = from.Remove(key)
	case *ws.Set:
		if from.Remove(key) {
			removed = key
		}
	case *ws.List:
		if i, ok := at(len(from.Items)); ok && i == 0 { // as a queue does, without moving the rest
			removed, from.Items[0], from.Items = from.Items[0], nil, from.Items[1:]
		} else if ok {
			removed = from.Items[i]
			from.Items = slices.Delete(from.Items, i, i+1)
		}
	case string:
		if i, ok := at(units(from)); ok {
			start, end := characterAt(s, from, i)
			s.Alloc(len(from), 1)
			return from[:start] + from[end:], strings.Clone(from[start:end])
		}
	case []byte:
		if i, ok := at(len(from)); ok {
			return slices.Delete(cloneBytes(s, from), i, i+1), int64(from[i])
		}
	case *ws.Series:
		i, ok := at(from.Len())
		if !ok {
			s.Failf("finds no index %d among %d points", key, from.Len())
		}
		pruned := appendPoints(s, appendPoints(s, from.Empty(), from.View(0, i)), from.View(i+1, from.Len()))
		return pruned, ws.NewList(from.At(i).Fields()...)
	default:
		s.Expect("a map, a set, a list, a string, bytes or a GTS", from)
	}
	return from, removed
}

func reverse(s *ws.Stack, v any, inPlace bool) any {
	switch v := v.(type) {
	case *ws.List:
		if !inPlace {
			v = cloneItems(s, v.Items)
		}
		s.Mutable(v)
		slices.Reverse(v.Items)
		return v
	case string:
		s.Alloc(len(v), 5)
		runes := []rune(v)
		slices.Reverse(runes)
		return string(runes)
	case []byte:
		reversed := cloneBytes(s, v)
		if slices.Reverse(reversed); inPlace {
			rebind(s, v, reversed)
		}
		return reversed
	}
	s.Expect("a list, a string or bytes", v)
	return nil
}

func cloneSet(s *ws.Stack, set *ws.Set) *ws.Set {
	return addAll(s, ws.NewSetOfCapacity(max(16, set.Len()*4/3+1)), set.Items())
}

func clone(s *ws.Stack, v any) any {
	switch v := v.(type) {
	case *ws.List:
		return &ws.List{Items: cloneItems(s, v.Items).Items, Vector: v.Vector}
	case *ws.Map:
		return putAll(s, ws.NewMap(), v.Entries())
	case *ws.Set:
		return cloneSet(s, v)
	case *ws.Series:
		s.Alloc(v.Len(), ws.PointBytes)
		return v.Clone()
	case *ws.Encoder:
		s.Keep(v)
		copied := &ws.Encoder{Metadata: v.Metadata}
		var p gts.Point
		for i := range v.Points.Len() {
			v.Points.Get(i, &p)
			copied.Points.Append(&p)
		}
		return copied
	}
	s.Expect("a list, a map, a set, a GTS or an encoder", v)
	return nil
}

func freeze(s *ws.Stack, v any) any {
	switch v := v.(type) {
	case *ws.List:
		return &ws.List{Items: cloneItems(s, v.Items).Items, Frozen: true}
	case *ws.Map:
		s.Alloc(v.Len(), entryBytes)
		v = v.Clone()
		v.Frozen = true
		return v
	case *ws.Set:
		v = addAll(s, ws.NewSet(), v.Items())
		v.Frozen = true
		return v
	}
	s.Expect("a list, a map or a set", v)
	return nil
}
