package store

import (
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// headOverhead is about what a head costs beside its points.
	headOverhead = 160
	// firstRunBytes is the room that a head starts with.
	firstRunBytes = 64
)

// head is the unflushed points of a series.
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

// heads holds the heads of one partition. Only the holder of the applier's lock may change them; anyone may read them.
type heads struct {
	layout    *keys.Layout
	flushAge  time.Duration
	flushSize int
	uptime    func() time.Duration

	// mu guards the fields below it, and every head. The holder of the applier's lock may read them without it.
	mu       sync.RWMutex
	bySeries map[keys.ID]*head
	bytes    int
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

// remove forgets the heads of some series. The applier's lock must be held.
func (hs *heads) remove(ids []keys.ID) {
	hs.mu.Lock()
	defer hs.mu.Unlock()
	for _, id := range ids {
		h := hs.bySeries[id]
		if h == nil {
			continue
		}
		hs.bytes -= h.size()
		delete(hs.bySeries, id)
		*h = head{} // another's next may still point here
	}
}

// get returns the head of a series, or nil. The applier's lock must be held for as long as it is used.
func (hs *heads) get(id keys.ID) *head { return hs.bySeries[id] }

// exceed reports whether the heads take more than so many bytes. The applier's lock must be held.
func (hs *heads) exceed(bytes int) bool { return hs.bytes > bytes }

// flushedBelow returns the highest offset, up to end, below which no record has a point in a head.
// The applier's lock must be held.
func (hs *heads) flushedBelow(end int64) int64 {
	for _, h := range hs.bySeries {
		end = min(end, h.firstOffset)
	}
	return end
}

// all returns the series that have a head, in row order.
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

// appendTo appends the heads of those of some series that have one.
func (hs *heads) appendTo(dst []service.Head, ids []keys.ID) []service.Head {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	for _, id := range ids {
		if h := hs.bySeries[id]; h != nil {
			dst = append(dst, service.Head{ID: id, Run: h.run.Bytes, Version: h.version(hs.layout)})
		}
	}
	return dst
}

// size returns the number of heads, and the memory that they take.
func (hs *heads) size() (series, bytes int) {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	return len(hs.bySeries), hs.bytes
}
