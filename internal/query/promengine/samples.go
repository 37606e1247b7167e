package promengine

import (
	"math"
	"slices"

	"github.com/prometheus/prometheus/promql"

	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// samples holds some of one series' points as Prometheus sees them, the oldest first. Blocks come newest first, so it grows at its front.
type samples struct {
	// times and values have them from that index to their ends. Times are in milliseconds.
	times  []int64
	values []float64
	from   int
	// oldest is the time of the sample that was met last.
	oldest int64
}

// reset makes ready for a series, and keeps the memory.
func (s *samples) reset() {
	s.times, s.values = s.times[:cap(s.times)], s.values[:cap(s.times)]
	s.from = len(s.times)
	s.oldest = math.MaxInt64
}

func (s *samples) len() int { return len(s.times) - s.from }

// keepFirst drops all but the oldest n.
func (s *samples) keepFirst(n int) { s.times, s.values = s.times[:s.from+n], s.values[:s.from+n] }

// prepend adds a block that is older than those before. Of the samples in one millisecond the newest counts.
func (s *samples) prepend(block *gts.Points, withStale bool) {
	s.makeRoom(block.Len())
	if s.prependAll(block) {
		return
	}
	for i, micros := range slices.Backward(block.Times) {
		t := prom.Millis(micros)
		v, isSample := prom.SampleOf(block.Shapes[i], block.Values[i])
		if !isSample || t == s.oldest {
			continue
		}
		s.oldest = t
		if withStale || !isStale(v) {
			s.prependOne(t, v)
		}
	}
}

// prependOne needs room.
func (s *samples) prependOne(t int64, v float64) {
	s.from--
	s.times[s.from], s.values[s.from] = t, v
}

// prependAll is prepend for a block of which every point counts and has one kind, as in most. It reports whether the block is one.
func (s *samples) prependAll(block *gts.Points) bool {
	if !block.OneShape() || block.Times[0] < 0 || prom.Millis(block.Span().Last) == s.oldest {
		return false
	}
	from := s.from - block.Len()
	times, values := s.times[from:s.from], s.values[from:s.from]
	switch block.Shapes[0].Kind() {
	case gts.KindLong, gts.KindBool:
		if !convert(times, values, block.Times, block.Longs()) {
			return false
		}
	case gts.KindDouble:
		if !convert(times, values, block.Times, kernel.Doubles(block.Values)) {
			return false
		}
	default:
		return false
	}
	s.from = from
	s.oldest = s.times[from]
	return true
}

// convert sets samples to points whose times rise and are not negative. It gives up, and reports false, if two fall in one millisecond
// or one is a NaN, as a stale marker is.
func convert[T int64 | float64](times []int64, values []float64, micros []int64, numbers []T) bool {
	times, values, numbers = times[:len(micros)], values[:len(micros)], numbers[:len(micros)]
	before := int64(-1)
	for i, t := range micros {
		t = int64(uint64(t) / 1000)
		v := float64(numbers[i])
		if t == before || math.IsNaN(v) {
			return false
		}
		times[i], values[i] = t, v
		before = t
	}
	return true
}

func isStale(v float64) bool { return math.Float64bits(v) == gts.StaleBits }

// makeRoom has at least n places free at the front. It moves the samples only if that frees as many places as it moves.
func (s *samples) makeRoom(n int) {
	if s.from >= n {
		return
	}
	times, values := s.times[s.from:], s.values[s.from:]
	s.times, s.values = s.times[:cap(s.times)], s.values[:cap(s.times)]
	if needed := n + 2*len(times); len(s.times) < needed {
		s.times, s.values = make([]int64, needed), make([]float64, needed)
	}
	s.from = len(s.times) - len(times)
	copy(s.times[s.from:], times)
	copy(s.values[s.from:], values)
}

// appendPoints appends samples in Prometheus's form.
func appendPoints(dst []promql.FPoint, times []int64, values []float64) []promql.FPoint {
	dst = slices.Grow(dst, len(times))
	for i, t := range times {
		dst = append(dst, promql.FPoint{T: t, F: values[i]})
	}
	return dst
}
