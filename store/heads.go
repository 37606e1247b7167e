package store

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// headOverhead is about what a head costs in a headTable, with the first of its points.
	headOverhead = 168
	// entriesAtOnce is how many points of a record are read at a time.
	entriesAtOnce = 256
)

// head is unflushed points of a series. It is open while records add to it, and then waits in the backlog, closed.
type head struct {
	id keys.ID
	// firstOffset and lastOffset are those of the first and the last record that added to it.
	firstOffset, lastOffset int64
	run                     encoder.RunWriter
}

func (h *head) size() int { return headOverhead + h.run.Held() }

// version returns the version that its points have, in a read as in a delta cell.
func (h *head) version(layout *keys.Layout) keys.Version { return layout.Delta(h.lastOffset) }

// decode sets out to its points.
func (h *head) decode(out *gts.Points) error {
	if err := h.run.Decode(out); err != nil {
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
	// queued is notified when the backlog has grown, and written when it has shrunk.
	queued, written wait.Signal

	// mu guards the fields below it, and every open head.
	mu   sync.RWMutex
	open headTable
	// held is the memory that the open heads have allocated.
	held    int
	backlog backlog
	entries [entriesAtOnce]record.Entry
	// scattered says that the last entries did not come in the order of their heads.
	scattered bool
}

func newHeads(layout *keys.Layout, flushAge time.Duration, flushSize int) *heads {
	return &heads{layout: layout, flushAge: flushAge, flushSize: flushSize}
}

// add adds the points of the record at an offset, but for those of dropped series. It returns the series whose heads have
// reached the flush size. The caller checks points.Err. The applier's lock must be held.
func (hs *heads) add(points *record.PointsReader, offset int64, dropped map[keys.ID]bool) (full []keys.ID) {
	hs.mu.Lock()
	defer hs.mu.Unlock()

	// h is the head of the point before, in slot s.
	var h *head
	var s slot
	for {
		entries := hs.entries[:points.ReadEntries(hs.entries[:])]
		if len(entries) == 0 {
			return full
		}
		if len(dropped) > 0 {
			entries = slices.DeleteFunc(entries, func(e record.Entry) bool { return dropped[e.ID] })
		}
		if hs.scattered {
			hs.open.prefetch(entries)
		}
		lookups := 0
		for i := range entries {
			e := &entries[i]
			if h == nil || h.id != e.ID {
				s++
				if h = hs.open.at(s); h == nil || h.id != e.ID {
					h, s = hs.open.findOrBegin(e.ID, offset)
					lookups++
				}
			}

			oldSize := h.run.Size()
			h.lastOffset = offset
			if encoder.HasLevel(e.Shape) {
				hs.held += h.run.AppendNumber(e.Shape, e.Time, e.Value)
			} else {
				hs.held += h.run.AppendEncoded(e.Shape, e.Time, points.BodyOf(e))
			}

			// Report a head once, on the append that takes it to the limit.
			if h.run.Size() >= hs.flushSize && oldSize < hs.flushSize {
				full = append(full, h.id)
			}
		}
		hs.scattered = lookups > 1
	}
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
	hs.open.compact()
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
	hs.open.compact()
	hs.backlog.add(change{delete: d})
	hs.queued.Notify()
}

// take removes and returns the open head of a series, or nil. hs.mu must be held.
func (hs *heads) take(id keys.ID) *head {
	var open head
	if !hs.open.remove(id, &open) {
		return nil
	}
	hs.held -= open.run.Held()
	taken := new(open)
	return taken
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
	if h := hs.open.at(hs.open.oldest); h != nil {
		end = min(end, h.firstOffset)
	}
	return hs.backlog.writtenBelow(end)
}

// all returns the series that have an open head, in row order.
func (hs *heads) all() []keys.ID {
	return hs.oldest(math.MaxInt, func(*head) bool { return true })
}

// due returns, in row order, the series whose turn to be flushed came after one uptime of the consumer, and by another.
// Each label set has its own phase within the flush age, so that flushes spread out even if all series start at once.
func (hs *heads) due(after, by time.Duration) []keys.ID {
	return hs.oldest(math.MaxInt, func(h *head) bool {
		phase := time.Duration(h.id.Labels % uint64(hs.flushAge))
		return hs.flushAge-(after+phase)%hs.flushAge <= by-after
	})
}

// oldest returns the series of the chosen heads that began first, up to so many bytes of them. They are in row order, so that each
// batch of a flush goes to few regions.
func (hs *heads) oldest(bytes int, chosen func(*head) bool) []keys.ID {
	var bySalt [keys.MaxSalts][]keys.ID
	hs.mu.RLock()
	for h := range hs.open.all() {
		if bytes <= 0 {
			break
		}
		if chosen(h) {
			salt := hs.layout.Salt(h.id)
			bySalt[salt] = append(bySalt[salt], h.id)
			bytes -= h.size()
		}
	}
	hs.mu.RUnlock()

	for _, ids := range bySalt {
		slices.SortFunc(ids, keys.CompareInSalt)
	}
	return slices.Concat(bySalt[:]...)
}

// appendUnflushed appends what a read of a span must be given of some series: for each that has any, its closed heads joined with the
// open one. The read may scan the table once that holds the changes up to awaited.
func (hs *heads) appendUnflushed(dst []service.Head, ids []keys.ID, span gts.Span) (_ []service.Head, awaited int64) {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	if len(ids) > 1 {
		hs.open.prefetchIDs(ids)
	}
	runs := encoder.RunJoiner{Span: span}
	for i, id := range ids {
		series := hs.backlog.bySeries[id]
		awaited = max(awaited, series.awaited)
		joined := service.Head{ID: id}
		join := func(h *head) {
			runs.Add(&h.run)
			joined.Version = h.version(hs.layout)
		}
		for _, closed := range series.closed {
			join(closed)
		}
		if open := hs.open.find(id); open != nil {
			join(open)
		}
		if joined.Run = runs.Finish(); len(joined.Run) > 0 {
			dst = append(slices.Grow(dst, len(ids)-i), joined)
		}
	}
	return dst, awaited
}

// size returns the number of open heads, the memory that they take, and that of the backlog.
func (hs *heads) size() (series, openBytes, backlogBytes int) {
	hs.mu.RLock()
	defer hs.mu.RUnlock()
	return hs.open.live, hs.open.live*headOverhead + hs.held, hs.backlog.bytes
}
