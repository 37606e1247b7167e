package directory

import (
	"context"
	"log/slog"
	"sync"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/base/memory"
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
	// unwrittenLimit, unless it is 0, is how many changes a partition may list.
	unwrittenLimit int
	holders        holders

	// mu guards the contents of index and partitions.
	mu sync.RWMutex
	// A series' revision in the index is one past the offset of its last change, or 0 if it is as it was loaded.
	index      *index.Index
	partitions []partitionState
}

// holders count a Directory's lasting memory.
type holders struct{ index, unwritten, feed *memory.Holder }

func newHolders(pool *memory.Pool) holders {
	return holders{index: pool.Holder("index"), unwritten: pool.Holder("unwritten_series"), feed: pool.Holder("metadata_read_ahead")}
}

// partitionState is what a replica knows of one partition. Outside the shard, both offsets are log.Ignored.
type partitionState struct {
	// The index reflects the records below applied, and the table those below committed.
	applied, committed int64
	series             int64
	// Of the changes that family m may lack, those below forgotten are only in the topic.
	forgotten int64
	// unwritten lists the others, oldest first. A series may have changed again since.
	// Its entries are never overwritten, so a copy of the slice can be read without the lock.
	unwritten []change
	// ahead gives the offset of each series' cell that was newer than the checkpoint when it was
	// loaded. The replay must not apply those changes a second time, or out of order.
	ahead map[keys.ID]int64
}

// countMemory tells the holders what the replica takes, unless another has taken its place. r.mu must be held.
func (r *replica) countMemory() {
	if r.retired.Err() != nil {
		return
	}
	changes := 0
	for i := range r.partitions {
		changes += cap(r.partitions[i].unwritten)
	}
	r.holders.index.Set(r.index.Bytes())
	r.holders.unwritten.Set(int64(changes) * changeBytes)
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

// access returns what a long read of the index needs.
func (r *replica) access(lease *memory.Lease) index.Access {
	return index.Access{Lock: r.mu.RLocker(), Lease: lease}
}

// restartAt makes offset the next of a partition, whose records from there on are others than those that the table has seen.
func (r *replica) restartAt(partition int32, offset int64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	p := &r.partitions[partition]
	*p = partitionState{applied: offset, committed: offset, series: p.series}
}
