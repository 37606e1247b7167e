package gts

import (
	"cmp"
	"math"
	"slices"
)

// Span is a range of timestamps, both ends included. It is empty if First is after Last.
type Span struct{ First, Last int64 }

// AllTime returns the span of every timestamp.
func AllTime() Span { return Span{First: math.MinInt64, Last: math.MaxInt64} }

// Empty reports whether s holds no timestamp.
func (s Span) Empty() bool { return s.First > s.Last }

// Contains reports whether t is in s.
func (s Span) Contains(t int64) bool { return s.First <= t && t <= s.Last }

// AnyContains reports whether t is in one of the spans.
func AnyContains(spans []Span, t int64) bool {
	return slices.ContainsFunc(spans, func(s Span) bool { return s.Contains(t) })
}

// Covers reports whether all of o is in s.
func (s Span) Covers(o Span) bool { return s.First <= o.First && o.Last <= s.Last }

// Intersect returns the timestamps that are in both.
func (s Span) Intersect(o Span) Span {
	return Span{First: max(s.First, o.First), Last: min(s.Last, o.Last)}
}

// Overlaps reports whether a timestamp is in both.
func (s Span) Overlaps(o Span) bool { return !s.Intersect(o).Empty() }

// Before returns the part of s that is earlier than t.
func (s Span) Before(t int64) Span {
	if t == math.MinInt64 {
		return Span{First: 0, Last: -1}
	}
	return Span{First: s.First, Last: min(s.Last, t-1)}
}

// After returns the part of s that is later than t.
func (s Span) After(t int64) Span {
	if t == math.MaxInt64 {
		return Span{First: 0, Last: -1}
	}
	return Span{First: max(s.First, t+1), Last: s.Last}
}

// AddTime returns t+d. If that overflows it returns the nearest timestamp and false.
func AddTime(t, d int64) (int64, bool) {
	switch sum := t + d; {
	case d > 0 && sum < t:
		return math.MaxInt64, false
	case d < 0 && sum > t:
		return math.MinInt64, false
	default:
		return sum, true
	}
}

// Nothing returns an empty span, which Join leaves out.
func Nothing() Span { return Span{First: math.MaxInt64, Last: math.MinInt64} }

// Join returns the least span that covers both.
func (s Span) Join(o Span) Span { return Span{First: min(s.First, o.First), Last: max(s.Last, o.Last)} }

// Union returns the timestamps of some spans as spans that are in order, not empty, and do not overlap.
func Union(spans []Span) []Span {
	sorted := slices.DeleteFunc(slices.Clone(spans), Span.Empty)
	slices.SortFunc(sorted, func(a, b Span) int { return cmp.Compare(a.First, b.First) })
	var union []Span
	for _, s := range sorted {
		last := len(union) - 1
		if last >= 0 && union[last].Overlaps(s) {
			union[last] = union[last].Join(s)
		} else {
			union = append(union, s)
		}
	}
	return union
}

// Without returns, in order, the parts of s that lie in none of some spans.
func (s Span) Without(spans []Span) []Span {
	var parts []Span
	for _, cut := range Union(spans) {
		parts = append(parts, s.Before(cut.First))
		s = s.After(cut.Last)
	}
	return slices.DeleteFunc(append(parts, s), Span.Empty)
}
