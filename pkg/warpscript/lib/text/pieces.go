package text

import (
	"math"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func pieces() []ws.Function {
	return []ws.Function{
		{Name: "JOIN", Signature: "LIST separator:STRING → STRING | values… separator:STRING n:LONG → STRING", Help: "Writes the items of a list, or n values of the stack, with a separator between them.",
			Example: "[ 'a' 1 true ] '-' JOIN", Gives: `["a-1-true"]`, Run: join},
		{Name: "SPLIT", Signature: "text:STRING separator:STRING → LIST | text:STRING separator:STRING most:LONG → LIST", Help: "Cuts a text at each place where one character stands, or into at most so many parts.",
			Example: "'a:b::c' ':' SPLIT", Gives: `[["a","b","","c"]]`, Run: split},
		{Name: "SUBSTRING", Signature: "STRING start:LONG → STRING | STRING start:LONG length:LONG → STRING | BYTES start:LONG → BYTES | BYTES start:LONG length:LONG → BYTES",
			Help:    "Gives the part from a position, to the end or for at most a length. The first position is 0, and a negative one counts from the end.",
			Example: "'weaving' 1 3 SUBSTRING 'weaving' -3 SUBSTRING", Gives: `["ing","eav"]`, Run: substring},
		{Name: "TRIM", Signature: "STRING → STRING", Help: "Removes spaces and control characters from both ends.",
			Example: "' a b ' TRIM", Gives: `["a b"]`, Run: func(s *ws.Stack) {
				text := s.Text("a text")
				s.Push(detached(strings.TrimFunc(text, func(r rune) bool { return r <= ' ' }), text))
			}},
	}
}

// detached copies a part of a text, which would otherwise keep the whole in memory without that being counted.
func detached(part, whole string) string {
	if len(part) < len(whole) {
		return strings.Clone(part)
	}
	return part
}

// builder is a text that grows within the script's memory.
type builder struct {
	s    *ws.Stack
	text strings.Builder
}

func (b *builder) add(parts ...string) {
	for _, part := range parts {
		b.s.FitGrowing(b.text.Len() + len(part))
		b.text.WriteString(part)
	}
}

func (b *builder) String() string { return b.text.String() }

func join(s *ws.Stack) {
	var separator string
	var items []any
	if ws.Is[string](s) {
		separator, items = s.Text("a separator"), s.List("the items").Items
	} else {
		n := s.Count("a separator or a count")
		separator, items = s.Text("a separator"), s.PopN(n)
		s.Hold(ws.NewList(items...))
	}
	out := builder{s: s}
	for i, item := range items {
		if i > 0 {
			out.add(separator)
		}
		out.add(s.ToText(item))
	}
	s.Push(out.String())
}

func split(s *ws.Stack) {
	most := ws.Optional[int64](s, math.MaxInt32)
	if most < 1 {
		s.Expect("at least 1 part", most)
	}
	separator, text := s.Text("a separator"), s.Text("a text")
	if utf8.RuneCountInString(separator) != 1 {
		s.Expect("a separator of one character", separator)
	}
	n := int(min(most, int64(strings.Count(text, separator)+1)))
	s.Alloc(n, 32)
	s.Alloc(len(text), 1)
	parts, rest := make([]any, n), text
	for i := range n - 1 {
		part, after, _ := strings.Cut(rest, separator)
		parts[i], rest = strings.Clone(part), after
	}
	parts[n-1] = detached(rest, text)
	s.Push(ws.NewList(parts...))
}

func substring(s *ws.Stack) {
	start, length := s.Long("a position"), int64(math.MaxInt64)
	if ws.Is[int64](s) {
		if start, length = s.Long("a position"), start; length < 0 {
			s.Expect("a length of 0 or more", length)
		}
	}
	v := s.Pop()
	if data, ok := v.([]byte); ok {
		data = data[position(s, start, len(data)):]
		s.Push(append([]byte{}, data[:min(length, int64(len(data)))]...))
		return
	}
	text := ws.As[string](s, v, "a STRING or BYTES")
	if start < 0 {
		start = position(s, start, units(text))
	}
	skipped, rest := cutUnits(text, start)
	if rest == "" {
		position(s, start, units(skipped))
	}
	part, _ := cutUnits(rest, length)
	s.Push(detached(part, text))
}

// position returns an index from the start, which must lie within a size.
func position(s *ws.Stack, index int64, size int) int64 {
	if index >= int64(size) || index < -int64(size) {
		s.Failf("is given the position %d, which is outside a length of %d", index, size)
	} else if index < 0 {
		return index + int64(size)
	}
	return index
}

// units returns the length of a text in UTF-16.
func units(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// cutUnits cuts a text after n units of UTF-16. Each half of a character that is cut in two becomes U+FFFD.
func cutUnits(text string, n int64) (before, after string) {
	if n >= int64(len(text)) {
		return text, ""
	}
	for i, r := range text {
		if n == 0 {
			return text[:i], text[i:]
		} else if n -= int64(utf16.RuneLen(r)); n < 0 {
			return text[:i] + "\uFFFD", "\uFFFD" + text[i+utf8.RuneLen(r):]
		}
	}
	return text, ""
}
