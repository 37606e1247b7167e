package store

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// headOverhead is about what a head costs beside its points.
	headOverhead = 160
	// firstRunBytes is the room that a head starts with.
	firstRunBytes = 64
)

// head is unflushed points of a series. It is open while records add to it, and then waits in the backlog, closed.
type head struct {
	id keys.ID
	// run is only ever appended to, so readers can share its bytes.
	run encoder.Run
	// next is the head that the point after this one's went to. Writers repeat their order, so trying it first spares most lookups.
	next *head
	// firstOffset and lastOffset are those of the first and the last record that added to it.
	firstOffset, lastOffset int64
	// due is the consumer's uptime at which it is flushed.
	due time.Duration
}

// isOf reports whether h, which may be nil or have been removed, is the head of a series.
func (h *head) isOf(id keys.ID) bool { return h != nil && h.id == id && h.run.Bytes != nil }

func (h *head) size() int { return headOverhead + cap(h.run.Bytes) }

// version returns the version that its points have, in a read as in a delta cell.
func (h *head) version(layout *keys.Layout) keys.Version { return layout.Delta(h.lastOffset) }

// decode sets out to its points.
func (h *head) decode(out *gts.Points) error {
	if err := encoder.DecodeRun(h.run.Bytes, out); err != nil {
		return fmt.Errorf("points between offsets %d and %d: %w", h.firstOffset, h.lastOffset, err)
	}
	return nil
}

// heads holds all that the table lacks of one partition: each series' open head, and the backlog. It is safe for concurrent use,
// but only the holder of the applier's lock may add to a head, close one or add a delete.
type heads struct {
	layout    *keys.Layout
	flushAge  time.Duration
	flushSize int
	uptime    func() time.Duration
	// queued is notified when the backlog has grown, and written when it has shrunk.
	queued, written wait.Signal

	// mu guards the fields below it, and every open head.
	mu       sync.RWMutex
	bySeries map[keys.ID]*head
	// bytes is the memory of the open heads.
	bytes   int
	backlog backlog
}

func newHeads(layout *keys.Layout, flushAge time.Duration, flushSize int, uptime func() time.Duration) *heads {
	return &heads{layout: layout, flushAge: flushAge, flushSize: flushSize, uptime: uptime, bySeries: map[keys.ID]*head{}}
}

// add adds the points of the record at an offset, but for those of dropped series. It returns the series whose heads have
// reached the flush size. The caller checks points.Err. The applier's lock must be held.
func (hs *heads) add(points *record.PointsReader, offset int64, dropped map[keys.ID]bool) (full []keys.ID) {
	now := hs.uptime()
	limit := hs.flushSize
	hs.mu.Lock()
	defer hs.mu.Unlock()

	h := new(head) // of no series
	for points.Next() {
		if len(dropped) > 0 && dropped[points.ID] {
			continue
		}
		if !h.isOf(points.ID) {
			if !h.next.isOf(points.ID) {
				h.next = hs.getOrCreate(points.ID, offset, now)
			}
			h = h.next
		}

		oldLen, oldCap := len(h.run.Bytes), cap(h.run.Bytes)
		h.run.AppendEncoded(points.Shape, points.Time, points.Body)
		h.lastOffset = offset
		hs.bytes += cap(h.run.Bytes) - oldCap

		// Report a head once, on the append that takes it to the limit.
		if oldLen < limit && len(h.run.Bytes) >= limit {
			full = append(full, h.id)
		}
	}
	return full
}

// getOrCreate returns the head of a series, which it begins at an offset if there is none. hs.mu must be held.
func (hs *heads) getOrCreate(id keys.ID, offset int64, now time.Duration) *head {
	if h := hs.bySeries[id]; h != nil {
		return h
	}
	// Each series has its own phase, so that flushes spread out even if all series start at once.
	phase := time.Duration((id.Class ^ id.Labels) % uint64(hs.flushAge))
	h := &head{
		id:          id,
		run:         encoder.Run{Bytes: make([]byte, 0, firstRunBytes)},
		firstOffset: offset,
		due:         now + hs.flushAge - (now+phase)%hs.flushAge,
	}
	hs.bySeries[id] = h
	hs.bytes += h.size()
	return h
}

// close moves the heads of some series to the backlog. The applier's lock must be held.
func (hs *heads) close(ids []keys.ID) {
	if len(ids) == 0 {
		return
	}
	hs.mu.Lock()
	defer hs.mu.Unlock()
	for _, id := range ids {
		if h := hs.take(id); h != nil {
			hs.backlog.add(change{head: h})
		}
	}
	hs.queued.Notify()
}

// addDelete puts a delete in the backlog, behind the heads of its series: flushed later, their points would rise above its marker.
// A complete delete drops them instead. The applier's lock must be held.
func (hs *heads) addDelete(d *appliedDelete) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	isComplete := d.key.fence > 0
	for _, id := range d.IDs {
		if h := hs.take(id); h != nil && !isComplete {
			hs.backlog.add(change{head: h})
		}
	}
	hs.backlog.add(change{delete: d})
	hs.queued.Notify()
}

// take removes and returns the open head of a series, or nil. hs.mu must be held.
func (hs *heads) take(id keys.ID) *head {
	open := hs.bySeries[id]
	if open == nil {
		return nil
	}
	hs.bytes -= open.size()
	delete(hs.bySeries, id)
	taken := *open
	taken.next = nil
	*open = head{} // another's next may still point here
	return &taken
}

// lastChange returns the number of the latest change that has entered the backlog.
func (hs *heads) lastChange() int64 {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	return hs.backlog.last()
}

// oldestChanges is backlog.oldest.
func (hs *heads) oldestChanges(most, bytes int) []change {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	return hs.backlog.oldest(most, bytes)
}

// noteWritten forgets the oldest changes, which must be in the table.
func (hs *heads) noteWritten(changes int) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	hs.backlog.removeOldest(changes)
	hs.written.Notify()
}

// isWritten reports whether the table holds the changes up to a number.
func (hs *heads) isWritten(change int64) bool {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	return hs.backlog.written >= change
}

// awaitWritten returns once the table holds the changes up to a number.
func (hs *heads) awaitWritten(ctx context.Context, change int64) error {
	return hs.written.Until(ctx, func() bool { return hs.isWritten(change) })
}

// awaitBacklog returns once there is something to write.
func (hs *heads) awaitBacklog(ctx context.Context) error {
	return hs.queued.Until(ctx, func() bool { return !hs.isWritten(hs.lastChange()) })
}

// flushedBelow returns the highest offset, up to end, below which the table holds all that the records have changed.
// The applier's lock must be held.
func (hs *heads) flushedBelow(end int64) int64 {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	for _, h := range hs.bySeries {
		end = min(end, h.firstOffset)
	}
	return hs.backlog.writtenBelow(end)
}

// all returns the series that have an open head, in row order.
func (hs *heads) all() []keys.ID {
	return hs.where(func(*head) bool { return true })
}

// due returns the series whose heads are to be flushed by now, in row order.
func (hs *heads) due() []keys.ID {
	now := hs.uptime()
	return hs.where(func(h *head) bool { return h.due <= now })
}

// where returns the series of the chosen heads. They are in row order, so that each batch of a flush goes to few regions.
func (hs *heads) where(chosen func(*head) bool) []keys.ID {
	var ids []keys.ID
	hs.mu.RLock()
	for id, h := range hs.bySeries {
		if chosen(h) {
			ids = append(ids, id)
		}
	}
	hs.mu.RUnlock()
	slices.SortFunc(ids, hs.layout.Compare)
	return ids
}

// unflushed returns, for each of some series that has any, the heads that a read must be given, oldest first. They never change.
// The read may scan the table once that holds the changes up to awaited.
func (hs *heads) unflushed(ids []keys.ID) (bySeries [][]*head, awaited int64) {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	for _, id := range ids {
		series := hs.backlog.bySeries[id]
		awaited = max(awaited, series.awaited)
		all := slices.Clip(series.closed)
		if open := hs.bySeries[id]; open != nil {
			all = append(all, new(*open))
		}
		if len(all) > 0 {
			bySeries = append(bySeries, all)
		}
	}
	return bySeries, awaited
}

// size returns the number of open heads, the memory that they take, and that of the backlog.
func (hs *heads) size() (series, openBytes, backlogBytes int) {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	return len(hs.bySeries), hs.bytes, hs.backlog.bytes
}
