// Package meter measures how fast something has happened lately.
package meter

import (
	"sync"
	"time"
)

// window is how many whole seconds a rate is the mean of.
const window = 5

// Meter counts events by the second. The zero value is ready, and it is safe for concurrent use.
type Meter struct {
	mu      sync.Mutex
	seconds [window + 1]struct{ at, events int64 }
}

// Add counts n events.
func (m *Meter) Add(n int) {
	now := time.Now().Unix()
	m.mu.Lock()
	defer m.mu.Unlock()
	s := &m.seconds[now%int64(len(m.seconds))]
	if s.at != now {
		s.at, s.events = now, 0
	}
	s.events += int64(n)
}

// Rate returns the events a second, leaving out the second that is not over.
func (m *Meter) Rate() float64 {
	now, events := time.Now().Unix(), int64(0)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, s := range m.seconds {
		if now-window <= s.at && s.at < now {
			events += s.events
		}
	}
	return float64(events) / window
}
