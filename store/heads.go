package store

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/weftdb/weft/pkg/cells"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
)

const (
	// headOverhead is about what a head costs beside its points.
	headOverhead = 96
	// flushSeries is how many heads are flushed before records get their turn again.
	flushSeries = 8192
)

// head is the unflushed points of a series.
type head struct {
	run         []byte        // only ever appended to, so readers share it
	first, last int64         // offsets
	due         time.Duration // after the session began
}

// addToHeads returns the series whose heads are now full.
func (s *session) addToHeads(offset int64, entries []record.Entry) (full []keys.ID) {
	now := time.Since(s.began)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range entries {
		h := s.heads[e.ID]
		if h == nil {
			// Each series has its own phase, so that flushes spread out even if all series start at once.
			age := s.config.FlushAge
			phase := time.Duration((e.ID.Class ^ e.ID.Labels) % uint64(age))
			h = &head{first: offset, due: now + age - (now+phase)%age}
			s.heads[e.ID] = h
			s.headBytes += headOverhead
		}
		s.headBytes -= cap(h.run)
		h.run, h.last = append(h.run, e.Run...), offset
		s.headBytes += cap(h.run)
		if len(h.run) >= int(s.config.FlushSize) {
			full = append(full, e.ID)
		}
	}
	return full
}

// removeHeads needs both work and mu.
func (s *session) removeHeads(ids []keys.ID) {
	for _, id := range ids {
		if h := s.heads[id]; h != nil {
			s.headBytes -= headOverhead + cap(h.run)
			delete(s.heads, id)
		}
	}
}

// overBudget returns the heads to flush early, those due first, to get back to half the partition's share of memory.
func (s *session) overBudget() []keys.ID {
	share := int(s.config.HeadMemory) / max(1, s.owned.Len())
	if s.headBytes <= share {
		return nil
	}
	type candidate struct {
		id keys.ID
		*head
	}
	candidates := make([]candidate, 0, len(s.heads))
	for id, h := range s.heads {
		candidates = append(candidates, candidate{id, h})
	}
	slices.SortFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.due, b.due) })
	var ids []keys.ID
	for i, left := 0, s.headBytes; left > share/2; i++ {
		ids, left = append(ids, candidates[i].id), left-headOverhead-cap(candidates[i].run)
	}
	return ids
}

// flush writes the heads of those series as delta cells. A head is dropped only once it is in the
// table, so a read may see its points twice but never miss them. It needs work.
func (s *session) flush(ids []keys.ID) error {
	if len(ids) == 0 {
		return nil
	}
	now, points := time.Since(s.began), 0
	for _, id := range ids {
		h := s.heads[id]
		if h == nil {
			continue
		}
		if err := encoder.DecodeRun(h.run, &s.decoded); err != nil {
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
	return s.flushWhere(func(h *head) bool { return h.due <= now })
}

func (s *session) flushAll() error { return s.flushWhere(func(*head) bool { return true }) }

func (s *session) flushWhere(chosen func(*head) bool) error {
	var ids []keys.ID
	s.mu.RLock()
	for id, h := range s.heads {
		if chosen(h) {
			ids = append(ids, id)
		}
	}
	s.mu.RUnlock()
	slices.SortFunc(ids, s.Layout.Compare) // so that each batch goes to few regions
	for some := range slices.Chunk(ids, flushSeries) {
		if err := s.locked(&s.work, func() error { return s.flush(some) }); err != nil {
			return err
		}
	}
	return nil
}
