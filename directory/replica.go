package directory

import (
	"context"
	"log/slog"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// replica is the series as of some offsets of the metadata topic. One goroutine applies records, while others read.
//
// The index has only some of them: those that are apart, those with a change that the table lacks, and those that
// residency asks for. The others are recalled from the table when they are needed.
type replica struct {
	table  table.Table
	ring   *keys.Ring
	logger *slog.Logger
	// layout changes only in Drain, while nothing else runs.
	layout keys.Layout
	// salts is those of the shard, in order.
	salts    []byte
	shard    service.Shard
	progress *log.Progress
	// loadedEnds is where the topic ended once the table had been read.
	loadedEnds []int64
	// retired ends when no more records will be applied.
	retired   context.Context
	retire    context.CancelFunc
	holders   holders
	metrics   metrics
	residency *residency

	// mu guards the contents of the fields below. It is taken before residency's lock.
	mu sync.RWMutex
	// A series' revision in the index is one past the offset of its last change, or 0 if it is as it was read.
	index *index.Index
	// apart is the series that have a cell of their own: those that have had attributes, and the undated.
	apart      roaring.Bitmap
	partitions []partitionState
	// recalls holds, for each read of the table that is under way, what the partitions' written offsets were when it began.
	recalls map[*[]int64]bool
}

// holders count a Directory's lasting memory.
type holders struct{ index, unwritten, feed *memory.Holder }

func newHolders(pool *memory.Pool) holders {
	return holders{index: pool.Holder("index"), unwritten: pool.Holder("unwritten_series"), feed: pool.Holder("metadata_read_ahead")}
}

// partitionState is what a replica knows of one partition. Outside the shard, its offsets are log.Ignored.
type partitionState struct {
	// The index reflects the records below applied. The table does those below written, but for the activity in them. The activity
	// in those below committed is in the table too, or is outdated by a record from there on.
	applied, written, committed int64
	// series counts those in the index.
	series int64
	// unwritten holds, by labels id, what the records from written on have changed.
	unwritten map[uint64]*changedSet
	// renewed is the series whose last activity the table may lack.
	renewed roaring.Bitmap
	// deleted gives the version of each complete delete that the table may lack, or that a recall may have read past.
	deleted map[keys.ID]keys.Version
	// ahead gives the offset of each series' own cell that was newer than the checkpoint when it was
	// loaded. The replay must not apply those changes a second time, or out of order.
	ahead map[keys.ID]int64
}

// partitionOf returns the partition of the series that have a labels id.
func (r *replica) partitionOf(labelsID uint64) *partitionState {
	return &r.partitions[r.layout.Partition(keys.ID{Labels: labelsID})]
}

// remove takes a series out of memory. r.mu must be held.
func (r *replica) remove(ref index.Ref) {
	p := r.partitionOf(r.index.ID(ref).Labels)
	p.series--
	p.renewed.Remove(uint32(ref))
	r.apart.Remove(uint32(ref))
	r.index.Remove(ref)
}

// countMemory tells the holders what the replica takes, unless another has taken its place. r.mu must be held.
func (r *replica) countMemory() {
	if r.retired.Err() != nil {
		return
	}
	unwritten := 0
	for i := range r.partitions {
		unwritten += len(r.partitions[i].unwritten)*changedSetBytes + len(r.partitions[i].deleted)*deleteBytes
	}
	r.holders.index.Set(r.index.Bytes())
	r.holders.unwritten.Set(int64(unwritten))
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

// access returns what a long read of the index needs.
func (r *replica) access(lease *memory.Lease) index.Access {
	return index.Access{Lock: r.mu.RLocker(), Lease: lease}
}

// restartAt makes offset the next of a partition, whose records from there on are others than those that the table has seen.
// The partition must have been written.
func (r *replica) restartAt(partition int32, offset int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[partition]
	*p = partitionState{applied: offset, written: offset, committed: offset, series: p.series}
}
