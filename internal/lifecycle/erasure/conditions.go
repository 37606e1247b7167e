package erasure

import (
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// A backup may hold a series that was not there when an erasure looked. So an erasure keeps its conditions too:
// a keyed hash of each exact one, which names nobody, and its regular expressions.

func conditionDigest(ring *keys.Ring, app string, l gts.Label) []byte {
	return ring.Digest("erased condition", encoder.AppendLabels(nil, app, gts.Labels{l}))
}

func conditionsOf(ring *keys.Ring, app string, scope gts.Labels, s *selection) *proto.Conditions {
	conditions := &proto.Conditions{LabelsOnly: new(!s.attributes)}
	for _, l := range scope {
		conditions.Scope = append(conditions.Scope, conditionDigest(ring, app, l))
	}
	for _, m := range s.selector.All() {
		if m.Op == gts.Equals {
			conditions.Digests = append(conditions.Digests, conditionDigest(ring, app, gts.Label{Key: m.Key, Value: m.Value}))
		} else {
			conditions.Others = append(conditions.Others, &proto.Matcher{Key: m.Key, Op: int8(m.Op), Value: m.Value})
		}
	}
	return conditions
}

// condition is one of a selector's, ready to be tested.
type condition struct {
	gts.Matcher
	pattern func(string) bool
}

// compileCondition leaves the backtracking engine to the patterns that need it. A match that takes that one
// too long counts as failed, which is what nearly all such are: the series at hand is not at fault, and must not be held up.
func compileCondition(m gts.Matcher) (condition, error) {
	if m.Op != gts.Matches {
		return condition{Matcher: m}, nil
	}
	re, err := match.CompilePattern(m.Value)
	return condition{m, func(value string) bool {
		matches, _ := re.Match(value)
		return matches
	}}, err
}

// holds reports whether a series meets the condition, by its class, its labels or, if so asked, its attributes.
// A series' annotations meet what it meets.
func (c *condition) holds(s *gts.Series, attributes bool) bool {
	if c.Key == "" {
		return slices.ContainsFunc(classesOf(s), func(class gts.Label) bool { return c.accepts(class.Value) })
	}
	value, has := s.Labels.Get(c.Key)
	if !has && (attributes || c.Op == gts.Absent) {
		value, has = s.Attributes.Get(c.Key)
	}
	if c.Op == gts.Absent {
		return !has
	}
	return has && c.accepts(value)
}

func (c *condition) accepts(value string) bool {
	if c.Op == gts.Matches {
		return c.pattern(value)
	}
	return value == c.Value
}

// classesOf returns, under the empty key, a series' class and, if it holds another's annotations, that one's.
func classesOf(s *gts.Series) gts.Labels {
	if principal, isCompanion := strings.CutPrefix(s.Class, gts.CompanionPrefix); isCompanion {
		return gts.Labels{{Value: s.Class}, {Value: principal}}
	}
	return gts.Labels{{Value: s.Class}}
}

func allHold(conditions []condition, s *gts.Series, attributes bool) bool {
	return !slices.ContainsFunc(conditions, func(c condition) bool { return !c.holds(s, attributes) })
}

// Filter tells which of some erasures reach a series, without their selectors.
type Filter struct {
	// byIdentity holds the erasures by the key of their ids and digests, which is empty for this deployment's.
	byIdentity map[string]*ringFilter
	// Erasures is how many it holds.
	Erasures int
}

// ringFilter is the erasures that were made under one key ring.
type ringFilter struct {
	ring     *keys.Ring
	bySeries map[keys.ID][]*Erasure
	// byCondition holds each erasure under its last digest, or if it has none under its app's name.
	byCondition map[string][]conditioned
}

type conditioned struct {
	*Erasure
	others []condition
}

func newFilter(ring *keys.Ring, erasures []Erasure) (*Filter, error) {
	f := &Filter{byIdentity: map[string]*ringFilter{}, Erasures: len(erasures)}
	for i := range erasures {
		e := &erasures[i]
		part := f.byIdentity[string(e.identity)]
		if part == nil {
			part = &ringFilter{ring: ring, bySeries: map[keys.ID][]*Erasure{}, byCondition: map[string][]conditioned{}}
			if e.identity != nil {
				part.ring = keys.RingOfIdentity(e.identity)
			}
			f.byIdentity[string(e.identity)] = part
		}
		if err := part.add(e); err != nil {
			return nil, err
		}
	}
	return f, nil
}

func (f *ringFilter) add(e *Erasure) error {
	for _, id := range e.IDs {
		f.bySeries[id] = append(f.bySeries[id], e)
	}
	if e.Conditions == nil {
		return nil
	}
	compiled := conditioned{Erasure: e}
	for _, m := range e.Conditions.Others {
		c, err := compileCondition(gts.Matcher{Key: m.Key, Op: gts.Op(m.Op), Value: m.Value})
		if err != nil {
			return err
		}
		compiled.others = append(compiled.others, c)
	}
	key := e.App
	if n := len(e.Conditions.Digests); n > 0 {
		key = string(e.Conditions.Digests[n-1])
	}
	f.byCondition[key] = append(f.byCondition[key], compiled)
	return nil
}

// reaching returns the erasures that matched a series or would have, each once.
func (f *Filter) reaching(s *gts.Series) []*Erasure {
	var all []*Erasure
	for _, part := range f.byIdentity {
		id := part.ring.ID(s)
		for _, e := range slices.Concat(part.bySeries[id], part.bySeries[id.Principal()], part.meeting(s)) {
			if !slices.Contains(all, e) {
				all = append(all, e)
			}
		}
	}
	return all
}

// meeting returns the erasures whose conditions a series meets.
func (f *ringFilter) meeting(s *gts.Series) (all []*Erasure) {
	if len(f.byCondition) == 0 {
		return nil
	}
	// isLabel holds the digests of what the series has, and is false for those of attributes.
	isLabel := map[string]bool{s.App: true}
	for _, l := range slices.Concat(classesOf(s), s.Labels) {
		isLabel[string(conditionDigest(f.ring, s.App, l))] = true
	}
	for _, l := range s.Attributes {
		isLabel[string(conditionDigest(f.ring, s.App, l))] = false
	}
	hasAll := func(digests [][]byte, attributes bool) bool {
		return !slices.ContainsFunc(digests, func(digest []byte) bool {
			label, has := isLabel[string(digest)]
			return !has || (!label && !attributes)
		})
	}
	for key := range isLabel {
		for _, e := range f.byCondition[key] {
			attributes := !e.Conditions.GetLabelsOnly()
			if e.App == s.App && hasAll(e.Conditions.Scope, false) && hasAll(e.Conditions.Digests, attributes) && allHold(e.others, s, attributes) {
				all = append(all, e.Erasure)
			}
		}
	}
	return all
}

// Spans returns the times to leave out of a series.
func (f *Filter) Spans(s *record.Series) (spans []gts.Span) {
	for _, e := range f.reaching(&s.Series) {
		spans = append(spans, e.Span())
	}
	return spans
}
