package erasure

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/lifecycle/conditions"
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
		ofRing := f.byIdentity[string(e.identity)]
		if ofRing == nil {
			ofRing = newRingFilter(ring, e.identity)
			f.byIdentity[string(e.identity)] = ofRing
		}
		for index := range e.parts {
			if err := ofRing.add(partRef{erasure: e, index: index}); err != nil {
				return nil, fmt.Errorf("compiling the conditions of erasure %s: %w", e.ID, err)
			}
		}
	}
	return f, nil
}

// Len returns the number of erasures.
func (f *Filter) Len() int { return f.erasures }

// Spans returns the times to leave out of a series.
func (f *Filter) Spans(s *gts.Series) []gts.Span {
	var spans []gts.Span
	for _, ref := range f.reaching(s) {
		spans = append(spans, ref.part().span)
	}
	return spans
}

// partRef is a part of an erasure.
type partRef struct {
	erasure *Erasure
	index   int
}

func (r partRef) part() *part { return &r.erasure.parts[r.index] }

// reaching returns the parts that matched a series or would have, each once.
func (f *Filter) reaching(s *gts.Series) []partRef {
	var all []partRef
	for _, ofRing := range f.byIdentity {
		id := ofRing.ring.ID(s)
		for _, ref := range slices.Concat(ofRing.bySeries[id], ofRing.bySeries[id.Principal()], ofRing.byConditions.MetBy(s)) {
			if !slices.Contains(all, ref) {
				all = append(all, ref)
			}
		}
	}
	return all
}

// ringFilter is the erasures that were made under one key ring.
type ringFilter struct {
	ring         *keys.Ring
	bySeries     map[keys.ID][]partRef
	byConditions *conditions.Index[partRef]
}

// newRingFilter returns an empty one for the ring with an identity, or with nil for this deployment's.
func newRingFilter(ring *keys.Ring, identity []byte) *ringFilter {
	if identity != nil {
		ring = keys.RingOfIdentity(identity)
	}
	return &ringFilter{ring: ring, bySeries: map[keys.ID][]partRef{}, byConditions: conditions.NewIndex[partRef](ring)}
}

func (f *ringFilter) add(ref partRef) error {
	p := ref.part()
	for _, id := range p.ids {
		f.bySeries[id] = append(f.bySeries[id], ref)
	}
	if p.conditions == nil {
		return nil
	}
	return f.byConditions.Add(ref.erasure.App, p.conditions, ref)
}
