package directory

import (
	"maps"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// About what an entry of a partition's unwritten, and one of its deleted, takes.
const (
	changedSetBytes = 96
	deleteBytes     = 48
)

// changedSet is what the table may lack of the series with one labels id, beside their activity. However long the table is down,
// there is one for each label set at most.
type changedSet struct {
	// last is the offset of the latest change.
	last int64
	// names says that its row of names must be written, and shrunk that a series has left it.
	names, shrunk bool
	// dates is the times for which it must be posted.
	dates gts.Span
	// ownCells holds, by class id, the series whose own cells must be written.
	ownCells map[uint64]ownCellChange
}

// ownCellChange is the last change to a series' own cell.
type ownCellChange struct {
	offset int64
	// moved says that the series has left the cell for its row of names.
	moved bool
}

func (c *changedSet) setOwnCell(class uint64, change ownCellChange) {
	if c.ownCells == nil {
		c.ownCells = map[uint64]ownCellChange{}
	}
	c.ownCells[class] = change
}

// change returns the changes of a label set, to which the record at an offset adds.
func (p *partitionState) change(labelsID uint64, offset int64) *changedSet {
	c := p.unwritten[labelsID]
	if c == nil {
		c = &changedSet{dates: gts.Nothing()}
		if p.unwritten == nil {
			p.unwritten = map[uint64]*changedSet{}
		}
		p.unwritten[labelsID] = c
	}
	c.last = offset
	return c
}

// backlog is what one write of a partition must put in the table for a checkpoint to hold.
type backlog struct {
	checkpoint proto.Checkpoint
	// from is an offset below which the replica had applied every record, and the table had every change, when the write began.
	from int64
	// sets is the labels ids concerned, in row order.
	sets []uint64
	// idle holds, by labels id, the class ids of the series whose activity is due.
	idle map[uint64][]uint64
}

// isWritten reports whether the table lacks nothing of a partition but the activity from an offset on.
func (r *replica) isWritten(partition int32, activityBelow int64) bool {
	r.mu.RLock()
	defer r.mu.RUnlock()
	p := &r.partitions[partition]
	return p.applied <= p.written && min(activityBelow, p.applied) <= p.committed
}

// backlog returns what the table lacks of a partition. Of the activity it takes only what is below an offset, and not outdated.
func (r *replica) backlog(partition int32, activityBelow int64) *backlog {
	r.mu.RLock()
	p := &r.partitions[partition]
	b := &backlog{
		checkpoint: proto.Checkpoint{Offset: max(p.committed, min(activityBelow, p.applied)), Written: max(p.written, p.applied)},
		from:       min(p.committed, p.applied),
		idle:       map[uint64][]uint64{},
	}
	for labelsID := range p.unwritten {
		b.sets = append(b.sets, labelsID)
	}
	r.eachRenewedBelow(p, b.checkpoint.Offset, func(ref index.Ref) {
		id := r.index.ID(ref)
		if b.idle[id.Labels] == nil {
			b.sets = append(b.sets, id.Labels)
		}
		b.idle[id.Labels] = append(b.idle[id.Labels], id.Class)
	})
	r.mu.RUnlock()
	b.sets = r.layout.SortedSets(b.sets)
	return b
}

// eachRenewedBelow visits the renewed series whose last change is below an offset. r.mu must be held.
func (r *replica) eachRenewedBelow(p *partitionState, offset int64, visit func(index.Ref)) {
	if offset <= p.committed {
		return
	}
	p.renewed.Iterate(func(ref uint32) bool {
		if r.index.State(index.Ref(ref)).Revision <= offset {
			visit(index.Ref(ref))
		}
		return true
	})
}

// commit notes that the table has a checkpoint of a partition, whoever wrote it, and forgets the changes that it stands for.
func (r *replica) commit(partition int32, c proto.Checkpoint) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[partition]
	var done []uint32
	r.eachRenewedBelow(p, c.Offset, func(ref index.Ref) { done = append(done, uint32(ref)) })
	for _, ref := range done {
		p.renewed.Remove(ref)
	}
	p.committed = max(p.committed, c.Offset)
	p.written = max(p.written, writtenBelow(c))

	// New maps, since a map never shrinks.
	unwritten := map[uint64]*changedSet{}
	for labelsID, changed := range p.unwritten {
		if changed.last >= p.written {
			maps.DeleteFunc(changed.ownCells, func(_ uint64, own ownCellChange) bool { return own.offset < p.written })
			unwritten[labelsID] = changed
		}
	}
	p.unwritten = unwritten

	seenByAll := p.written
	for began := range r.recalls {
		seenByAll = min(seenByAll, (*began)[partition])
	}
	deleted := map[keys.ID]keys.Version{}
	for id, version := range p.deleted {
		if version >= r.layout.Delta(seenByAll) {
			deleted[id] = version
		}
	}
	p.deleted = deleted
	r.countMemory()
}

// writtenBelow returns the offset below which a checkpoint leaves out nothing but activity. Format 1 has only the one offset.
func writtenBelow(c proto.Checkpoint) int64 { return max(c.Offset, c.Written) }
