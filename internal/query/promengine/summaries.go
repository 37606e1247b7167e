package promengine

import (
	"math"

	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// A block that no step's span cuts need not be decoded: two samples, at its first time and its last, can stand in for all of its.

const (
	// largestSummarized is so low that no number of such sums can add up to an infinity.
	largestSummarized = 1e200
	// A summary's sum is off by 2⁻⁴² of itself at most. So one that is up to cancelledAtMost times the whole leaves that within 10⁻¹⁰.
	cancelledAtMost = 256
)

// standIns returns the values of the two samples that give a function the same result as a block's, if there are such.
type standIns func(s *cells.Summary) (first, last float64, ok bool)

// standIns returns those of the window's function, or nil if it needs every sample.
func (w *window) standIns() standIns {
	ends := func(s *cells.Summary) (float64, float64, bool) { return numberOf(s.First), numberOf(s.Last), true }
	if w.call == nil {
		return ends
	}
	switch w.call.Func.Name {
	case "first_over_time", "last_over_time", "count_over_time", "present_over_time", "delta":
		return ends
	case "min_over_time", "max_over_time":
		return func(s *cells.Summary) (float64, float64, bool) { return numberOf(s.Least), numberOf(s.Greatest), true }
	case "rate", "increase":
		return func(s *cells.Summary) (float64, float64, bool) {
			return numberOf(s.First), numberOf(s.Last), s.Resets == 0
		}
	case "sum_over_time", "avg_over_time":
		return func(s *cells.Summary) (float64, float64, bool) {
			hasOneSign := numberOf(s.Least) >= 0 || numberOf(s.Greatest) <= 0
			return s.Sum, 0, hasOneSign && math.Abs(s.Sum) < largestSummarized
		}
	}
	return nil
}

func numberOf(v gts.Value) float64 {
	number, _ := prom.SampleOf(gts.Shape(v.Kind), v.Bits)
	return number
}

// summarizedBlock is one for which two samples stand in.
type summarizedBlock struct {
	last   int64
	points int
	sum    float64
}

// addSummary is add for a block that it takes without its points.
func (s *slider) addSummary(series int, summary *cells.Summary, standIns standIns) (taken, more bool) {
	s.moveTo(series)
	first, last := prom.Millis(summary.Span.First), prom.Millis(summary.Span.Last)
	everyPointCounts := summary.LeastStep >= 1000 && last != s.samples.oldest
	if !everyPointCounts || first == last || s.window.cuts(first, last) {
		return false, true
	}
	firstValue, lastValue, ok := standIns(summary)
	if !ok {
		return false, true
	}

	s.samples.makeRoom(2)
	s.samples.prependOne(last, lastValue)
	s.samples.prependOne(first, firstValue)
	s.samples.oldest = first
	s.summarized = append(s.summarized, summarizedBlock{last: last, points: summary.Count, sum: summary.Sum})
	s.slide(first)
	return true, s.step >= 0
}

// cuts reports whether the span of any step has some of the times from first to last, but not all.
func (w *window) cuts(first, last int64) bool {
	stepsBefore := func(t int64) int64 { return min(max(w.grid.indexBy(t-1)+1, 0), w.grid.steps) }
	endsWithin := func(shift int64) bool { return stepsBefore(first+shift) != stepsBefore(last+shift) }
	return endsWithin(w.offset) || endsWithin(w.offset+w.width)
}

// countSummarized adds to the count of the stretch the points that its samples stand in for, and notes whether its sum may be inexact.
func (s *slider) countSummarized() {
	times := s.stretch.times
	for len(s.summarized) > 0 && s.summarized[0].last > times[len(times)-1] {
		s.summarized = s.summarized[1:]
	}
	magnitude := 0.0
	for _, block := range s.summarized {
		if block.last < times[0] {
			break
		}
		s.stretch.count += block.points - 2
		magnitude += math.Abs(block.sum)
	}
	addsUp := s.window.isCallOf("sum_over_time") || s.window.isCallOf("avg_over_time")
	if !addsUp || s.stretch.count == len(times) {
		return
	}
	sum, lost := kernel.CompensatedSum(s.stretch.values)
	if math.IsNaN(lost) || magnitude > cancelledAtMost*math.Abs(sum+lost) {
		s.isInexact = true
	}
}
