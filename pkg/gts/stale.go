package gts

import "slices"

// StaleBits is the NaN with which Prometheus marks the end of a series. It is stored like any double, but is no value:
// computations and charts skip it.
const StaleBits = 0x7ff0000000000002

// IsStale reports whether v is a stale marker.
func (v Value) IsStale() bool { return v.Kind == KindDouble && v.Bits == StaleBits }

// WithoutStale returns ps itself if it holds no stale marker, and otherwise a copy without them, which may be empty.
func (ps *Points) WithoutStale() *Points {
	if !slices.Contains(ps.Values, StaleBits) {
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
