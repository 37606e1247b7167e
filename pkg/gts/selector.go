package gts

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/javare"
)

// Op is how a Matcher compares. The numbers travel between daemons.
type Op int8

// The comparisons.
const (
	Equals  Op = iota
	Matches    // a Java regular expression, anchored at both ends
	Absent     // the key is neither a label nor an attribute
)

// Matcher is one condition of a selector.
type Matcher struct {
	Key   string // empty for the class
	Op    Op
	Value string
}

// Selector picks series by class, and by labels or attributes.
type Selector struct {
	Class    Matcher
	Matchers []Matcher
}

// Everything returns the selector of every series. ~.*{} is not quite: it leaves out a class with a line break.
func Everything() Selector { return Selector{Class: Matcher{Op: Matches, Value: "(?s).*"}} }

// All returns the condition on the class, then the others.
func (s Selector) All() []Matcher { return append([]Matcher{s.Class}, s.Matchers...) }

// ParseSelector reads name{k=v,j~re}, =name{} or ~re{}. Conditions on internal labels are dropped.
func ParseSelector(text string) (Selector, error) {
	s, err := parseSelector([]byte(text))
	if err != nil {
		return Selector{}, fault.Invalid.Errorf("Invalid selector '%s': %w", Excerpt(text), err)
	}
	return s, nil
}

func parseSelector(text []byte) (s Selector, err error) {
	class, rest, opened := cut(text, '{')
	pairs, closed := bytes.CutSuffix(rest, []byte("}"))
	switch {
	case !opened || !closed || len(class) == 0:
		return s, errors.New("a selector is written class{labels}, such as temp{} or ~.*{room=a}")
	case closesEarly(pairs):
		return s, errors.New("only one pair of braces is allowed; write a brace in a value as %7B or %7D")
	case class[0] == '~':
		s.Class.Op, class = Matches, class[1:]
	case class[0] == '=':
		class = class[1:]
	}
	if s.Class.Value, err = unescapeString(class); err != nil {
		return s, err
	}
	for pair := range bytes.SplitSeq(pairs, []byte(",")) {
		if pair = trim(pair); len(pair) == 0 {
			continue
		}
		m, err := parseMatcher(pair)
		if err != nil {
			return s, fmt.Errorf("%q: %w", Excerpt(pair), err)
		}
		s.Matchers = slices.DeleteFunc(s.Matchers, func(earlier Matcher) bool { return earlier.Key == m.Key })
		if !IsInternal(m.Key) {
			s.Matchers = append(s.Matchers, m)
		}
		if len(s.Matchers) > MaxMatchers {
			break
		}
	}
	return s, s.Check()
}

// Check refuses too many conditions, and a regular expression that is none.
func (s Selector) Check() error {
	if len(s.Matchers) > MaxMatchers {
		return fmt.Errorf("it has more conditions than the limit of %d", MaxMatchers)
	}
	for _, m := range s.All() {
		if m.Op == Matches {
			if _, err := javare.Compile(m.Value); err != nil {
				return err
			}
		}
	}
	return nil
}

// closesEarly reports whether a brace closes before one opens, as when two selectors run together.
// A regular expression's own braces, as in a{2}, open first.
func closesEarly(pairs []byte) bool {
	before, _, closes := cut(pairs, '}')
	return closes && bytes.IndexByte(before, '{') < 0
}

func parseMatcher(pair []byte) (m Matcher, err error) {
	key, value, found := cut(pair, '=')
	if !found {
		if key, value, found = cut(pair, '~'); !found {
			return m, errors.New("want key=value or key~regexp")
		}
		m.Op = Matches
	} else if len(value) == 0 {
		m.Op = Absent
	}
	m.Key, m.Value, err = unescapePair(key, value)
	return m, err
}
