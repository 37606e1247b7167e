package series

import (
	"net/url"
	"strings"

	"github.com/weftdb/weft/internal/base/javare"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

func selectors() []ws.Function {
	const named = "NEWGTS 'a' RENAME { 'k' 'v w' } RELABEL "
	return []ws.Function{
		{Name: "TOSELECTOR", Signature: "GTS|GTSENCODER|LIST → STRING|LIST", Help: "Gives the selector of a series' class and labels.",
			Example: named + "TOSELECTOR", Gives: `["a{k=v%20w}"]`, Run: func(s *ws.Stack) {
				ws.Each(s, seriesOrEncoder, func(v any) any {
					md, text := metadataOf(s, v), []byte(nil)
					if strings.IndexAny(md.Class, "=~") == 0 {
						text = append(text, '=')
					}
					return string(appendName(text, md))
				})
			}},
		{Name: "PARSESELECTOR", Signature: "selector:STRING → class:STRING labels:MAP", Help: "Takes a selector apart, into the arguments that FETCH and FIND want.",
			Example: "'~a.*{k=v,j~w}' PARSESELECTOR", Gives: `[{"k":"=v","j":"~w"},"~a.*"]`, Run: func(s *ws.Stack) {
				class, labels := cutSelector(s)
				s.Push(class, conditions(s, labels))
			}},
		{Name: "METAMATCH", Signature: "GTS|GTSENCODER|LIST selector:STRING → BOOLEAN|LIST",
			Help:    "Tells whether a series matches class{labels}{attributes}. Without the second braces, the first look at attributes too.",
			Example: named + "'a{k~v.*}' METAMATCH", Gives: "[true]", Run: metaMatch},
	}
}

func appendName(dst []byte, md *ws.Metadata) []byte {
	return gts.AppendName(dst, md.Class, md.Labels)
}

func unescaped(s *ws.Stack, text string) string {
	plain, err := url.PathUnescape(text)
	s.Must(err)
	return strings.ToValidUTF8(plain, "\uFFFD")
}

// cutSelector pops a selector, and returns its class and what lies between its outer braces.
func cutSelector(s *ws.Stack) (class, inside string) {
	text := s.Text("a selector")
	class, inside, _ = strings.Cut(text, "{")
	inside, closed := strings.CutSuffix(inside, "}")
	if class == "" || !closed {
		s.Expect("a selector, as in class{labels}", text)
	}
	return unescaped(s, class), inside
}

// conditions returns a map from each key to = and a value, or to ~ and a pattern.
func conditions(s *ws.Stack, text string) *ws.Map {
	m := ws.NewMap()
	for pair := range strings.SplitSeq(text, ",") {
		if pair = strings.TrimSpace(pair); pair == "" {
			continue
		}
		sign := "="
		if !strings.Contains(pair, sign) {
			sign = "~"
		}
		key, value, found := strings.Cut(pair, sign)
		if s.Alloc(1, 128); !found {
			s.Expect("key=value or key~pattern", pair)
		}
		m.Put(unescaped(s, key), sign+unescaped(s, value))
	}
	return m
}

// textTest returns the test that =text, ~pattern or plain text stands for.
func textTest(s *ws.Stack, condition string) func(string) bool {
	pattern, isPattern := strings.CutPrefix(condition, "~")
	if !isPattern {
		return func(text string) bool { return text == strings.TrimPrefix(condition, "=") }
	}
	s.Alloc(len(pattern)+16, 256)
	re, err := javare.Compile(pattern)
	s.Must(err)
	return func(text string) bool {
		s.Tick()
		matches, err := re.Match(text)
		s.Must(err)
		return matches
	}
}

// labelsTest returns a test of labels, for which a key that they lack is sought in others. key= wants the key to be absent.
func labelsTest(s *ws.Stack, text string) func(labels, others gts.Labels) bool {
	entries := conditions(s, text).Entries()
	tests := make([]func(string) bool, len(entries))
	for i, e := range entries {
		tests[i] = textTest(s, e.Value.(string))
	}
	return func(labels, others gts.Labels) bool {
		for i, e := range entries {
			value, found := labels.Get(e.Key.(string))
			if !found {
				value, found = others.Get(e.Key.(string))
			}
			if found == (e.Value == "=") || (found && !tests[i](value)) {
				return false
			}
		}
		return true
	}
}

func metaMatch(s *ws.Stack) {
	class, inside := cutSelector(s)
	labels, attributes, apart := strings.Cut(inside, "}{")
	if strings.Contains(labels+attributes, "}") {
		s.Failf("expects class{labels} or class{labels}{attributes}; write a closing brace in a value as %%7D")
	}
	classMatches, labelsMatch, attributesMatch := textTest(s, class), labelsTest(s, labels), labelsTest(s, attributes)
	ws.Each(s, seriesOrEncoder, func(v any) any {
		md := metadataOf(s, v)
		others := md.Attributes
		if apart {
			others = nil
		}
		return classMatches(md.Class) && labelsMatch(md.Labels, others) && attributesMatch(md.Attributes, nil)
	})
}
