// Package conditions keeps a selector in a form that names nobody, and tells which series meet it.
//
// An exact condition is kept as a keyed hash, against which only a holder of the key ring can test a guess. The others,
// such as regular expressions, cannot be hashed, and are kept as they are.
package conditions

import (
	"bytes"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Of returns what is kept of a selector, within the reach of a token of that app with the labels of scope.
func Of(ring *keys.Ring, app string, scope gts.Labels, selector gts.Selector, reach match.Reach) *proto.Conditions {
	kept := &proto.Conditions{LabelsOnly: new(reach == match.LabelsOnly)}
	for _, l := range scope {
		kept.Scope = append(kept.Scope, digestOf(ring, app, l))
	}
	for _, m := range selector.All() {
		if m.Op == gts.Equals {
			kept.Digests = append(kept.Digests, digestOf(ring, app, gts.Label{Key: m.Key, Value: m.Value}))
		} else {
			kept.Others = append(kept.Others, &proto.Matcher{Key: m.Key, Op: int8(m.Op), Value: m.Value})
		}
	}
	return kept
}

// Within reports whether some conditions reach no further than a token of their app with those labels.
func Within(ring *keys.Ring, app string, kept *proto.Conditions, labels gts.Labels) bool {
	for _, l := range labels {
		wanted := digestOf(ring, app, l)
		if !slices.ContainsFunc(kept.Scope, func(digest []byte) bool { return bytes.Equal(digest, wanted) }) {
			return false
		}
	}
	return true
}

// Backtracking returns a regular expression of a selector with which a match may take too long, and so count as failed in Meets.
func Backtracking(selector gts.Selector) (pattern string, found bool) {
	for _, m := range selector.All() {
		condition, err := match.CompileCondition(m)
		if err != nil || condition.Backtracks() {
			return m.Value, true
		}
	}
	return "", false
}

// digestOf returns the keyed hash of a label, an attribute or, under the empty key, a class.
func digestOf(ring *keys.Ring, app string, l gts.Label) []byte {
	return ring.Digest("erased condition", encoder.AppendLabels(nil, app, gts.Labels{l}))
}

// Meets reports whether a series meets every condition. It differs from conditions.Matches in two ways.
//
// A series' annotations meet what it meets, so that they go with it. And a match that backtracks for too long counts as
// failed, which is what nearly all such are: the series at hand is not at fault, and must not be held up.
func Meets(s *gts.Series, conditions match.Selector, reach match.Reach) bool {
	for i := range conditions {
		c := &conditions[i]
		holds, _ := c.HoldsFor(s, reach)
		if !holds && !holdsForPrincipal(c, s) {
			return false
		}
	}
	return true
}

// holdsForPrincipal reports whether s holds the annotations of a series whose class meets c.
func holdsForPrincipal(c *match.Condition, s *gts.Series) bool {
	principal, isCompanion := strings.CutPrefix(s.Class, gts.CompanionPrefix)
	if c.Key != "" || !isCompanion {
		return false
	}
	accepts, _ := c.Accepts(principal) // as in Meets
	return accepts
}

// ClassesOf returns, under the empty key, a series' class and, if it holds another's annotations, that one's.
func ClassesOf(s *gts.Series) gts.Labels {
	if principal, isCompanion := strings.CutPrefix(s.Class, gts.CompanionPrefix); isCompanion {
		return gts.Labels{{Value: s.Class}, {Value: principal}}
	}
	return gts.Labels{{Value: s.Class}}
}

// ReachOf returns what of a series counts, if its attributes do or do not.
func ReachOf(attributes bool) match.Reach {
	if attributes {
		return match.LabelsAndAttributes
	}
	return match.LabelsOnly
}
