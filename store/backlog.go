package store

import (
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// changeOverhead is about what a change costs in a backlog for each of its series, beside a head.
	changeOverhead = 128
	// joinedBytes is how much of a series' closed heads a read is given. If there is more, it waits until they are written.
	joinedBytes = 1 << 20
)

// change is what has been applied and is not in the table yet: a closed head, or else a delete. It never changes, so every attempt
// to write it makes the same cells, whatever part of them an earlier one has left.
type change struct {
	head   *head
	delete *appliedDelete
}

// appliedDelete is a delete that has its place.
type appliedDelete struct {
	record.Delete
	// key holds the version of its markers, and its fence, which is 0 for a range delete.
	key sweepKey
	// offset is that of the data record which a replay must apply to meet it.
	offset int64
}

// offsets returns those of the first and the last data record that the change comes from.
func (c change) offsets() (first, last int64) {
	if c.head != nil {
		return c.head.firstOffset, c.head.lastOffset
	}
	return c.delete.offset, c.delete.offset
}

func (c change) size() int {
	if c.head != nil {
		return changeOverhead + c.head.size()
	}
	return changeOverhead * (1 + len(c.delete.IDs))
}

// backlog is the changes that wait for the table, in the order in which they are written. They are numbered from 1.
// It is not safe for concurrent use.
type backlog struct {
	changes []change
	// written is the number of the last change that has left.
	written  int64
	bytes    int
	bySeries map[keys.ID]unwritten
}

// unwritten is what a read must know of one series in a backlog.
type unwritten struct {
	// awaited is the number of a change that must be in the table before the series is read there, or 0.
	awaited int64
	// closed is its heads that come after that change, oldest first. They are only ever appended to, so readers can share them.
	closed []*head
}

// last returns the number of the latest change.
func (b *backlog) last() int64 { return b.written + int64(len(b.changes)) }

func (b *backlog) add(c change) {
	if b.bySeries == nil {
		b.bySeries = map[keys.ID]unwritten{}
	}
	b.changes = append(b.changes, c)
	b.bytes += c.size()

	if c.delete != nil {
		// The heads from before it are no longer given to reads: joined with later ones, they would rise above its marker.
		for _, id := range c.delete.IDs {
			b.bySeries[id] = unwritten{awaited: b.last()}
		}
		return
	}
	series := b.bySeries[c.head.id]
	series.closed = append(series.closed, c.head)
	if len(series.closed) > 1 && runBytes(series.closed) > joinedBytes {
		series = unwritten{awaited: b.last()}
	}
	b.bySeries[c.head.id] = series
}

func runBytes(heads []*head) (total int) {
	for _, h := range heads {
		total += h.run.Size()
	}
	return total
}

// oldest returns the changes at the front: at least one if there is any, and no more than so many, or than it takes to reach a size.
func (b *backlog) oldest(most, bytes int) []change {
	n := 0
	for n < min(most, len(b.changes)) && bytes > 0 {
		bytes -= b.changes[n].size()
		n++
	}
	return slices.Clone(b.changes[:n])
}

// removeOldest forgets the changes at the front, which must be in the table.
func (b *backlog) removeOldest(n int) {
	for _, c := range b.changes[:n] {
		b.written++
		b.bytes -= c.size()
		if c.head != nil {
			b.release(c.head.id, c.head)
			continue
		}
		for _, id := range c.delete.IDs {
			b.release(id, nil)
		}
	}
	clear(b.changes[:n])
	b.changes = b.changes[n:]
	if len(b.changes) == 0 { // a map never shrinks
		*b = backlog{written: b.written}
	}
}

// release brings a series up to date with b.written, which is the number of that head, or of a delete if it is nil.
func (b *backlog) release(id keys.ID, written *head) {
	series := b.bySeries[id]
	if len(series.closed) > 0 && series.closed[0] == written {
		series.closed = slices.Clone(series.closed[1:]) // or the head would stay in memory
	}
	if len(series.closed) == 0 && series.awaited <= b.written {
		delete(b.bySeries, id)
		return
	}
	b.bySeries[id] = series
}

// writtenBelow returns the highest offset, up to end, below which no record has a change in the backlog.
func (b *backlog) writtenBelow(end int64) int64 {
	for _, c := range b.changes {
		first, _ := c.offsets()
		end = min(end, first)
	}
	return end
}
