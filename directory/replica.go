package directory

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// replica is the series as of some offsets of the metadata topic. One goroutine applies records, while others read.
type replica struct {
	ring     *keys.Ring
	logger   *slog.Logger
	progress *log.Progress
	// loadedEnds is where the topic ended once the table had been read.
	loadedEnds []int64
	// retired ends when no more records will be applied.
	retired context.Context
	retire  context.CancelFunc

	// mu guards the contents of index and partitions.
	mu sync.RWMutex
	// A series' revision in the index is one past the offset of its last change, or 0 if it is as it was loaded.
	index      *index.Index
	partitions []partitionState
}

// partitionState is what a replica knows of one partition. Outside the shard, both offsets are log.Ignored.
type partitionState struct {
	// The index reflects the records below applied, and the table those below committed.
	applied, committed int64
	series             int64
	// unwritten lists the changes that family m may lack, oldest first. A series may have changed again since.
	// Its entries are never overwritten, so a copy of the slice can be read without the lock.
	unwritten []change
	// ahead gives the offset of each series' cell that was newer than the checkpoint when it was
	// loaded. The replay must not apply those changes a second time, or out of order.
	ahead map[keys.ID]int64
}

// change says that the record at an offset changed a series.
type change struct {
	id     keys.ID
	offset int64
}

// offsets returns the offset of the next record to apply, for each partition.
func (r *replica) offsets() []int64 {
	r.mu.RLock()
	defer r.mu.RUnlock()
	offsets := make([]int64, len(r.partitions))
	for i, p := range r.partitions {
		offsets[i] = p.applied
	}
	return offsets
}

// isReplaying reports whether records that were in the log when it was loaded are yet to be applied.
func (r *replica) isReplaying() bool {
	for partition, end := range r.loadedEnds {
		if r.progress.Applied(int32(partition)) < end {
			return true
		}
	}
	return false
}

// await returns once the partitions are applied up to ends, or if that is nil up to loadedEnds.
// It fails when ctx ends or the replica is retired.
func (r *replica) await(ctx context.Context, ends []int64) error {
	if ends == nil {
		ends = r.loadedEnds
	}
	ctx, cancel := wait.AlsoEndedBy(ctx, r.retired)
	defer cancel()
	return r.progress.AwaitAll(ctx, ends)
}

func (r *replica) status(shard service.Shard) []*proto.PartitionStatus {
	r.mu.RLock()
	defer r.mu.RUnlock()
	var all []*proto.PartitionStatus
	for i, p := range r.partitions {
		if shard.Holds(int32(i)) {
			all = append(all, &proto.PartitionStatus{Partition: int32(i), Applied: p.applied, Committed: p.committed, Series: p.series})
		}
	}
	return all
}

// describe returns copies of those of some series that are listed.
func (r *replica) describe(ids []keys.ID) []*record.Series {
	copies := make([]record.Series, len(ids))
	listed := make([]*record.Series, 0, len(ids))
	r.mu.RLock()
	defer r.mu.RUnlock()
	for i, id := range ids {
		if ref := r.index.Get(id); ref != index.None {
			copies[i] = record.Series{ID: id, Series: r.index.Series(ref)}
			listed = append(listed, &copies[i])
		}
	}
	return listed
}

// allIDs returns the ids of the series of every app.
func (r *replica) allIDs() []keys.ID {
	r.mu.RLock()
	defer r.mu.RUnlock()
	return r.index.IDs()
}

func (r *replica) search(ctx context.Context, q *index.Query) (index.Result, error) {
	return r.index.Search(ctx, r.mu.RLocker(), q)
}

func (r *replica) findNames(part service.NamePart, q *index.NameQuery) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	switch part {
	case service.Classes:
		r.index.Classes(q)
	case service.LabelValues:
		r.index.LabelValues(q)
	default:
		r.index.LabelKeys(q)
	}
}

// uncommitted returns the changes that the table may lack, and the offset up to which they go.
// It returns false if the partition's checkpoint is there already.
func (r *replica) uncommitted(partition int32) (changes []change, applied int64, ok bool) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	p := &r.partitions[partition]
	return p.unwritten, p.applied, p.applied > p.committed
}

// snapshot is a series as of the record at an offset.
type snapshot struct {
	series  record.Series // only its id, if it is deleted
	deleted bool
	offset  int64
}

// snapshots returns the changed series as they are at present, and an offset that is above all of theirs.
// One that is gone is given as of the change, which a later cell outranks if it was deleted later.
func (r *replica) snapshots(partition int32, changes []change) (all []snapshot, applied int64) {
	all = make([]snapshot, len(changes))
	r.mu.RLock()
	defer r.mu.RUnlock()
	for i, c := range changes {
		ref := r.index.Get(c.id)
		if ref == index.None {
			all[i] = snapshot{series: record.Series{ID: c.id}, deleted: true, offset: c.offset}
			continue
		}
		all[i] = snapshot{series: record.Series{ID: c.id, Series: r.index.Series(ref)}, offset: r.index.Revision(ref) - 1}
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
	p.unwritten = append([]change(nil), p.unwritten[written:]...)
}

// restartAt makes offset the next of a partition, whose records from there on are others than those that the table has seen.
func (r *replica) restartAt(partition int32, offset int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[partition]
	*p = partitionState{applied: offset, committed: offset, series: p.series}
}
