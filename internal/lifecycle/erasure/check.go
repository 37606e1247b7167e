package erasure

import (
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// checkSeries is how many series one scan checks or purges.
const checkSeries = 2048

// checkOutranked fails unless a delete that is published from now on will outrank every cell of its series, which are in
// row order. That is what lets a verifier take the cells above a marker for later writes. A cell whose offset the
// log has yet to hand out would show that the log has lost its tail.
func (h *Hider) checkOutranked(ctx context.Context, target record.Delete) error {
	for ids := range slices.Chunk(target.IDs, checkSeries) {
		if err := h.checkBehindLog(ctx, log.Data, table.Values, markerAndValueRows(h.layout, ids, target.Span)); err != nil {
			return err
		}
		if err := h.checkBehindLog(ctx, log.Metadata, table.Meta, nameRows(h.layout, ids)); err != nil {
			return err
		}
	}
	return nil
}

// checkBehindLog is checkOutranked for some rows, whose versions come from a topic.
func (h *Hider) checkBehindLog(ctx context.Context, topic log.Topic, family table.Family, rows []table.Range) error {
	highest := map[int32]keys.Version{}
	err := table.Each(ctx, h.table, table.Scan{Family: family, Ranges: rows, KeysOnly: true}, func(c table.Cell) error {
		labelsID, err := keys.LabelsIDOf(c.Row)
		if err != nil {
			return err
		}
		partition := h.layout.Partition(keys.ID{Labels: labelsID})
		highest[partition] = max(highest[partition], c.Version)
		return nil
	})
	if err != nil {
		return err
	}

	// The ends are taken after the scan, or a cell that was flushed in between would seem to be ahead.
	ends, err := h.topic.CatchUp(ctx)
	if err != nil {
		return err
	}
	for partition, version := range highest {
		if version > h.layout.Packed(ends[topic][partition]-1) {
			ahead := fault.Unavailable.Errorf("the table is ahead of %s partition %d", topic, partition)
			stopped := h.watch.Require(ctx, topic, partition, version.Offset()+1)
			return errors.Join(ahead, stopped)
		}
	}
	return nil
}

// markerAndValueRows returns the rows of family v that speak for a span of some series, which are in row order.
func markerAndValueRows(layout keys.Layout, ids []keys.ID, span gts.Span) []table.Range {
	var rows []table.Range
	for _, id := range ids {
		rows = cells.AppendRows(rows, layout, id, span)
	}
	return rows
}
