package store

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// placer puts complete deletes, which are records of the metadata partition, in order with the points of the data partition.
//
// Listing rule 4: a delete's place is just before the first data record that is stamped past it, which is the same place in
// every replay. Rule 5: points that come after that place with a stamp that is not past the delete are dropped.
//
// Only the goroutine that applies records may call overlapped. The applier's lock must be held for the other methods.
type placer struct {
	partition int32
	table     table.Table
	layout    *keys.Layout
	pending   *pendingDeletes
	heads     *heads
	writer    *writer
	trouble   *trouble
	// patience is how long it tries to read the table.
	patience         time.Duration
	overlappedWrites prometheus.Counter

	recent *recentFences
	// uncommitted are the deletes that a replay from the checkpoint would place again, oldest first.
	// committedFence is the fence of the last one before them.
	uncommitted    []placement
	committedFence int64
}

// placement says that the delete with a fence went before the data record at an offset.
type placement struct {
	before int64
	fence  int64
}

// placeBefore applies the queued deletes that a stamp has seen, just before the data record at an offset.
func (p *placer) placeBefore(offset, stamp int64) {
	for {
		d, ok := p.pending.oldest()
		if !ok || d.fence > stamp {
			return
		}
		p.place(d, offset)
	}
}

// place applies the oldest queued delete. Its series read as empty while it is in the queue, so it leaves that last, when their
// heads are gone and reads of them wait for its markers.
func (p *placer) place(d pendingDelete, before int64) {
	p.heads.addDelete(&appliedDelete{
		Delete: record.Delete{IDs: d.ids, Span: gts.AllTime()},
		key:    sweepKey{version: p.layout.Packed(before - 1), fence: d.fence},
		offset: before,
	})
	p.recent.add(d.ids, d.fence)
	p.uncommitted = append(p.uncommitted, placement{before: before, fence: d.fence})
	p.pending.removeOldest()
}

// overlapped returns the series in the payload of the data record at an offset that have a placed delete which its stamp has not
// seen. Those writes overlapped the delete, and count as made just before it. Kept, their points would have no listed series.
// The deletes that the record itself gives a place make no difference, since it has seen them.
func (p *placer) overlapped(ctx context.Context, offset int64, payload []byte, stamp int64) (map[keys.ID]bool, error) {
	if p.recent.allSeenBy(stamp) {
		return nil, nil
	}
	dropped := map[keys.ID]bool{}
	askTable := !p.recent.coverAllAfter(stamp)
	var unknown []keys.ID
	var points record.PointsReader
	points.Reset(payload)
	for points.Next() {
		if stamp < p.recent.of(points.ID) {
			dropped[points.ID] = true
		}
		if askTable {
			unknown = append(unknown, points.ID)
		}
	}

	if askTable {
		fences, err := p.lookUpFences(ctx, offset, unknown)
		if err != nil {
			return nil, err
		}
		for id, fence := range fences {
			if stamp < fence {
				dropped[id] = true
			}
		}
	}
	p.overlappedWrites.Add(float64(len(dropped)))
	return dropped, nil
}

// lookUpFences is markedFences with the horizon, for the record at an offset. It first has the table hold the markers of every
// delete that has been placed.
func (p *placer) lookUpFences(ctx context.Context, offset int64, ids []keys.ID) (fences map[keys.ID]int64, err error) {
	err = retry(ctx, p.patience, func() error {
		if err := p.writer.write(ctx); err != nil {
			return err
		}
		return p.trouble.attempt(ctx, func() (err error) {
			fences, err = markedFences(ctx, p.table, *p.layout, ids)
			if err != nil {
				return err
			}
			return p.raiseToHorizon(ctx, offset, ids, fences)
		})
	})
	return fences, err
}

// raiseToHorizon raises the fences of some series to that of the deletes whose markers may have expired, since any series may have
// had one. It must follow the look at the markers: the horizon is raised before they go.
func (p *placer) raiseToHorizon(ctx context.Context, offset int64, ids []keys.ID, fences map[keys.ID]int64) error {
	if p.recent.hasGaps { // offsets were handed out again, so a write may have been acknowledged with a stamp below it
		return nil
	}
	expiry, err := state.LoadExpiry(ctx, p.table, *p.layout, p.partition)
	if err != nil {
		return err
	}
	if offset < expiry.Horizon.Offset {
		return fmt.Errorf("looking up complete deletes: %w", state.ErrStale)
	}
	for _, id := range ids {
		fences[id] = max(fences[id], expiry.Horizon.Fence)
	}
	return nil
}

// commitBelow is for a checkpoint at an offset of the data partition. A replay from there must meet exactly the deletes that
// are placed from there on: one from before would be placed too late, and hide points that were written after it.
//
// It returns the fence of the last delete that is placed below the offset, and the offset in the metadata partition from
// which the replay must read. It forgets the placements below the offset, so the offsets must not go back.
func (p *placer) commitBelow(offset int64) (fence, metadataOffset int64) {
	for len(p.uncommitted) > 0 && p.uncommitted[0].before < offset {
		p.committedFence = p.uncommitted[0].fence
		p.uncommitted = p.uncommitted[1:]
	}
	if len(p.uncommitted) > 0 {
		return p.committedFence, p.uncommitted[0].fence - 1
	}
	return p.committedFence, p.pending.resumeFrom()
}

// markedFences returns the highest fence among the markers of each of some series that has any.
func markedFences(ctx context.Context, t table.Table, layout keys.Layout, ids []keys.ID) (map[keys.ID]int64, error) {
	markers, err := cells.Markers(ctx, t, layout, layout.Sorted(slices.Clone(ids)))
	if err != nil {
		return nil, fmt.Errorf("looking up complete deletes: %w", err)
	}
	fences := make(map[keys.ID]int64, len(markers))
	for id, all := range markers {
		for _, marker := range all {
			fences[id] = max(fences[id], marker.Fence(layout))
		}
	}
	return fences, nil
}
