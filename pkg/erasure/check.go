package erasure

import (
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/pkg/cells"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/service"
	"github.com/weftdb/weft/pkg/table"
)

// checkRemoved scans the table for what is left of an erasure, whose deletes lie below ends and have been applied.
// Points written since are above its marker, and do not count. It has what it finds swept, for the next pass to see gone.
func (d *Driver) checkRemoved(ctx context.Context, e *Erasure, ends log.Offsets) error {
	var unmarked, left []keys.ID
	named := 0
	for ids := range slices.Chunk(d.Layout.Sorted(slices.Clone(e.IDs)), checkSeries) {
		if err := d.pacer.Do(ctx, func() error {
			markers, remaining, err := d.scanValues(ctx, ids, e.Span(), ends)
			left = append(left, remaining...)
			unmarked = append(unmarked, slices.DeleteFunc(slices.Clone(ids), func(id keys.ID) bool { return markers[id] != nil })...)
			if err != nil || e.Span() != gts.AllTime() {
				return err
			}
			n, err := d.scanNames(ctx, ids, markers)
			named += n
			return err
		}); err != nil {
			return err
		}
	}

	if len(unmarked) > 0 && !e.Restored { // the topic that held its deletes was lost
		return errors.Join(fault.Unavailable.Errorf("erasure %s: %d series have no marker", e.ID, len(unmarked)), d.PublishDelete(ctx, unmarked, e.Span()))
	} else if len(left) == 0 && named == 0 {
		return nil
	}
	err := fault.Unavailable.Errorf("erasure %s: the table still holds cells of %d series and the names of %d", e.ID, len(left), named)
	for partition, ids := range d.Layout.ByPartition(left) {
		err = errors.Join(err, d.Store.Upkeep(ctx, service.Upkeep{Partition: partition, Resweep: ids[:min(len(ids), loggedSeries)]}))
	}
	return err
}

// scanValues returns each series' marker for the span, and the series with a cell beneath it. That marker is the newest
// below ends, which is the erasure's own or covers it, or else the later one that has replaced it.
func (d *Driver) scanValues(ctx context.Context, ids []keys.ID, span gts.Span, ends log.Offsets) (markers map[keys.ID]*cells.Header, left []keys.ID, err error) {
	var ranges []table.Range
	for _, id := range ids {
		ranges = append(ranges, table.Row(d.Layout.MarkerRow(id)), cells.ValueRows(d.Layout, id, span))
	}
	markers = map[keys.ID]*cells.Header{}
	err = cells.EachHeader(ctx, d.Table, ranges, 0, func(h cells.Header) error {
		m, bound := markers[h.ID], d.Layout.Sealed(ends[log.Data][d.Layout.Partition(h.ID)]-1)
		if !h.IsMarker() {
			if m != nil && h.Beneath(m, span) {
				left = append(left, h.ID)
			}
		} else if h.Span.Covers(span) && (m == nil || (h.Version > m.Version && h.Version <= bound) || (h.Version < m.Version && m.Version > bound)) {
			markers[h.ID] = &h
		}
		return nil
	})
	return markers, slices.Compact(left), err
}

// scanNames counts the series whose name is in the table from before their marker.
func (d *Driver) scanNames(ctx context.Context, ids []keys.ID, markers map[keys.ID]*cells.Header) (named int, err error) {
	err = table.Each(ctx, d.Table, table.Scan{Family: table.Meta, Ranges: d.seriesRows(ids)}, func(c table.Cell) error {
		id, _, err := keys.ParseRow(c.Row)
		if m := markers[id]; m != nil && len(c.Value) > 0 && c.Version < m.ListedAfter() {
			named++
		}
		return err
	})
	return named, err
}
