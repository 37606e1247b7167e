package gts

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/javare"
)

// Op is how a Matcher compares. The numbers travel between daemons.
type Op int8

// The comparisons.
const (
	Equals  Op = iota
	Matches    // a Java regular expression, anchored at both ends
	Absent     // the key is neither a label nor an attribute
	// NotEquals and NotMatches want the key, with another value. The text of a selector cannot say them.
	NotEquals
	NotMatches
)

// TakesPattern reports whether the value that goes with the comparison is a regular expression.
func (op Op) TakesPattern() bool { return op == Matches || op == NotMatches }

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

// ParseSelector reads name{k=v,j~re}, =name{} or ~re{}. As in Warp 10, conditions on internal labels are dropped,
// and of those on one key the last counts.
func ParseSelector(text string) (Selector, error) {
	return parseSelector(text, func(Matcher, []Matcher) error { return nil })
}

// ParseStrictSelector is ParseSelector for where a dropped condition would do harm, as in a delete. It refuses
// two conditions on one key and, unless app is empty, a condition that names another app.
func ParseStrictSelector(text, app string) (Selector, error) {
	return parseSelector(text, func(m Matcher, earlier []Matcher) error {
		if slices.ContainsFunc(earlier, func(other Matcher) bool { return other.Key == m.Key && other != m }) {
			return fmt.Errorf("the key '%s' is given twice; for either of two values write key~a|b", Excerpt(m.Key))
		}
		if app != "" && m.Key == AppLabel && m.Op == Equals && m.Value != app {
			return fmt.Errorf("it names the app '%s', and the token is for another", Excerpt(m.Value))
		}
		return nil
	})
}

// parseSelector shows allow each condition, with those before it.
func parseSelector(text string, allow func(m Matcher, earlier []Matcher) error) (Selector, error) {
	s, err := readSelector(text, allow)
	if err != nil {
		return Selector{}, fault.Invalid.Errorf("Invalid selector '%s': %w", Excerpt(text), err)
	}
	return s, nil
}

func readSelector(text string, allow func(m Matcher, earlier []Matcher) error) (Selector, error) {
	class, conditions, ok := CutSelector(text)
	if !ok {
		return Selector{}, errors.New("a selector is written class{labels}, such as temp{} or ~.*{room=a}")
	}
	if closesEarly(conditions) {
		return Selector{}, errors.New("only one pair of braces is allowed; write a brace in a value as %7B or %7D")
	}
	s := Selector{Class: ClassMatcher(class)}
	var err error
	s.Class.Value, err = Unescape(s.Class.Value)
	if err != nil {
		return Selector{}, err
	}
	for condition := range SplitConditions(conditions) {
		m, err := parseMatcher(condition)
		if err != nil {
			return Selector{}, fmt.Errorf("%q: %w", Excerpt(condition), err)
		}
		if err := allow(m, s.Matchers); err != nil {
			return Selector{}, err
		}
		s.Matchers = slices.DeleteFunc(s.Matchers, func(earlier Matcher) bool { return earlier.Key == m.Key })
		if !IsInternal(m.Key) {
			s.Matchers = append(s.Matchers, m)
		}
		if len(s.Matchers) > MaxMatchers { // which Check refuses
			break
		}
	}
	return s, s.Check()
}

// AbsentKey returns the key of a condition without a value, if there is one. That is what a shell
// variable which is not set makes of key=$VALUE, and it matches every series that lacks the key.
func (s Selector) AbsentKey() (string, bool) {
	for _, m := range s.Matchers {
		if m.Op == Absent {
			return m.Key, true
		}
	}
	return "", false
}

// Check refuses too many conditions, and a regular expression that is none.
func (s Selector) Check() error {
	if len(s.Matchers) > MaxMatchers {
		return fmt.Errorf("it has more conditions than the limit of %d", MaxMatchers)
	}
	for _, m := range s.All() {
		if !m.Op.TakesPattern() {
			continue
		}
		if err := javare.Check(m.Value); err != nil {
			return err
		}
	}
	return nil
}

// closesEarly reports whether a brace closes before one opens, as when two selectors run together.
// A regular expression's own braces, as in a{2}, open first.
func closesEarly(conditions string) bool {
	before, _, closes := strings.Cut(conditions, "}")
	return closes && !strings.Contains(before, "{")
}

func parseMatcher(condition string) (Matcher, error) {
	key, test, ok := CutCondition(condition)
	if !ok {
		return Matcher{}, errors.New("want key=value or key~regexp")
	}
	m := KeyMatcher(key, test)
	decoded, err := unescapeLabel([]byte(m.Key), []byte(m.Value))
	if err != nil {
		return Matcher{}, err
	}
	return Matcher{Key: decoded.Key, Op: m.Op, Value: decoded.Value}, nil
}
