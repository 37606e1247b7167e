package fsck

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// listedSeries is how many series one question to the Directory names.
	listedSeries = 16 << 10
	// resealRows is how many rows a Store is asked to reseal at once.
	resealRows = 16 << 10
)

// findings is what a scan of values has noted, for the steps that follow it.
type findings struct {
	codec  encoder.Codec
	points gts.Points
	// ids is the series that have points, in row order, and damaged those that have a cell which still cannot be read.
	ids     []keys.ID
	damaged map[keys.ID]bool
	// stale holds, by partition, the rows that have a cell to reseal.
	stale map[int32][][]byte
}

func (c *Check) checkValues(salt byte) error {
	found := findings{damaged: map[keys.ID]bool{}, stale: map[int32][][]byte{}}
	scan := table.Scan{Family: table.Values, Ranges: []table.Range{table.Prefix([]byte{keys.KindValues, salt})}, AsStored: true}
	if err := c.eachCell(scan, func(cell *table.Cell) error { return c.checkCell(cell, &found) }); err != nil {
		return err
	}
	// Only the Store that sweeps a row can write its cells back without undoing a sweep.
	for partition, rows := range found.stale {
		for some := range slices.Chunk(rows, resealRows) {
			if err := c.Store.Upkeep(c.ctx, service.Upkeep{Partition: partition, Reseal: some}); err != nil {
				return err
			}
		}
	}
	if c.namesLost {
		return nil
	}
	readable := slices.DeleteFunc(found.ids, func(id keys.ID) bool { return found.damaged[id] })
	for some := range slices.Chunk(readable, listedSeries) {
		if err := c.checkListed(some); err != nil {
			return err
		}
	}
	return nil
}

func (c *Check) checkCell(cell *table.Cell, found *findings) error {
	c.summary.Cells++
	h, err := cells.ParseHeader(cell)
	if err != nil {
		return c.problem(func() (string, error) { return "removed", c.remove(cell) }, "the key of a cell cannot be read: %v", err)
	}
	if h.IsMarker() {
		return nil
	}
	plain := *cell
	plain.Value, err = table.Decrypt(c.Ring, cell)
	if err == nil {
		err = h.Decode(&found.codec, &plain, &found.points)
	}
	if err != nil {
		found.damaged[h.ID] = !c.Repair
		return c.damagedCell(cell, h, err)
	}

	c.summary.Points += int64(h.Points)
	if len(found.ids) == 0 || found.ids[len(found.ids)-1] != h.ID {
		found.ids = append(found.ids, h.ID)
	}
	sealed := table.Sealed(cell.Value)
	if c.Reseal && (sealed != nil || c.EncryptValues) && !c.Ring.IsCurrent(keys.ForValues, sealed) {
		c.summary.Resealed++
		partition := c.Layout.Partition(h.ID)
		rows := found.stale[partition]
		if len(rows) == 0 || !bytes.Equal(rows[len(rows)-1], cell.Row) {
			found.stale[partition] = append(rows, bytes.Clone(cell.Row))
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

func (c *Check) unlisted(ids []keys.ID, ends log.Offsets) ([]keys.ID, error) {
	listed, err := c.Listed(c.ctx, ids, ends[log.Metadata], gts.AllTime())
	return keys.Without(ids, listed), err
}

// checkListed looks for series that are not listed and have points which no marker hides. It looks several
// times, since a series that is deleted and written again between two questions looks like one.
func (c *Check) checkListed(ids []keys.ID) error {
	for i := 0; i < 4 && len(ids) > 0; i++ {
		ends, err := c.Log.Ends(c.ctx)
		if err == nil {
			ids, err = c.unlisted(ids, ends)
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
	ends, err := c.Log.Ends(c.ctx)
	if err != nil {
		return err
	}
	tally, err := c.Count(c.ctx, ends, ids, gts.AllTime())
	if err != nil {
		return err
	}
	c.summary.UnlistedSeries += int64(len(ids))
	c.summary.UnlistedPoints += tally.Points
	return c.problem(func() (string, error) { return c.deleteUnlisted(ids, tally.Points) },
		"%d series have points and are not listed, such as %v: %d points in all", len(ids), ids[0], tally.Points)
}

// deleteUnlisted deletes some series, if the points that they have are within what is left of c.DeleteUnlisted.
func (c *Check) deleteUnlisted(ids []keys.ID, points int64) (string, error) {
	if points > c.DeleteUnlisted {
		return "", nil
	}
	c.DeleteUnlisted -= points
	deleted, err := c.Deletes().Unlist(c.ctx, ids, c.unlisted)
	if deleted < len(ids) {
		return "", err
	}
	c.summary.UnlistedSeries -= int64(len(ids))
	c.summary.UnlistedPoints -= points
	return fmt.Sprintf("%d points deleted", points), err
}
