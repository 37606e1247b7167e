package erasure

import (
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// checkOutranked fails unless a delete that is published from now on will outrank every cell of its series, which are in
// row order. That is what lets checkRemoved take the cells above a marker for later writes. A cell whose offset the
// log has yet to hand out would show that the log has lost its tail.
func (e *Eraser) checkOutranked(ctx context.Context, target record.Delete) error {
	for ids := range slices.Chunk(target.IDs, checkSeries) {
		if err := e.checkBehindLog(ctx, log.Data, table.Values, e.markerAndValueRows(ids, target.Span)); err != nil {
			return err
		}
		if err := e.checkBehindLog(ctx, log.Metadata, table.Meta, e.seriesRows(ids)); err != nil {
			return err
		}
	}
	return nil
}

// checkBehindLog is checkOutranked for some rows, whose versions come from a topic.
func (e *Eraser) checkBehindLog(ctx context.Context, topic log.Topic, family table.Family, rows []table.Range) error {
	highest := map[int32]keys.Version{}
	err := table.Each(ctx, e.Table, table.Scan{Family: family, Ranges: rows, KeysOnly: true}, func(c table.Cell) error {
		id, _, err := keys.ParseRow(c.Row)
		partition := e.Layout.Partition(id)
		highest[partition] = max(highest[partition], c.Version)
		return err
	})
	if err != nil {
		return err
	}
	ends, err := e.Guard.CatchUp(ctx)
	if err != nil {
		return err
	}
	for partition, version := range highest {
		if version > e.Layout.Packed(ends[topic][partition]-1) {
			ahead := fault.Unavailable.Errorf("the table is ahead of %s partition %d", topic, partition)
			return errors.Join(ahead, e.Watch.Require(ctx, topic, partition, version.Offset()+1))
		}
	}
	return nil
}

// leftovers is the series of an erasure that the table is not done with.
type leftovers struct {
	// undeleted have not had its delete: the records that held it were lost.
	undeleted []keys.ID
	// unswept have a cell beneath its marker, and named a name from before it.
	unswept, named []keys.ID
}

// checkRemoved scans the table for what is left of an erasure, whose deletes lie below ends and have been applied.
// Points written since are above its marker, and do not count. It has what it finds deleted or swept, for the next pass to see gone.
func (d *Driver) checkRemoved(ctx context.Context, e *Erasure, ends log.Offsets) (err error) {
	for _, t := range e.targets(d.Layout) {
		var left leftovers
		for ids := range slices.Chunk(t.IDs, checkSeries) {
			some := record.Delete{IDs: ids, Span: t.Span}
			if err := d.pacer.Do(ctx, func() error { return d.findLeftovers(ctx, e, some, ends, &left) }); err != nil {
				return err
			}
		}
		if len(left.undeleted) > 0 {
			missing := fault.Unavailable.Errorf("erasure %s: %d series have not had its delete", e.ID, len(left.undeleted))
			err = errors.Join(err, missing, d.Deletes().Publish(ctx, left.undeleted, t.Span))
		}
		if len(left.unswept) > 0 || len(left.named) > 0 {
			err = errors.Join(err, fault.Unavailable.Errorf("erasure %s: the table still holds cells of %d series and the names of %d",
				e.ID, len(left.unswept), len(left.named)))
		}
		for partition, ids := range d.Layout.ByPartition(left.unswept) {
			err = errors.Join(err, d.Store.Upkeep(ctx, service.Upkeep{Partition: partition, Resweep: ids[:min(len(ids), loggedSeries)]}))
		}
	}
	return err
}

func (d *Driver) findLeftovers(ctx context.Context, e *Erasure, t record.Delete, ends log.Offsets, left *leftovers) error {
	markers := map[keys.ID]*cells.Header{}
	err := cells.EachHeader(ctx, d.Table, d.markerAndValueRows(t.IDs, t.Span), 0, func(h cells.Header) error {
		marker := markers[h.ID]
		switch {
		case !h.IsMarker():
			if marker != nil && h.Beneath(marker, t.Span) {
				left.unswept = append(left.unswept, h.ID)
			}
		case h.Span.Covers(t.Span) && h.Version >= e.floor(h.ID):
			markers[h.ID] = ownMarker(marker, &h, d.Layout.Packed(ends[log.Data][d.Layout.Partition(h.ID)]-1))
		}
		return nil
	})
	if err != nil {
		return err
	}
	left.unswept = slices.Compact(left.unswept)
	for _, id := range t.IDs {
		if markers[id] == nil {
			left.undeleted = append(left.undeleted, id)
		}
	}
	if t.Span != gts.AllTime() {
		return nil
	}

	return table.Each(ctx, d.Table, table.Scan{Family: table.Meta, Ranges: d.seriesRows(t.IDs)}, func(c table.Cell) error {
		id, _, err := keys.ParseRow(c.Row)
		marker := markers[id]
		switch {
		case marker == nil || len(c.Value) == 0 || c.Version >= marker.ListedAfter():
		case marker.Version.Epoch() < d.Layout.Epoch: // a Store saw the delete before it was lost, and no Directory did
			left.undeleted = append(left.undeleted, id)
		default:
			left.named = append(left.named, id)
		}
		return err
	})
}

// ownMarker chooses between two markers that cover an erasure's span, of which the first may be nil. The newest up
// to bound is the erasure's own or covers it. If there is none, the oldest of the later ones has replaced it.
func ownMarker(a, b *cells.Header, bound keys.Version) *cells.Header {
	if a == nil {
		return b
	}
	if a.Version > b.Version {
		a, b = b, a
	}
	if b.Version <= bound {
		return b
	}
	return a
}

func (e *Eraser) markerAndValueRows(ids []keys.ID, span gts.Span) (ranges []table.Range) {
	for _, id := range ids {
		ranges = append(ranges, table.Row(e.Layout.MarkerRow(id)), cells.ValueRows(e.Layout, id, span))
	}
	return ranges
}

func (e *Eraser) seriesRows(ids []keys.ID) (ranges []table.Range) {
	for _, id := range ids {
		ranges = append(ranges, table.Row(e.Layout.SeriesRow(id)))
	}
	return ranges
}
