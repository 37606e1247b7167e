package gts

import "slices"

// StaleBits is the NaN with which Prometheus marks the end of a series. It is stored like any double, but is no value:
// computations and charts skip it.
const StaleBits = 0x7ff0000000000002

// IsStale reports whether v is a stale marker: that double, or a histogram that has it for its sum.
func (v Value) IsStale() bool {
	return (v.Kind == KindDouble && v.Bits == StaleBits) || (v.Kind == KindHistogram && isStaleHistogram(v.Bytes))
}

// WithoutStale returns the points that are no stale markers, which may be none. It may return ps itself.
func (ps *Points) WithoutStale() *Points {
	if !slices.Contains(ps.Values, StaleBits) && !ps.HasHistogram() {
		return ps
	}
	kept := new(Points)
	var p Point
	for i := range ps.Len() {
		ps.Get(i, &p)
		if !p.IsStale() {
			kept.Append(&p)
		}
	}
	return kept
}
