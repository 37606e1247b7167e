package erasure

import (
	"strings"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// conditionsOf returns what an erasure keeps of its selection, since a backup may hold a series that was not there when it
// looked: a keyed hash of each exact condition, which names nobody, and the other conditions as they are.
func conditionsOf(ring *keys.Ring, s *selection) *proto.Conditions {
	conditions := &proto.Conditions{LabelsOnly: new(!s.attributes)}
	for _, l := range s.scope {
		conditions.Scope = append(conditions.Scope, conditionDigest(ring, s.app, l))
	}
	for _, m := range s.selector.All() {
		if m.Op == gts.Equals {
			conditions.Digests = append(conditions.Digests, conditionDigest(ring, s.app, gts.Label{Key: m.Key, Value: m.Value}))
		} else {
			conditions.Others = append(conditions.Others, &proto.Matcher{Key: m.Key, Op: int8(m.Op), Value: m.Value})
		}
	}
	return conditions
}

// conditionDigest returns the keyed hash of a label, an attribute or, under the empty key, a class.
func conditionDigest(ring *keys.Ring, app string, l gts.Label) []byte {
	return ring.Digest("erased condition", encoder.AppendLabels(nil, app, gts.Labels{l}))
}

// meets reports whether a series meets every condition. It differs from conditions.Matches in two ways.
//
// A series' annotations meet what it meets, so that they go with it. And a match that backtracks for too long counts as
// failed, which is what nearly all such are: the series at hand is not at fault, and must not be held up.
func meets(s *gts.Series, conditions match.Selector, reach match.Reach) bool {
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
	accepts, _ := c.Accepts(principal) // as in meets
	return accepts
}

// classesOf returns, under the empty key, a series' class and, if it holds another's annotations, that one's.
func classesOf(s *gts.Series) gts.Labels {
	if principal, isCompanion := strings.CutPrefix(s.Class, gts.CompanionPrefix); isCompanion {
		return gts.Labels{{Value: s.Class}, {Value: principal}}
	}
	return gts.Labels{{Value: s.Class}}
}

func reachOf(attributes bool) match.Reach {
	if attributes {
		return match.LabelsAndAttributes
	}
	return match.LabelsOnly
}
