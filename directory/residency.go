package directory

import (
	"maps"
	"sync"
	"time"

	"github.com/weftdb/weft/pkg/gts"
)

// need is some series that a query needs in memory: all that have points during a span, with their dates, or else every one.
type need struct {
	every  bool
	during gts.Span
}

func everySeries() need { return need{every: true} }

// stay keeps the series of a need in memory.
type stay struct {
	// turn is held while the series are recalled: put a token in it to take it. It guards recalledSalts.
	turn chan struct{}
	// recalledSalts is those that are done, so that the next query goes on where one has given up.
	recalledSalts [256]bool

	// The residency's lock guards the fields below.
	users    int
	lastUsed time.Time
	// met says that all the series are in memory. They then stay so, as records bring new ones, until the stay ends.
	met bool
}

// residency says which series must stay in memory. It is safe for concurrent use.
type residency struct {
	now func() time.Time

	mu    sync.Mutex
	stays map[need]*stay
	// pins counts, by labels id, those who work with single label sets.
	pins map[uint64]int
}

func newResidency(now func() time.Time) *residency {
	return &residency{now: now, stays: map[need]*stay{}, pins: map[uint64]int{}}
}

// begin returns the stay for a need, which must be ended. From here on no series of the need leaves memory.
func (rs *residency) begin(n need) *stay {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	s := rs.stays[n]
	if s == nil {
		s = &stay{turn: make(chan struct{}, 1), met: rs.isMetByAnother(n)}
		rs.stays[n] = s
	}
	s.users++
	return s
}

// isMetByAnother reports whether a need's span lies within that of one which is met. rs.mu must be held.
func (rs *residency) isMetByAnother(n need) bool {
	for other, s := range rs.stays {
		if s.met && !n.every && !other.every && other.during.Covers(n.during) {
			return true
		}
	}
	return false
}

// end lets a stay expire. Unless it was for a query, it does so as soon as memory is wanted.
func (rs *residency) end(s *stay, forQuery bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	s.users--
	if forQuery {
		s.lastUsed = rs.now()
	}
}

func (rs *residency) isMet(s *stay) bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	return s.met
}

func (rs *residency) setMet(s *stay) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	s.met = true
}

// hasEvery reports whether every series is in memory. That holds for pinned ones until they are let go.
func (rs *residency) hasEvery() bool {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	s := rs.stays[everySeries()]
	return s != nil && s.met
}

// pin keeps the series with some labels ids from leaving memory, until the result is called.
func (rs *residency) pin(labelsIDs []uint64) (release func()) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	for _, labelsID := range labelsIDs {
		rs.pins[labelsID]++
	}
	return func() {
		rs.mu.Lock()
		defer rs.mu.Unlock()
		for _, labelsID := range labelsIDs {
			rs.pins[labelsID]--
			if rs.pins[labelsID] == 0 {
				delete(rs.pins, labelsID)
			}
		}
	}
}

// expire ends the stays that have not been used for so long. While memory is not wanted it keeps those that meet all other needs.
func (rs *residency) expire(idle time.Duration, memoryWanted bool) {
	now := rs.now()
	rs.mu.Lock()
	defer rs.mu.Unlock()
	maps.DeleteFunc(rs.stays, func(n need, s *stay) bool {
		meetsAll := n.every || n.during == gts.AllTime()
		return s.users == 0 && now.Sub(s.lastUsed) >= idle && (memoryWanted || !meetsAll)
	})
}

// whileFixed calls work with a test of whether a label set must stay. No need or pin begins meanwhile.
func (rs *residency) whileFixed(work func(mustStay func(labelsID uint64, dates gts.Span) bool)) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	work(func(labelsID uint64, dates gts.Span) bool {
		for n := range rs.stays {
			if n.every || n.during.Overlaps(dates) {
				return true
			}
		}
		return rs.pins[labelsID] > 0
	})
}
