package audit

import (
	"maps"
	"sync"

	"github.com/weftdb/weft/proto"
)

// marks is what the control topic says of the trail. It is safe for concurrent use.
type marks struct {
	mu sync.Mutex // guards the rest
	// byRun holds the latest mark of each run that has not expired.
	byRun map[string]*proto.TrailMark
	// cutoff is the time, in milliseconds, before which pages have expired.
	cutoff int64
}

func (m *marks) apply(_ int64, c *proto.Control) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case c.TrailMark != nil && c.TrailMark.Place != nil:
		mark := c.TrailMark
		known := m.byRun[mark.Place.Run]
		if known == nil || (!known.Last && known.Place.Number <= mark.Place.Number) {
			m.byRun[mark.Place.Run] = mark
		}
	case c.TrailCutoff != nil:
		m.cutoff = max(m.cutoff, *c.TrailCutoff)
		maps.DeleteFunc(m.byRun, func(_ string, mark *proto.TrailMark) bool { return mark.Place.Time < m.cutoff })
	}
	return nil
}

// all returns a copy of the marks, and the cutoff.
func (m *marks) all() (byRun map[string]*proto.TrailMark, cutoff int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.byRun), m.cutoff
}
