package store

import (
	"slices"
	"time"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// A complete delete is a record of the metadata partition. Its place among the points is just
// before the first data record whose stamp is past it, which is the same place in every replay.
// Its fence is one past its offset: the lowest stamp that has seen it.

const (
	// nudgeAfter is how long a complete delete waits for a data record before the Store sends one.
	nudgeAfter = time.Second
	// rememberedSeries bounds placedDeletes.fences.
	rememberedSeries = 1 << 17
)

// pendingDeletes are the complete deletes that have no place yet.
type pendingDeletes struct {
	queue    []pendingDelete
	series   map[keys.ID]int // how often each is in the queue
	followed int64           // the metadata offset to read next
}

type pendingDelete struct {
	record.Delete
	fence int64
	seen  time.Time
}

// placedDeletes are the complete deletes that have been applied.
type placedDeletes struct {
	// uncommitted are those that a replay from the checkpoint would apply again.
	uncommitted []placement
	// fences holds the last fence of every series whose last fence is above horizon.
	// The markers in the table hold the others.
	fences          map[keys.ID]int64
	horizon, latest int64
}

type placement struct{ before, fence int64 }

func newPlacedDeletes(fence int64) placedDeletes {
	return placedDeletes{fences: map[keys.ID]int64{}, horizon: fence, latest: fence}
}

// followDeletes takes in one record of the metadata partition.
func (s *session) followDeletes(r log.Record) error {
	ids, err := record.Deleted(s.Ring, r)
	d := record.Delete{IDs: ids, Span: gts.AllTime()}
	if err != nil {
		return err
	}
	s.mu.Lock()
	if len(d.IDs) > 0 {
		s.pending.queue = append(s.pending.queue, pendingDelete{d, r.Offset + 1, time.Now()})
	}
	for _, id := range d.IDs {
		s.pending.series[id]++
	}
	s.pending.followed = r.Offset + 1
	s.mu.Unlock()
	s.followed.Set(s.partition, r.Offset+1)
	return nil
}

// nudge finishes the work of an Ingress that died between its two records.
func (s *session) nudge() error {
	s.mu.RLock()
	waiting := len(s.pending.queue) > 0 && time.Since(s.pending.queue[0].seen) >= nudgeAfter
	stamp := s.pending.followed
	s.mu.RUnlock()
	if waiting {
		ctx, cancel := s.Within(s.ctx)
		defer cancel()
		if err := s.Log.Append(ctx, []log.Record{record.Stamp(s.Ring, s.partition, stamp)}); err != nil && s.ctx.Err() == nil {
			s.Logger.Warn("cannot give a delete its place yet", "partition", s.partition, "error", err)
		}
	}
	return nil
}

// placeDeletes applies the complete deletes that the record at offset is the first to have seen.
func (s *session) placeDeletes(offset, stamp int64) error {
	for {
		s.mu.RLock()
		queue := s.pending.queue
		s.mu.RUnlock()
		if len(queue) == 0 || queue[0].fence > stamp {
			return nil
		}
		d := queue[0]
		if err := s.mark(d.Delete, s.Layout.Packed(offset-1), d.fence); err != nil {
			return err
		}

		if len(s.placed.fences) > rememberedSeries {
			s.placed.fences, s.placed.horizon = map[keys.ID]int64{}, s.placed.latest
		}
		s.placed.uncommitted, s.placed.latest = append(s.placed.uncommitted, placement{offset, d.fence}), d.fence
		s.mu.Lock()
		s.removeHeads(d.IDs) // unflushed, as the marker would hide every point
		for _, id := range d.IDs {
			s.placed.fences[id] = d.fence
			if s.pending.series[id]--; s.pending.series[id] == 0 {
				delete(s.pending.series, id)
			}
		}
		s.pending.queue = s.pending.queue[1:]
		s.mu.Unlock()
	}
}

// overlapped returns the series of a record that were deleted after its stamp. Their points are dropped: those
// writes overlapped the delete and count as made just before it; kept, they would have no listed series.
func (s *session) overlapped(payload []byte) (map[keys.ID]bool, error) {
	stamp := s.incoming.Stamp
	forgotten := s.salvaging || stamp < s.placed.horizon
	if stamp >= s.placed.latest && !forgotten {
		return nil, nil
	}
	var ids []keys.ID
	var points record.PointsReader
	for points.Reset(payload); points.Next(); {
		if forgotten || stamp < s.placed.fences[points.ID] {
			ids = append(ids, points.ID)
		}
	}
	ids = s.Layout.Sorted(ids)
	var markers map[keys.ID][]cells.Header
	if forgotten {
		var err error
		if markers, err = cells.Markers(s.ctx, s.Table, s.Layout, ids); err != nil {
			return nil, err
		}
	}
	dropped := map[keys.ID]bool{}
	for _, id := range ids {
		if stamp < s.placed.fences[id] || slices.ContainsFunc(markers[id], func(m cells.Header) bool { return stamp < m.Fence(s.Layout) }) {
			dropped[id] = true
		}
	}
	s.metrics.overlapped.Add(float64(len(dropped)))
	return dropped, nil
}

// deleteRange flushes first: a later flush would lift the older points above the marker.
func (s *session) deleteRange(offset int64, d record.Delete) error {
	if err := s.flush(d.IDs); err != nil {
		return err
	}
	return s.mark(d, s.Layout.Packed(offset), 0)
}

// mark writes the markers that hide what d deletes, and leaves its removal to the sweeper.
func (s *session) mark(d record.Delete, version keys.Version, fence int64) error {
	if err := s.recordReach(); err != nil {
		return err
	}
	if err := s.Watch.Record(s.ctx, log.Metadata, s.partition, fence); err != nil {
		return err
	}
	for _, id := range d.IDs {
		if err := s.batch.AddMarker(s.ctx, cells.Header{ID: id, Span: d.Span, Version: version, Origin: fence}); err != nil {
			return err
		}
	}
	if err := s.batch.Write(s.ctx); err != nil {
		return err
	}
	s.metrics.markers.Add(float64(len(d.IDs)))
	return s.addSweep(sweepKey{version, fence}, d)
}
