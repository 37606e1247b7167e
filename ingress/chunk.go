package ingress

import (
	"github.com/weftdb/weft/pkg/record"
)

const (
	// chunkBytes is how much of a request is held in memory. Any record made from a chunk fits in the log.
	chunkBytes = 4 << 20
	useBytes   = 16
)

// chunk is a stretch of a request, sorted into partitions.
type chunk struct {
	partitions []part
	// touched lists the partitions that hold anything.
	touched []int32
	size    int
}

type part struct {
	points record.PointsWriter
	// uses names every series of the points, perhaps more than once.
	uses    []use
	changes []record.Change
	touched bool
}

// use is the series that have a name's labels and any of some classes.
type use struct {
	name    *name
	classes *record.Classes
}

func (u use) announcement() record.Announcement {
	return record.Announcement{LabelsID: u.name.id, Labels: u.name.labels, Classes: u.classes}
}

func (c *chunk) part(partition int32) *part {
	p := &c.partitions[partition]
	if !p.touched {
		p.touched, c.touched = true, append(c.touched, partition)
	}
	return p
}

func (c *chunk) reset() {
	for _, partition := range c.touched {
		p := &c.partitions[partition]
		p.points.Reset()
		clear(p.uses)
		p.uses, p.changes, p.touched = p.uses[:0], nil, false
	}
	c.touched, c.size = c.touched[:0], 0
}

// distinct returns uses without repeats.
func distinct(uses []use) (once []use) {
	seen := make(map[use]bool, len(uses))
	for _, u := range uses {
		if !seen[u] {
			seen[u], once = true, append(once, u)
		}
	}
	return once
}
