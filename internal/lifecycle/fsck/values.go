package fsck

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// valueChecker checks that every cell of points decodes.
type valueChecker struct {
	table  table.Table
	ring   *keys.Ring
	layout keys.Layout
}

// valueScan is the buffers of a scan of values, and what it has noted for the steps that follow it.
type valueScan struct {
	codec  encoder.Codec
	points gts.Points
	// ids is the series that have points, in row order.
	ids []keys.ID
	// damaged holds the series that have a cell which still cannot be read.
	damaged map[keys.ID]bool
}

func (s *valueScan) addSeries(id keys.ID) {
	if len(s.ids) == 0 || s.ids[len(s.ids)-1] != id {
		s.ids = append(s.ids, id)
	}
}

// check checks the cells under one salt. It returns, in row order, the series that have points and can be read.
func (c *valueChecker) check(ctx context.Context, r *run, salt byte) ([]keys.ID, error) {
	found := &valueScan{damaged: map[keys.ID]bool{}}
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues, salt})}, AsStored: true}
	if err := r.eachCell(ctx, c.table, scan, func(cell *table.Cell) error { return c.checkCell(ctx, r, cell, found) }); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(found.ids, func(id keys.ID) bool { return found.damaged[id] }), nil
}

func (c *valueChecker) checkCell(ctx context.Context, r *run, cell *table.Cell, found *valueScan) error {
	r.summary.Cells++
	h, err := cells.ParseHeader(cell)
	if err != nil {
		return r.problem(fmt.Sprintf("the key of a cell cannot be read: %v", err), func() (string, error) {
			return "removed", c.remove(ctx, cell)
		})
	}
	if h.IsMarker() {
		return nil
	}
	if err := c.decode(cell, &h, found); err != nil {
		found.damaged[h.ID] = !r.options.Repair
		return c.damaged(ctx, r, cell, h, err)
	}

	r.summary.Points += int64(h.Points)
	found.addSeries(h.ID)
	return nil
}

// decode fails unless a cell, as it is stored, holds the points that its key says.
func (c *valueChecker) decode(stored *table.Cell, h *cells.Header, buffers *valueScan) error {
	value, err := table.Decrypt(c.ring, stored)
	if err != nil {
		return err
	}
	plain := *stored
	plain.Value = value
	return h.Decode(&buffers.codec, &plain, &buffers.points)
}

func (c *valueChecker) remove(ctx context.Context, cell *table.Cell) error {
	return c.table.Delete(ctx, table.Values, []table.Cell{*cell})
}

// damaged reports a cell that cannot be read. The repair first puts a marker in its place, or the older values that it
// overwrote would show again.
func (c *valueChecker) damaged(ctx context.Context, r *run, cell *table.Cell, h cells.Header, cause error) error {
	what := fmt.Sprintf("%d points of series %v, from %d to %d, cannot be read: %v", h.Points, h.ID, h.Span.First, h.Span.Last, cause)
	return r.problem(what, func() (string, error) {
		marker := cells.Header{ID: h.ID, Span: h.Span, Version: h.Version}
		if err := c.table.Put(ctx, table.Values, []table.Cell{marker.Cell(c.layout)}); err != nil {
			return "", err
		}
		return "removed, with any older points in that range", c.remove(ctx, cell)
	})
}
