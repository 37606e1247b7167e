package text

import (
	"strings"

	"github.com/weftdb/weft/internal/base/javare"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

const (
	// mostPatterns bounds those that a script keeps compiled.
	mostPatterns = 64
	// compiledBytes and searchBytes are about the memory that each byte of a pattern, and of a text being searched, takes.
	compiledBytes, searchBytes = 128, 12
)

func regexps() []ws.Function {
	const replaces = " of a Java regular expression. In the replacement $1 or ${name} stands for a group, and \\ quotes the next character."
	const signature = "text:STRING pattern:STRING replacement:STRING → STRING | text:STRING MATCHER replacement:STRING → STRING"
	return []ws.Function{
		{Name: "MATCHER", Signature: "pattern:STRING → MATCHER", Help: "Compiles a Java regular expression, for MATCH, REPLACE and REPLACEALL.",
			Example: "'ab' 'a.' MATCHER MATCH", Gives: `[["ab"]]`, Run: func(s *ws.Stack) {
				m := matcherOf(s, s.Text("a pattern"))
				m.compiled(s, &m.whole, javare.Compile)
				s.Push(m)
			}},
		{Name: "MATCH", Signature: "text:STRING pattern:STRING → LIST | text:STRING MATCHER → LIST",
			Help:    "Matches a whole text against a Java regular expression. It gives the text and then each group, with NULL for one that took no part, or else an empty list.",
			Example: `'rack12' '([a-z]+)(\d+)' MATCH`, Gives: `[["rack12","rack","12"]]`, Run: match},
		{Name: "REPLACE", Signature: signature, Help: "Replaces the first match" + replaces,
			Example: "'a1 b2' '([a-z])(.)' '$2$1' REPLACE", Gives: `["1a b2"]`, Run: func(s *ws.Stack) { replace(s, false) }},
		{Name: "REPLACEALL", Signature: signature, Help: "Replaces every match" + replaces,
			Example: "'a1 b2' '([a-z])(.)' '$2$1' REPLACEALL", Gives: `["1a 2b"]`, Run: func(s *ws.Stack) { replace(s, true) }},
	}
}

// Matcher is a MATCHER: a pattern, compiled as it is needed to match a whole text or to search one.
type Matcher struct {
	pattern       string
	whole, search *javare.Regexp
}

// TypeName implements warpscript.Object.
func (*Matcher) TypeName() string { return "MATCHER" }

// Memory implements warpscript.Sized.
func (m *Matcher) Memory() (int, []any) { return 2048 + compiledBytes*len(m.pattern), nil }

// AppendScript implements warpscript.Scripted.
func (m *Matcher) AppendScript(dst []byte, _ *ws.Stack) []byte {
	return append(ws.AppendQuoted(dst, m.pattern), " MATCHER "...)
}

func (m *Matcher) compiled(s *ws.Stack, kept **javare.Regexp, compile func(string) (*javare.Regexp, error)) *javare.Regexp {
	if *kept == nil {
		s.Alloc(min(len(m.pattern), javare.MaxPatternBytes), compiledBytes)
		compiled, err := compile(m.pattern)
		s.Must(err)
		*kept = compiled
	}
	return *kept
}

// recentMatchers spares a loop from compiling its patterns in each turn.
type recentMatchers struct{ byPattern map[string]*Matcher }

// Memory implements warpscript.Sized.
func (r *recentMatchers) Memory() (bytes int, holds []any) {
	for _, m := range r.byPattern {
		holds = append(holds, m)
	}
	return 0, holds
}

func matcherOf(s *ws.Stack, v any) *Matcher {
	if m, ok := v.(*Matcher); ok {
		return m
	}
	pattern, recent := ws.As[string](s, v, "a pattern (STRING or MATCHER)"), ws.State[recentMatchers](s)
	m := recent.byPattern[pattern]
	if m != nil {
		return m
	} else if len(recent.byPattern)%mostPatterns == 0 {
		recent.byPattern = map[string]*Matcher{}
	}
	if m = (&Matcher{pattern: pattern}); len(pattern) <= javare.MaxPatternBytes/mostPatterns {
		recent.byPattern[pattern] = m
	}
	return m
}

func match(s *ws.Stack) {
	m, text := matcherOf(s, s.Pop()), s.Text("a text")
	s.Fit(searchBytes * len(text))
	found, err := m.compiled(s, &m.whole, javare.Compile).Find(text)
	s.Must(err)
	var groups []any
	for i := 0; found != nil && i < found.Groups(); i++ {
		if group, ok := found.Group(i); ok {
			s.Alloc(1, len(group))
			groups = append(groups, detached(group, text))
		} else {
			groups = append(groups, nil)
		}
	}
	s.Push(ws.NewList(groups...))
}

// anyText returns a value as text, unless it is NULL.
func anyText(s *ws.Stack, v any) string {
	if v == nil {
		s.Expect("a STRING", v)
	}
	return s.ToText(v)
}

func replace(s *ws.Stack, all bool) {
	replacement, pattern, text := anyText(s, s.Pop()), s.Pop(), anyText(s, s.Pop())
	if _, ok := pattern.(*Matcher); !ok {
		pattern = anyText(s, pattern)
	}
	m := matcherOf(s, pattern)
	s.Fit(searchBytes * len(text))
	out, copied := builder{s: s}, 0
	found, err := m.compiled(s, &m.search, javare.CompileSearch).Find(text)
	for ; found != nil; found, err = found.Next() {
		start, end := found.Span()
		out.add(text[copied:start])
		expand(&out, replacement, found)
		if copied = end; !all {
			break
		}
	}
	s.Must(err)
	out.add(text[copied:])
	s.Push(out.String())
}

// expand adds a replacement, with the groups that it refers to.
func expand(out *builder, replacement string, found *javare.Match) {
	for {
		at := strings.IndexAny(replacement, `\$`)
		if at < 0 {
			out.add(replacement)
			return
		}
		out.add(replacement[:at])
		rest := replacement[at+1:]
		if replacement[at] == '\\' && rest != "" {
			out.add(rest[:1])
			replacement = rest[1:]
			continue
		}
		number, length := reference(rest, found)
		if number < 0 || number >= found.Groups() {
			out.s.Expect(`a replacement in which each $ names a group and each \ quotes a character`, replacement[at:])
		}
		group, _ := found.Group(number)
		out.add(group)
		replacement = rest[length:]
	}
}

// reference reads {name}, or as many digits as make the number of a group. It returns -1 if there is neither.
func reference(text string, found *javare.Match) (number, length int) {
	if text == "" || !isDigit(text[0]) {
		name, _, closed := strings.Cut(text, "}")
		if !closed || len(name) < 2 || name[0] != '{' || isDigit(name[1]) {
			return -1, 0
		}
		return found.Named(name[1:]), len(name) + 1
	}
	for ; length < len(text) && isDigit(text[length]); length++ {
		longer := 10*number + int(text[length]-'0')
		if length > 0 && longer >= found.Groups() {
			break
		}
		number = longer
	}
	return number, length
}
