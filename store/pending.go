package store

import (
	"context"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

// pendingDelete is a complete delete that has no place among the points yet.
type pendingDelete struct {
	ids []keys.ID
	// fence is one past its offset in the metadata partition: the lowest stamp that has seen it.
	fence int64
	// queued is when this consumer read it.
	queued time.Time
}

// pendingDeletes follows a metadata partition, and queues its complete deletes until the placer takes them.
// One goroutine calls follow. The other methods are safe for concurrent use.
type pendingDeletes struct {
	ring      *keys.Ring
	partition int32
	now       func() time.Time
	// progress is for those who wait. It moves after next, so whoever it wakes finds the deletes in the queue.
	progress *log.Progress
	// limit returns how many series the queue may name before followWithinLimit waits.
	limit func() int
	// changed is notified when the queue or the progress has moved.
	changed wait.Signal

	// mu guards the fields below it.
	mu    sync.RWMutex
	queue []pendingDelete // oldest first
	// series says how often each series is in the queue.
	series map[keys.ID]int
	// named is the sum of those counts.
	named int
	// next is the offset to read next. It moves together with the queue, or a checkpoint could pass over a delete.
	next int64
}

// newPendingDeletes returns an empty queue that goes on from where progress stands.
func newPendingDeletes(ring *keys.Ring, partition int32, progress *log.Progress, limit func() int, now func() time.Time) *pendingDeletes {
	return &pendingDeletes{
		ring:      ring,
		partition: partition,
		now:       now,
		progress:  progress,
		limit:     limit,
		series:    map[keys.ID]int{},
		next:      progress.Applied(partition),
	}
}

// follow takes in the next record of the metadata partition.
func (p *pendingDeletes) follow(r log.Record) error {
	ids, err := record.Deleted(p.ring, r)
	if err != nil {
		return err
	}
	p.mu.Lock()
	if len(ids) > 0 {
		p.queue = append(p.queue, pendingDelete{ids: ids, fence: r.Offset + 1, queued: p.now()})
	}
	for _, id := range ids {
		p.series[id]++
	}
	p.named += len(ids)
	p.next = r.Offset + 1
	p.mu.Unlock()
	p.progress.Set(p.partition, r.Offset+1)
	p.changed.Notify()
	return nil
}

// followWithinLimit is follow, once the queue is not full.
func (p *pendingDeletes) followWithinLimit(ctx context.Context, r log.Record) error {
	if err := p.changed.Until(ctx, func() bool { return !p.isFull() }); err != nil {
		return err
	}
	return p.follow(r)
}

// len returns how many series the queue names, counting each as often as it is named.
func (p *pendingDeletes) len() int {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.named
}

func (p *pendingDeletes) isFull() bool {
	named := p.len()
	return named > 0 && named >= p.limit()
}

// awaitUnlessFull is await, but returns false once the queue is full short of end.
func (p *pendingDeletes) awaitUnlessFull(ctx context.Context, end int64) (reached bool, err error) {
	err = p.changed.Until(ctx, func() bool {
		reached = p.progress.Applied(p.partition) >= end
		return reached || p.isFull()
	})
	return reached, err
}

// followed returns the offset to read next.
func (p *pendingDeletes) followed() int64 {
	p.mu.RLock()
	defer p.mu.RUnlock()
	return p.next
}

// await returns once every record below end has been taken in.
func (p *pendingDeletes) await(ctx context.Context, end int64) error {
	return p.progress.Await(ctx, p.partition, end)
}

// oldest returns the delete at the front of the queue, if there is one.
func (p *pendingDeletes) oldest() (pendingDelete, bool) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if len(p.queue) == 0 {
		return pendingDelete{}, false
	}
	return p.queue[0], true
}

// removeOldest takes the delete that oldest returned off the queue. The applier's lock must be held across both calls.
func (p *pendingDeletes) removeOldest() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, id := range p.queue[0].ids {
		p.series[id]--
		if p.series[id] == 0 {
			delete(p.series, id)
		}
	}
	p.named -= len(p.queue[0].ids)
	p.queue[0] = pendingDelete{}
	p.queue = p.queue[1:]
	p.changed.Notify()
}

// hasWaited reports whether a delete has been in the queue for so long.
func (p *pendingDeletes) hasWaited(long time.Duration) bool {
	d, ok := p.oldest()
	return ok && p.now().Sub(d.queued) >= long
}

// resumeFrom returns the offset from which a replay must read to find every delete that has not been taken off the queue.
func (p *pendingDeletes) resumeFrom() int64 {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if len(p.queue) == 0 {
		return p.next
	}
	return p.queue[0].fence - 1
}

// split sorts series into those that a queued delete names, and the others.
func (p *pendingDeletes) split(ids []keys.ID) (deleted, others []keys.ID) {
	p.mu.RLock()
	defer p.mu.RUnlock()
	if len(p.queue) == 0 {
		return nil, ids
	}
	others = make([]keys.ID, 0, len(ids))
	for _, id := range ids {
		if p.series[id] > 0 {
			deleted = append(deleted, id)
		} else {
			others = append(others, id)
		}
	}
	return deleted, others
}
