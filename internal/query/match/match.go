// Package match decides which series a selector picks. The Directory, blocks, subscriptions and scripts all ask
// here, so that they cannot disagree.
//
// Compile a selector once, and test it as often as needed. What is compiled is safe for concurrent use.
package match

import (
	"github.com/weftdb/weft/pkg/gts"
)

// Condition is a compiled gts.Matcher.
type Condition struct {
	gts.Matcher
	pattern *Pattern // nil unless Value is a regular expression
}

// CompileCondition fails with fault.Invalid on a regular expression that is none.
func CompileCondition(m gts.Matcher) (Condition, error) {
	if !m.Op.TakesPattern() {
		return Condition{Matcher: m}, nil
	}
	pattern, err := CompilePattern(m.Value)
	return Condition{Matcher: m, pattern: pattern}, err
}

// Accepts reports whether a series that has this value for the key meets the condition.
// It fails only if the condition backtracks, and takes too long.
func (c *Condition) Accepts(value string) (bool, error) {
	switch c.Op {
	case gts.Equals:
		return value == c.Value, nil
	case gts.NotEquals:
		return value != c.Value, nil
	case gts.Matches:
		return c.pattern.Match(value)
	case gts.NotMatches:
		matches, err := c.pattern.Match(value)
		return !matches && err == nil, err
	default:
		return false, nil
	}
}

// Holds is Accepts for a series that may lack the key.
func (c *Condition) Holds(value string, present bool) (bool, error) {
	if !present {
		return c.Op == gts.Absent, nil
	}
	return c.Accepts(value)
}

// Literals returns every value that the condition accepts, if it lists them, so that an index can look them up. They must not be changed.
func (c *Condition) Literals() ([]string, bool) {
	switch {
	case c.Op == gts.Equals:
		return []string{c.Value}, true
	case c.Op == gts.Matches && c.pattern.literals != nil:
		return c.pattern.literals, true
	default:
		return nil, false
	}
}

// Backtracks reports whether Accepts can fail.
func (c *Condition) Backtracks() bool { return c.pattern != nil && c.pattern.Backtracks() }

// Reach says what of a series can meet a condition on a key.
type Reach bool

// The reaches. With either, a condition that a key be absent looks at the attributes too.
const (
	LabelsOnly          Reach = false
	LabelsAndAttributes Reach = true
)

// HoldsFor reports whether a series meets the condition. The empty key stands for its class.
func (c *Condition) HoldsFor(s *gts.Series, reach Reach) (bool, error) {
	if c.Key == "" {
		return c.Holds(s.Class, true)
	}
	value, present := s.Labels.Get(c.Key)
	if !present && (reach == LabelsAndAttributes || c.Op == gts.Absent) {
		value, present = s.Attributes.Get(c.Key)
	}
	return c.Holds(value, present)
}

// Selector is a compiled gts.Selector: conditions that must all hold.
type Selector []Condition

// Compile fails with fault.Invalid on a regular expression that is none.
func Compile(s gts.Selector) (Selector, error) { return CompileAll(s.All()) }

// CompileAll is Compile for any conditions.
func CompileAll(matchers []gts.Matcher) (Selector, error) {
	compiled := make(Selector, len(matchers))
	for i, m := range matchers {
		condition, err := CompileCondition(m)
		if err != nil {
			return nil, err
		}
		compiled[i] = condition
	}
	return compiled, nil
}

// Matches reports whether a series meets every condition. It fails only if one backtracks, and takes too long.
func (s Selector) Matches(series *gts.Series, reach Reach) (bool, error) {
	for i := range s {
		holds, err := s[i].HoldsFor(series, reach)
		if err != nil || !holds {
			return false, err
		}
	}
	return true, nil
}

// ByLabels reports whether a series that a selector matches does so without its attributes.
func ByLabels(selector gts.Selector, series *gts.Series) bool {
	for _, m := range selector.Matchers {
		_, isLabel := series.Labels.Get(m.Key)
		if !isLabel && m.Op != gts.Absent {
			return false
		}
	}
	return true
}
