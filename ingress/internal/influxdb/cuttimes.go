package influxdb

import (
	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// comparedPoints is how many points a cutTimes remembers before it starts afresh.
	comparedPoints = 1 << 16
	// cutEntryBytes is about what a remembered line or point takes.
	cutEntryBytes = 48
)

// cutLine is the series that a line writes to, and its time before and after the cut to microseconds.
type cutLine struct {
	series appender.Series
	time   int64
	nanos  int
}

type cutPoint struct {
	id   keys.ID
	time int64
}

// cutTimes finds the lines of a batch that would overwrite an earlier one only because nanoseconds are cut.
// A batch whose times rise, or all have the same nanoseconds, costs it no lookup. The zero value is ready.
type cutTimes struct {
	points     int
	latest     int64
	firstNanos int
	mixedNanos bool
	// pending is the lines that are not in nanosOf yet.
	pending []cutLine
	nanosOf map[cutPoint]int
}

// reset forgets every line, and keeps the memory of pending.
func (c *cutTimes) reset() {
	clear(c.pending)
	*c = cutTimes{pending: c.pending[:0]}
}

// admit remembers a line, unless one of its series has a point at another time in the same microsecond.
func (c *cutTimes) admit(line cutLine) bool {
	if c.points > comparedPoints {
		c.reset()
	}
	if c.points == 0 {
		c.latest = line.time
		c.firstNanos = line.nanos
	}
	if line.nanos != c.firstNanos {
		c.mixedNanos = true
	}
	if c.mixedNanos && line.time <= c.latest && c.collides(line) {
		return false
	}
	c.latest = max(c.latest, line.time)
	c.points += line.series.Fields()
	c.pending = append(c.pending, line)
	return true
}

// collides first moves the pending lines into nanosOf.
func (c *cutTimes) collides(line cutLine) bool {
	if c.nanosOf == nil {
		c.nanosOf = map[cutPoint]int{}
	}
	for _, earlier := range c.pending {
		for field := range earlier.series.Fields() {
			c.nanosOf[earlier.point(field)] = earlier.nanos
		}
	}
	clear(c.pending)
	c.pending = c.pending[:0]

	for field := range line.series.Fields() {
		if nanos, taken := c.nanosOf[line.point(field)]; taken && nanos != line.nanos {
			return true
		}
	}
	return false
}

func (l cutLine) point(field int) cutPoint {
	return cutPoint{id: l.series.ID(field), time: l.time}
}

// size returns about the memory that it uses.
func (c *cutTimes) size() int { return cutEntryBytes * (len(c.pending) + len(c.nanosOf)) }
