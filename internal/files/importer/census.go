package importer

import (
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// countedSeries is how many series a census follows.
	countedSeries = 1 << 18
	// listedSeries is how many of them it keeps the names of.
	listedSeries = 100
)

// census is the Sink that counts the points of each series, and finds the times at which two of them may coincide.
//
// A point that lies outside the span of those before it is the only one of its time. So files that go forwards or
// backwards in time, as nearly all do, need no closer look.
type census struct {
	byID   map[uint64]*entry
	listed []*entry
	points int64
	span   gts.Span
	// crowded counts the points that lay inside their series' span. overflowed says that some series have no entry.
	crowded    int64
	overflowed bool
}

// entry is what a census knows of a series.
type entry struct {
	name   string // if it is listed
	points int64
	kinds  uint8 // a bit for each gts.Kind
	span   gts.Span
	// crowded covers each time that has more than one point.
	crowded gts.Span
}

func newCensus() *census { return &census{byID: map[uint64]*entry{}, span: gts.Nothing()} }

// Add implements Sink.
func (c *census) Add(s *Series, p *gts.Point) error {
	c.count(s, p)
	return nil
}

func (c *census) count(s *Series, p *gts.Point) {
	if s.entry == nil {
		s.entry = c.entryOf(s)
	}
	at := gts.Span{First: p.Time, Last: p.Time}
	e := s.entry
	if e.span.Contains(p.Time) {
		e.crowded = e.crowded.Join(at)
		c.crowded++
	}
	e.span = e.span.Join(at)
	e.points++
	e.kinds |= 1 << p.Kind
	c.span = c.span.Join(at)
	c.points++
}

func (c *census) entryOf(s *Series) *entry {
	if e := c.byID[s.id]; e != nil {
		return e
	}
	e := &entry{span: gts.Nothing(), crowded: gts.Nothing()}
	if len(c.listed) < listedSeries {
		e.name = string(s.name())
		c.listed = append(c.listed, e)
	}
	c.enter(s.id, e)
	return e
}

func (c *census) enter(id uint64, e *entry) {
	if len(c.byID) == countedSeries {
		c.overflowed = true
		return
	}
	c.byID[id] = e
}

// merge takes over the series of another file's census, which keeps only its totals.
func (c *census) merge(other *census) {
	defer func() { other.byID, other.listed = nil, nil }()
	if c.points == 0 {
		*c = *other
		return
	}
	merged := map[*entry]bool{}
	for id, e := range other.byID {
		known := c.byID[id]
		if known == nil {
			c.enter(id, e)
			continue
		}
		if known.span.Overlaps(e.span) {
			e.crowded = e.crowded.Join(known.span.Intersect(e.span))
			c.crowded += e.points
		}
		known.points += e.points
		known.kinds |= e.kinds
		known.span = known.span.Join(e.span)
		known.crowded = known.crowded.Join(e.crowded)
		merged[e] = true
	}
	for _, e := range other.listed {
		if !merged[e] && len(c.listed) < listedSeries {
			c.listed = append(c.listed, e)
		}
	}
	c.points += other.points
	c.span = c.span.Join(other.span)
	c.crowded += other.crowded
	c.overflowed = c.overflowed || other.overflowed
}

// mayRepeat reports whether a series may have more than one point at a time.
func (c *census) mayRepeat(s *Series, t int64) bool {
	if c.overflowed {
		return true
	}
	if s.entry == nil {
		s.entry = c.entryOf(s)
	}
	return s.entry.crowded.Contains(t)
}
