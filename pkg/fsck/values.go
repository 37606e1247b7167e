package fsck

import (
	"fmt"
	"slices"

	"github.com/weftdb/weft/pkg/cells"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/service"
	"github.com/weftdb/weft/pkg/table"
)

// listedSeries is how many series one question to the Directory names.
const listedSeries = 16 << 10

func (c *Check) checkValues(salt byte) error {
	var codec encoder.Codec
	var points gts.Points
	var ids []keys.ID
	damaged := map[keys.ID]bool{}
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues, salt})}, AsStored: true}
	if err := c.eachCell(scan, func(cell *table.Cell) ([]byte, error) {
		c.summary.Cells++
		h, err := cells.ParseHeader(cell)
		if err != nil {
			return nil, c.problem(func() (string, error) { return "removed", c.remove(cell) }, "the key of a cell cannot be read: %v", err)
		} else if h.IsMarker() {
			return nil, nil
		}
		sealed, clear := table.Sealed(cell.Value), *cell
		if clear.Value, err = table.Decrypt(c.Ring, cell); err == nil {
			err = h.Decode(&codec, &clear, &points)
		}
		if err != nil {
			damaged[h.ID] = !c.Repair
			return nil, c.damagedCell(cell, h, err)
		}
		if c.summary.Points += int64(h.Points); len(ids) == 0 || ids[len(ids)-1] != h.ID {
			ids = append(ids, h.ID)
		}
		if c.Reseal && (sealed != nil || c.EncryptValues) && !c.Ring.IsCurrent(keys.ForValues, sealed) {
			return table.Encrypt(c.Ring, &clear), nil
		}
		return nil, nil
	}); err != nil || c.namesLost {
		return err
	}
	for some := range slices.Chunk(slices.DeleteFunc(ids, func(id keys.ID) bool { return damaged[id] }), listedSeries) {
		if err := c.checkListed(some); err != nil {
			return err
		}
	}
	return nil
}

func (c *Check) remove(cell *table.Cell) error {
	return c.Table.Delete(c.ctx, table.Values, []table.Cell{*cell})
}

// damagedCell leaves a marker in the cell's place. Otherwise the older values that it overwrote would show again.
func (c *Check) damagedCell(cell *table.Cell, h cells.Header, cause error) error {
	return c.problem(func() (string, error) {
		marker := cells.Header{ID: h.ID, Span: h.Span, Version: h.Version}
		if err := c.Table.Put(c.ctx, table.Values, []table.Cell{marker.Cell(c.Layout)}); err != nil {
			return "", err
		}
		return "removed, with any older points in that range", c.remove(cell)
	}, "%d points of series %v, from %d to %d, cannot be read: %v", h.Points, h.ID, h.Span.First, h.Span.Last, cause)
}

func (c *Check) unlisted(ids []keys.ID, metadataEnds []int64) ([]keys.ID, error) {
	listed, err := c.Listed(c.ctx, ids, metadataEnds, gts.AllTime())
	return service.Without(ids, listed), err
}

// checkListed looks for series that are not listed and have points which no marker hides. It looks several
// times, since a series that is deleted and written again between two questions looks like one.
func (c *Check) checkListed(ids []keys.ID) error {
	for i := 0; i < 4 && len(ids) > 0; i++ {
		ends, err := c.Log.Ends(c.ctx)
		if err == nil {
			ids, err = c.unlisted(ids, ends[log.Metadata])
		}
		if err == nil {
			ids, err = c.Occupied(c.ctx, ends, ids, gts.AllTime())
		}
		if err != nil {
			return err
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return c.problem(func() (string, error) {
		n, err := c.Unlist(c.ctx, ids, c.unlisted)
		if n == 0 {
			return "", err
		}
		return fmt.Sprintf("the points of %d deleted", n), err
	}, "%d series have points and are not listed, such as %v", len(ids), ids[0])
}
