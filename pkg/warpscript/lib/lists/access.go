package lists

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Counted is an object that SIZE can measure, such as a shape by its cells.
type Counted interface{ Len() int }

func access() []ws.Function {
	return []ws.Function{
		{Name: "SIZE", Signature: "value → LONG",
			Help:    "Gives the size of a list, a map, a set, a string or bytes, the points of a series or an encoder, the statements of a macro or the cells of a shape.",
			Example: "[ 7 8 ] SIZE", Gives: "[2]", Run: func(s *ws.Stack) { s.PushLong(int64(size(s, s.Pop()))) }},
		{Name: "GET", Signature: "MAP key → value | LIST index:LONG → value | LIST path:LIST → value | STRING index:LONG → STRING | BYTES index:LONG → LONG",
			Help:    "Gives the value of a key, or NULL, or the item at an index. A negative index counts from the end, and a path goes into nested values.",
			Example: "[ 7 [ 8 9 ] ] [ 1 -1 ] GET", Gives: "[9]", Run: func(s *ws.Stack) {
				key, from := s.Pop(), s.Pop()
				path, nested := key.(*ws.List)
				if _, list := from.(*ws.List); list && nested {
					s.Push(follow(s, from, path.Items))
				} else {
					s.Push(get(s, from, key))
				}
			}},
	}
}

func size(s *ws.Stack, v any) int {
	switch v := v.(type) {
	case *ws.List:
		return len(v.Items)
	case string:
		return length(s, v)
	case []byte:
		return len(v)
	case *ws.Encoder:
		return v.Points.Len()
	case *ws.Macro:
		return len(v.Statements)
	case Counted:
		return v.Len()
	}
	s.Expect("a collection, a string, bytes, a series, an encoder, a macro or a shape", v)
	return 0
}

// units returns the length of a string in UTF-16, by which scripts index it.
func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// measured is the last long string whose length was asked for, so that a loop over its indexes does not count it at each turn.
type measured struct {
	text  string
	units int
}

func (m *measured) Memory() (int, []any) { return 0, []any{m.text} }

func length(s *ws.Stack, text string) int {
	if len(text) < 64 {
		return units(text)
	}
	last := ws.State[measured](s)
	if last.text != text {
		*last = measured{text, units(text)}
	}
	return last.units
}

// characterAt returns the bytes that hold a UTF-16 unit, which for half of a pair are those of the whole character.
func characterAt(s *ws.Stack, text string, unit int) (start, end int) {
	if length(s, text) == len(text) {
		return unit, unit + 1
	}
	for at, r := range text {
		if unit -= utf16.RuneLen(r); unit < 0 {
			_, n := utf8.DecodeRuneInString(text[at:])
			return at, at + n
		}
	}
	return len(text), len(text)
}

func get(s *ws.Stack, from, key any) any {
	switch from := from.(type) {
	case *ws.List:
		return from.Items[indexIn(s, key, len(from.Items))]
	case *ws.Map:
		return from.Value(key)
	case string:
		start, end := characterAt(s, from, indexIn(s, key, length(s, from)))
		return strings.Clone(from[start:end])
	case []byte:
		return int64(from[indexIn(s, key, len(from))])
	}
	s.Expect("a map, a list, a string or bytes", from)
	return nil
}

func follow(s *ws.Stack, from any, path []any) any {
	for _, key := range path {
		s.Tick()
		from = get(s, from, key)
	}
	return from
}

func searches() []ws.Function {
	return []ws.Function{
		{Name: "CONTAINS", Signature: "LIST value → LIST BOOLEAN | SET value → SET BOOLEAN | text:STRING part:STRING → BOOLEAN",
			Help:    "Says whether a list or a set, which stays on the stack, holds a value; or whether a string holds another.",
			Example: "[ 7 8 ] 8 CONTAINS", Gives: "[true,[7,8]]", Run: func(s *ws.Stack) {
				wanted := s.Pop()
				switch in := s.Peek(0).(type) {
				case *ws.List:
					s.Push(slices.ContainsFunc(in.Items, equalTo(s, wanted)))
				case *ws.Set:
					s.Push(in.Has(wanted))
				case string:
					s.Drop(1)
					s.Push(strings.Contains(in, ws.As[string](s, wanted, "a string to look for")))
				default:
					s.Expect("a list, a set or a string", in)
				}
			}},
		{Name: "INDEXOF", Signature: "in value most:LONG → LIST",
			Help:    "Gives the indexes at which a list, a string, bytes or a series holds a value, or the keys under which a map does. A limit of 0 means all.",
			Example: "'banana' 'an' 0 INDEXOF", Gives: "[[1,3]]", Run: func(s *ws.Stack) {
				most, wanted, in, found := s.Long("a limit"), s.Pop(), s.Pop(), ws.NewList()
				search(s, in, wanted, func(place any) bool {
					found.Items = append(found.Items, place)
					s.Fit(len(found.Items) * 2 * itemBytes)
					return int64(len(found.Items)) != most
				})
				s.Push(found)
			}},
	}
}

func equalTo(s *ws.Stack, wanted any) func(any) bool {
	return func(v any) bool { s.Tick(); return ws.Equal(wanted, v) }
}

// search visits the places of a value until visit returns false.
func search(s *ws.Stack, in, wanted any, visit func(place any) bool) {
	equal := equalTo(s, wanted)
	switch in := in.(type) {
	case *ws.List:
		for i, item := range in.Items {
			if equal(item) && !visit(int64(i)) {
				return
			}
		}
	case *ws.Map:
		for _, e := range in.Entries() {
			if equal(e.Value) && !visit(e.Key) {
				return
			}
		}
	case *ws.Series:
		if v, _ := ws.ScalarOf(wanted); v.IsNumber() && (in.Kind == ws.Long || in.Kind == ws.Double) {
			held := v.As(in.Kind)
			if order, _ := ws.CompareNumbers(held, v); held.Kind == ws.Undefined || order != 0 {
				return
			}
			equal = equalTo(s, held.Any())
		}
		for i := range in.Len() {
			if equal(in.Value(i).Any()) && !visit(int64(i)) {
				return
			}
		}
	case string:
		searchText(in, ws.As[string](s, wanted, "a string to look for"), visit)
	case []byte:
		if b, ok := wanted.(int64); ok && b >= 0 && b < 256 {
			wanted = []byte{byte(b)}
		}
		part := ws.As[[]byte](s, wanted, "bytes, or a number from 0 to 255, to look for")
		for at := 0; at <= len(in); at++ {
			i := bytes.Index(in[at:], part)
			if at += i; i < 0 || !visit(int64(at)) {
				return
			}
		}
	default:
		s.Expect("a list, a map, a string, bytes or a series", in)
	}
}

func searchText(text, part string, visit func(place any) bool) {
	for unit := 0; ; {
		i := strings.Index(text, part)
		if i < 0 {
			return
		}
		if unit += units(text[:i]); !visit(int64(unit)) || i == len(text) {
			return
		}
		r, n := utf8.DecodeRuneInString(text[i:])
		text, unit = text[i+n:], unit+utf16.RuneLen(r)
	}
}
