package erasure

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Filter tells which of some erasures reach a series, by their ids and conditions. It is safe for concurrent use.
type Filter struct {
	// byIdentity holds the erasures by the key of their ids and digests, which is empty for this deployment's.
	byIdentity map[string]*ringFilter
	erasures   int
}

// newFilter returns a filter of some erasures, which it keeps. ring is this deployment's.
func newFilter(ring *keys.Ring, erasures []Erasure) (*Filter, error) {
	f := &Filter{byIdentity: map[string]*ringFilter{}, erasures: len(erasures)}
	for i := range erasures {
		e := &erasures[i]
		part := f.byIdentity[string(e.identity)]
		if part == nil {
			part = &ringFilter{ring: ring, bySeries: map[keys.ID][]*Erasure{}, byCondition: map[string][]compiled{}}
			if e.identity != nil {
				part.ring = keys.RingOfIdentity(e.identity)
			}
			f.byIdentity[string(e.identity)] = part
		}
		if err := part.add(e); err != nil {
			return nil, fmt.Errorf("compiling the conditions of erasure %s: %w", e.ID, err)
		}
	}
	return f, nil
}

// Len returns the number of erasures.
func (f *Filter) Len() int { return f.erasures }

// Spans returns the times to leave out of a series.
func (f *Filter) Spans(s *gts.Series) []gts.Span {
	var spans []gts.Span
	for _, e := range f.reaching(s) {
		spans = append(spans, e.Span())
	}
	return spans
}

// reaching returns the erasures that matched a series or would have, each once.
func (f *Filter) reaching(s *gts.Series) []*Erasure {
	var all []*Erasure
	for _, part := range f.byIdentity {
		id := part.ring.ID(s)
		for _, e := range slices.Concat(part.bySeries[id], part.bySeries[id.Principal()], part.metBy(s)) {
			if !slices.Contains(all, e) {
				all = append(all, e)
			}
		}
	}
	return all
}

// ringFilter is the erasures that were made under one key ring.
type ringFilter struct {
	ring     *keys.Ring
	bySeries map[keys.ID][]*Erasure
	// byCondition holds each erasure under its last digest, or if it has none under its app's name.
	byCondition map[string][]compiled
}

// compiled is an erasure with those of its conditions that are not digests.
type compiled struct {
	erasure *Erasure
	others  match.Selector
}

func (f *ringFilter) add(e *Erasure) error {
	for _, id := range e.IDs {
		f.bySeries[id] = append(f.bySeries[id], e)
	}
	if e.Conditions == nil {
		return nil
	}
	var matchers []gts.Matcher
	for _, m := range e.Conditions.Others {
		matchers = append(matchers, gts.Matcher{Key: m.Key, Op: gts.Op(m.Op), Value: m.Value})
	}
	others, err := match.CompileAll(matchers)
	if err != nil {
		return err
	}
	key := e.App
	if digests := e.Conditions.Digests; len(digests) > 0 {
		key = string(digests[len(digests)-1])
	}
	f.byCondition[key] = append(f.byCondition[key], compiled{erasure: e, others: others})
	return nil
}

// metBy returns the erasures whose conditions a series meets.
func (f *ringFilter) metBy(s *gts.Series) []*Erasure {
	if len(f.byCondition) == 0 {
		return nil
	}
	var met []*Erasure
	has := digestsOf(f.ring, s)
	collect := func(key string) {
		for _, c := range f.byCondition[key] {
			if c.isMetBy(s, has) {
				met = append(met, c.erasure)
			}
		}
	}
	collect(s.App)
	for digest := range has {
		collect(digest)
	}
	return met
}

// isMetBy reports whether a series, which has those digests, meets all the erasure's conditions.
func (c compiled) isMetBy(s *gts.Series, has digests) bool {
	conditions := c.erasure.Conditions
	reach := reachOf(!conditions.GetLabelsOnly())
	if c.erasure.App != s.App || !has.all(conditions.Scope, match.LabelsOnly) {
		return false
	}
	return has.all(conditions.Digests, reach) && meets(s, c.others, reach)
}

// digests holds the digests of a series' classes, labels and attributes, each with the reach that it takes to see it.
type digests map[string]match.Reach

func digestsOf(ring *keys.Ring, s *gts.Series) digests {
	has := digests{}
	for _, l := range slices.Concat(classesOf(s), s.Labels) {
		has[string(conditionDigest(ring, s.App, l))] = match.LabelsOnly
	}
	for _, l := range s.Attributes {
		has[string(conditionDigest(ring, s.App, l))] = match.LabelsAndAttributes
	}
	return has
}

// all reports whether the series has every wanted digest within reach.
func (d digests) all(wanted [][]byte, reach match.Reach) bool {
	for _, digest := range wanted {
		needs, has := d[string(digest)]
		if !has || (needs == match.LabelsAndAttributes && reach == match.LabelsOnly) {
			return false
		}
	}
	return true
}
