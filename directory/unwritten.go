package directory

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// listedChanges is how many unwritten changes a replica lists, in all its partitions. Past that, as while the table
	// is down, it forgets them, and their writer reads them from the topic again.
	listedChanges = 1 << 19
	changeBytes   = int64(unsafe.Sizeof(change{}))
)

// change says that the record at an offset changed a series, or may have.
type change struct {
	id     keys.ID
	offset int64
}

// appendChanges appends a change for each series that a record names.
func appendChanges(changes []change, m *record.Metadata, offset int64) []change {
	for _, announced := range m.Announced {
		for _, class := range announced.Classes.IDs {
			changes = append(changes, change{id: keys.ID{Class: class, Labels: announced.LabelsID}, offset: offset})
		}
	}
	for _, c := range m.Changes {
		changes = append(changes, change{id: c.ID, offset: offset})
	}
	for _, id := range m.Deleted {
		changes = append(changes, change{id: id, offset: offset})
	}
	return changes
}

// backlog is what the table may lack of a partition: the changes of the records from committed up to applied.
// Those below forgotten are only in the topic, and listed has the others.
type backlog struct {
	committed, forgotten, applied int64
	listed                        []change
}

func (b *backlog) isEmpty() bool { return b.applied <= b.committed }

func (r *replica) backlog(partition int32) backlog {
	r.mu.RLock()
	defer r.mu.RUnlock()
	p := &r.partitions[partition]
	return backlog{committed: p.committed, forgotten: p.forgotten, applied: p.applied, listed: p.unwritten}
}

// snapshot is a series as of the record at an offset.
type snapshot struct {
	series  record.Series // only its id, if it is deleted
	deleted bool
	offset  int64
}

// snapshots returns the changed series as they are at present, and an offset that is above all of theirs. The changes are
// part of a backlog that goes up to end. A series whose last change is another one below end is left to that one.
// One that is gone is given as of the change, which a later cell outranks if it was deleted later.
func (r *replica) snapshots(partition int32, changes []change, end int64) (all []snapshot, applied int64) {
	all = make([]snapshot, 0, len(changes))
	r.mu.RLock()
	defer r.mu.RUnlock()
	for _, c := range changes {
		ref := r.index.Get(c.id)
		if ref == index.None {
			all = append(all, snapshot{series: record.Series{ID: c.id}, deleted: true, offset: c.offset})
			continue
		}
		last := r.index.Revision(ref) - 1
		if last == c.offset || last >= end {
			all = append(all, snapshot{series: record.Series{ID: c.id, Series: r.index.Series(ref)}, offset: last})
		}
	}
	return all, r.partitions[partition].applied
}

// commit notes that the table has every change of a partition below offset.
func (r *replica) commit(partition int32, offset int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[partition]
	p.committed = max(p.committed, offset)
	written, _ := slices.BinarySearchFunc(p.unwritten, offset, func(c change, offset int64) int { return cmp.Compare(c.offset, offset) })
	if written > 0 {
		p.unwritten = append([]change(nil), p.unwritten[written:]...)
		r.countMemory()
	}
}
