package frameworks

import (
	"net/url"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// condition reads =text, text or ~pattern.
func condition(s *ws.Stack, text string) func(s *ws.Stack, value string) bool {
	if pattern, is := strings.CutPrefix(text, "~"); is {
		re := compile(s, pattern)
		return func(s *ws.Stack, value string) bool { return matches(s, re, value) }
	}
	exact := strings.TrimPrefix(text, "=")
	return func(_ *ws.Stack, value string) bool { return value == exact }
}

func classTest(s *ws.Stack, text string) test {
	holds := condition(s, text)
	return func(s *ws.Stack, g *ws.Series) bool { return holds(s, g.Class) }
}

// source is where a key is looked for.
type source uint8

const (
	inLabels source = 1 << iota
	inAttributes
)

func (from source) get(g *ws.Series, key string) (value string, found bool) {
	if from&inLabels != 0 {
		value, found = g.Labels.Get(key)
	}
	if !found && from&inAttributes != 0 {
		value, found = g.Attributes.Get(key)
	}
	return value, found
}

func allOf(tests ...test) test {
	return func(s *ws.Stack, g *ws.Series) bool {
		return !slices.ContainsFunc(tests, func(passes test) bool { return !passes(s, g) })
	}
}

func pairsTest(s *ws.Stack, conditions gts.Labels, from source) test {
	var tests []test
	for _, c := range conditions {
		s.Alloc(1, 128)
		absent, holds := c.Value == "" || c.Value == "=", condition(s, c.Value)
		tests = append(tests, func(s *ws.Stack, g *ws.Series) bool {
			value, found := from.get(g, c.Key)
			return found != absent && (absent || holds(s, value))
		})
	}
	return allOf(tests...)
}

// selectorTest differs from gts.ParseSelector in taking attributes apart, and in keeping conditions on internal labels.
func selectorTest(s *ws.Stack, selector string) test {
	class, rest, _ := strings.Cut(selector, "{")
	labels, rest, closed := strings.Cut(rest, "}")
	attributes, opened := strings.CutPrefix(rest, "{")
	if class == "" || !closed || (rest != "" && (!opened || attributes == "" || strings.IndexByte(attributes, '}') != len(attributes)-1)) {
		s.Expect("class{labels} or class{labels}{attributes}", selector)
	}
	ofClass := classTest(s, unescape(s, class))
	if rest == "" {
		return allOf(ofClass, pairsTest(s, conditionsOf(s, labels), inLabels|inAttributes))
	}
	return allOf(ofClass, pairsTest(s, conditionsOf(s, labels), inLabels), pairsTest(s, conditionsOf(s, attributes[:len(attributes)-1]), inAttributes))
}

func unescape(s *ws.Stack, text string) string {
	plain, err := url.PathUnescape(text)
	s.Must(err)
	return plain
}

func conditionsOf(s *ws.Stack, text string) gts.Labels {
	var pairs []gts.Label
	for pair := range strings.SplitSeq(text, ",") {
		if pair = strings.TrimSpace(pair); pair == "" {
			continue
		}
		at := strings.IndexAny(pair, "=~")
		if s.Alloc(1, 32); at < 0 {
			s.Expect("key=value or key~pattern", pair)
		}
		pairs = append(pairs, gts.Label{Key: unescape(s, pair[:at]), Value: unescape(s, pair[at:])})
	}
	return gts.NewLabels(pairs...)
}
