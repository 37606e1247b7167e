package store

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// headOverhead is about what a head costs beside its points.
	headOverhead = 160
	// firstRunBytes is the room that a head starts with.
	firstRunBytes = 64
	// flushSeries is how many heads are flushed before records get their turn again.
	flushSeries = 2048
)

// head is the unflushed points of a series.
type head struct {
	id  keys.ID
	run encoder.Run // readers share its bytes
	// next is the head that the point after this one's went to. Writers repeat their order, so trying it first spares most lookups.
	next        *head
	first, last int64         // offsets
	due         time.Duration // after the session began
}

func (h *head) size() int { return headOverhead + cap(h.run.Bytes) }

// addToHeads adds the points of the incoming record, and returns the series whose heads are now full.
func (s *session) addToHeads(offset int64, dropped map[keys.ID]bool) (full []keys.ID) {
	now, limit, points := time.Since(s.began), int(s.config.FlushSize), &s.incoming
	s.mu.Lock()
	defer s.mu.Unlock()
	for h := new(head); points.Next(); {
		if len(dropped) > 0 && dropped[points.ID] {
			continue
		}
		if h.id != points.ID || h.run.Bytes == nil {
			if next := h.next; next == nil || next.id != points.ID || next.run.Bytes == nil {
				h.next = s.headOf(points.ID, offset, now)
			}
			h = h.next
		}
		length, room := len(h.run.Bytes), cap(h.run.Bytes)
		h.run.AppendEncoded(points.Shape, points.Time, points.Body)
		if h.last, s.headBytes = offset, s.headBytes+cap(h.run.Bytes)-room; length < limit && len(h.run.Bytes) >= limit {
			full = append(full, h.id)
		}
	}
	return full
}

func (s *session) headOf(id keys.ID, offset int64, now time.Duration) *head {
	h := s.heads[id]
	if h == nil {
		// Each series has its own phase, so that flushes spread out even if all series start at once.
		age := s.config.FlushAge
		phase := time.Duration((id.Class ^ id.Labels) % uint64(age))
		h = &head{id: id, run: encoder.Run{Bytes: make([]byte, 0, firstRunBytes)}, first: offset, due: now + age - (now+phase)%age}
		s.heads[id], s.headBytes = h, s.headBytes+h.size()
	}
	return h
}

// removeHeads needs both work and mu.
func (s *session) removeHeads(ids []keys.ID) {
	for _, id := range ids {
		if h := s.heads[id]; h != nil {
			s.headBytes -= h.size()
			delete(s.heads, id)
			*h = head{} // another's next may still point here
		}
	}
}

// flushIfOverBudget flushes every head once they outgrow the partition's share of memory. All of them, because that makes
// the largest cells, and the new heads then lie in memory in the order in which their points come. It needs work.
func (s *session) flushIfOverBudget() error {
	if s.headBytes <= int(s.config.HeadMemory)/max(1, s.owned.Len()) {
		return nil
	}
	for some := range slices.Chunk(s.Layout.Sorted(slices.Collect(maps.Keys(s.heads))), flushSeries) {
		if err := s.flush(some); err != nil {
			return err
		}
	}
	return nil
}

// flush writes the heads of those series as delta cells. A head is dropped only once it is in the
// table, so a read may see its points twice but never miss them. It needs work.
func (s *session) flush(ids []keys.ID) error {
	if len(ids) == 0 {
		return nil
	}
	if err := s.recordReach(); err != nil {
		return err
	}
	now, points := time.Since(s.began), 0
	for _, id := range ids {
		h := s.heads[id]
		if h == nil {
			continue
		}
		if err := encoder.DecodeRun(h.run.Bytes, &s.decoded); err != nil {
			return fmt.Errorf("points between offsets %d and %d of data partition %d: %w", h.first, h.last, s.partition, err)
		}
		delta := cells.Header{ID: id, Version: s.Layout.Delta(h.last), Origin: h.first}
		if err := s.batch.AddPoints(s.ctx, delta, s.decoded, func(c cells.Header) { s.dirty.note(s.Layout, &c, now) }); err != nil {
			return err
		}
		points += s.decoded.Len()
	}
	if err := s.batch.Write(s.ctx); err != nil {
		return err
	}
	s.metrics.flushedPoints.Add(float64(points))
	s.mu.Lock()
	defer s.mu.Unlock()
	s.removeHeads(ids)
	return nil
}

func (s *session) flushDue() error {
	now := time.Since(s.began)
	return s.flushWhere(s.ctx, nil, func(h *head) bool { return h.due <= now })
}

func (s *session) flushAll() error { return s.flushWhere(s.ctx, nil, nil) }

// flushWhere flushes the chosen heads, or with nil all. The pacer may be nil.
func (s *session) flushWhere(ctx context.Context, pacer *pace.Pacer, chosen func(*head) bool) error {
	var ids []keys.ID
	s.mu.RLock()
	for id, h := range s.heads {
		if chosen == nil || chosen(h) {
			ids = append(ids, id)
		}
	}
	s.mu.RUnlock()
	slices.SortFunc(ids, s.Layout.Compare) // so that each batch goes to few regions
	for some := range slices.Chunk(ids, flushSeries) {
		flush := func() error { return s.flush(some) }
		if err := pacer.Do(ctx, func() error { return s.locked(&s.work, flush) }); err != nil {
			return err
		}
	}
	return nil
}
