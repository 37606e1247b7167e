// Package chunk holds a stretch of a request in memory, sorted into partitions and encoded as the log takes it.
// Nothing here is safe for concurrent use.
package chunk

import (
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// FullBytes is the Size at which a chunk is full. Any record made from such a chunk fits in the log.
	FullBytes = 4 << 20
	// About what a use costs, and a step beside its text.
	useBytes     = 32
	stepOverhead = 96
)

// Chunk keeps its memory from one Reset to the next.
type Chunk struct {
	// Size is about the bytes that it holds. Callers add what they hold on its behalf.
	Size int

	layout     keys.Layout
	partitions []Part
	touched    []*Part
	// lastPart is that of the last Use, whose name was lastName.
	lastName *names.Name
	lastPart *Part
}

// Part is what a chunk has for one partition.
type Part struct {
	Partition int32
	Points    record.PointsWriter
	// Uses names every series of the points, perhaps more than once.
	Uses []names.Use
	// Spans has, for each use, a span that holds the times of its points.
	Spans []gts.Span
	// Stamp is set once the series are listed: an offset of the metadata partition as of which they all are.
	Stamp int64
	// Changes has one change for each series whose attributes change.
	Changes []record.Change
	// Steps is each change as the request made it, before those of one series were folded together.
	Steps []Step

	count   int // of the points that AddPoint has added, less those dropped
	touched bool
}

// SpansByName returns, for each name that is used, a span that holds the times of its points.
func (p *Part) SpansByName() map[*names.Name]gts.Span {
	spans := map[*names.Name]gts.Span{}
	span := gts.Nothing()
	for i, u := range p.Uses {
		span = span.Join(p.Spans[i])
		if i+1 < len(p.Uses) && p.Uses[i+1].Name == u.Name {
			continue
		}
		if earlier, known := spans[u.Name]; known {
			span = span.Join(earlier)
		}
		spans[u.Name] = span
		span = gts.Nothing()
	}
	return spans
}

// Step is a change that holds from the point with some index in its part on.
type Step struct {
	From   int
	Change record.Change
}

// New returns an empty chunk.
func New(layout keys.Layout) *Chunk {
	c := &Chunk{layout: layout, partitions: make([]Part, layout.Partitions)}
	for i := range c.partitions {
		c.partitions[i].Partition = int32(i)
	}
	return c
}

// Parts returns the parts that have been asked for since the last Reset.
func (c *Chunk) Parts() []*Part { return c.touched }

// Part returns the part for a partition.
func (c *Chunk) Part(partition int32) *Part {
	p := &c.partitions[partition]
	if !p.touched {
		p.touched = true
		c.touched = append(c.touched, p)
	}
	return p
}

// Use has some series listed when the chunk is published, and returns the part that takes their points.
func (c *Chunk) Use(u names.Use) *Part {
	if u.Name != c.lastName {
		c.lastName = u.Name
		c.lastPart = c.Part(c.layout.Partition(keys.ID{Labels: u.Name.LabelsID}))
	}
	p := c.lastPart
	if len(p.Uses) == 0 || p.Uses[len(p.Uses)-1] != u {
		p.Uses = append(p.Uses, u)
		p.Spans = append(p.Spans, gts.Nothing())
		c.Size += useBytes
	}
	return p
}

// AddPoint adds a point to a series of the last Use, which returned the part.
func (c *Chunk) AddPoint(p *Part, id keys.ID, point *gts.Point) {
	before := len(p.Points.Payload)
	p.Points.Add(id, point)
	p.count++
	span := &p.Spans[len(p.Spans)-1]
	*span = span.Join(gts.Span{First: point.Time, Last: point.Time})
	c.Size += len(p.Points.Payload) - before
}

// AddChange adds all that the chunk does to the attributes of one series.
func (c *Chunk) AddChange(change record.Change) {
	p := c.Part(c.layout.Partition(change.ID))
	p.Changes = append(p.Changes, change)
}

// AddStep notes that a change came with the last point of its partition, if there is one.
func (c *Chunk) AddStep(change record.Change) {
	p := c.Part(c.layout.Partition(change.ID))
	if p.count > 0 {
		p.Steps = append(p.Steps, Step{From: p.count - 1, Change: change})
		c.Size += stepOverhead + change.Attributes.Chars()
	}
}

// Reset empties the chunk.
func (c *Chunk) Reset() {
	for _, p := range c.touched {
		p.Points.Reset()
		clear(p.Uses)
		*p = Part{Partition: p.Partition, Points: p.Points, Uses: p.Uses[:0], Spans: p.Spans[:0]}
	}
	c.touched = c.touched[:0]
	c.lastName = nil
	c.Size = 0
}

// Histograms returns how many of its points are histograms. It reads them all.
func (c *Chunk) Histograms() (count int) {
	var points record.PointsReader
	for _, part := range c.touched {
		for points.Reset(part.Points.Payload); points.Next(); {
			if points.Shape.Kind() == gts.KindHistogram {
				count++
			}
		}
	}
	return count
}
