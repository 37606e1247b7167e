package promengine

import (
	"math"
	"slices"
	"sort"

	"github.com/prometheus/prometheus/promql"

	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// samples holds some of one series' points as Prometheus sees them, the oldest first. Blocks come newest first, so it grows at its front.
type samples struct {
	// room has them from that index to its end.
	room []promql.FPoint
	from int
	// oldest is the time of the sample that was met last.
	oldest int64
}

// reset makes ready for a series, and keeps the memory.
func (s *samples) reset() {
	s.room = s.room[:cap(s.room)]
	s.from = len(s.room)
	s.oldest = math.MaxInt64
}

func (s *samples) all() []promql.FPoint { return s.room[s.from:] }

// keepFirst drops all but the oldest n.
func (s *samples) keepFirst(n int) { s.room = s.room[:s.from+n] }

// prepend adds a block that is older than those before. Of the samples in one millisecond the newest counts.
func (s *samples) prepend(block *gts.Points, withStale bool) {
	s.makeRoom(block.Len())
	times := block.Times
	shapes, values := block.Shapes[:len(times)], block.Values[:len(times)]
	room, from, oldest := s.room, s.from, s.oldest
	for i, micros := range slices.Backward(times) {
		t := prom.Millis(micros)
		v, isSample := prom.SampleOf(shapes[i], values[i])
		if !isSample || t == oldest {
			continue
		}
		oldest = t
		if !withStale && isStale(v) {
			continue
		}
		from--
		room[from] = promql.FPoint{T: t, F: v}
	}
	s.from, s.oldest = from, oldest
}

func isStale(v float64) bool { return math.Float64bits(v) == gts.StaleBits }

// makeRoom has at least n places free at the front. It moves the samples only if that frees as many places as it moves.
func (s *samples) makeRoom(n int) {
	if s.from >= n {
		return
	}
	held := s.all()
	s.room = s.room[:cap(s.room)]
	if needed := n + 2*len(held); len(s.room) < needed {
		s.room = make([]promql.FPoint, needed)
	}
	s.from = len(s.room) - len(held)
	copy(s.room[s.from:], held)
}

// countAfter returns how many of some samples are later than a time. It is quickest if that is the guess.
func countAfter(all []promql.FPoint, t int64, guess int) int {
	if at := len(all) - guess; at > 0 && all[at-1].T <= t && (guess == 0 || all[at].T > t) {
		return guess
	}
	return len(all) - sort.Search(len(all), func(i int) bool { return all[i].T > t })
}
