package ingress

import (
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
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
	count  int // of points
	// uses names every series of the points, perhaps more than once.
	uses    []use
	changes []record.Change
	// steps is each change as the request made it, before those of one series were folded together.
	steps   []step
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
		p.count, p.uses, p.changes, p.steps, p.touched = 0, p.uses[:0], nil, nil, false
	}
	c.touched, c.size = c.touched[:0], 0
}

// dropPoints removes the points that drops chooses, which is shown each in turn with its index, and returns how many.
// An unwanted series that keeps no point is no longer mentioned, and so is not listed.
func (p *part) dropPoints(drops func(index int, point *record.PointsReader) bool, unwanted func(keys.ID) bool) (dropped int) {
	var points record.PointsReader
	var kept record.PointsWriter
	keeps := map[keys.ID]bool{}
	steps := slices.Clone(p.steps) // drops may be going through them
	renumbered := 0
	points.Reset(p.points.Payload)
	for index := 0; points.Next(); index++ {
		for ; renumbered < len(steps) && steps[renumbered].from <= index; renumbered++ {
			steps[renumbered].from = index - dropped
		}
		if drops(index, &points) {
			dropped++
		} else {
			keeps[points.ID] = true
			kept.AddEncoded(&points)
		}
	}
	p.points, p.steps, p.count = kept, steps, p.count-dropped
	p.dropUses(func(id keys.ID) bool { return unwanted(id) && !keeps[id] })
	return dropped
}

func (p *part) dropUses(gone func(keys.ID) bool) {
	uses := p.uses[:0]
	for _, u := range p.uses {
		isGone := func(class uint64) bool { return gone(keys.ID{Class: class, Labels: u.name.id}) }
		if all := u.classes; slices.ContainsFunc(all.IDs, isGone) {
			u.classes = new(record.Classes)
			for i, class := range all.IDs {
				if !isGone(class) {
					u.classes.IDs, u.classes.Names = append(u.classes.IDs, class), append(u.classes.Names, all.Names[i])
				}
			}
		}
		if len(u.classes.IDs) > 0 {
			uses = append(uses, u)
		}
	}
	p.uses = uses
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
