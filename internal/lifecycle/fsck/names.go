package fsck

import (
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// resealNames is how many names one Put writes back.
const resealNames = 256

func (c *Check) checkControl() error {
	err := c.Topic.CheckCopy(c.ctx)
	if !errors.Is(err, fault.Corrupt) {
		return err
	}
	return c.problem(func() (string, error) {
		if err := c.Topic.CopyAgain(c.ctx); err != nil || c.Topic.CheckCopy(c.ctx) != nil {
			return "", err
		}
		return "copied again from the topic", nil
	}, "%v", err)
}

// eachCell is table.Each, but reports as a problem that the table's own files are damaged, which is for its own tools or a restore.
func (c *Check) eachCell(scan table.Scan, visit func(*table.Cell) error) error {
	err := table.Each(c.ctx, c.Table, scan, func(cell table.Cell) error { return visit(&cell) })
	if errors.Is(err, fault.Corrupt) {
		return c.problem(nil, "rows from %x on cannot be scanned: %v", scan.Ranges[0].Start, err)
	}
	return err
}

func (c *Check) checkNames() error {
	var stale []table.Range
	err := c.eachCell(table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix([]byte{keys.KindSeries})}}, func(cell *table.Cell) error {
		if len(cell.Value) == 0 {
			return nil
		}
		c.summary.Series++
		if _, err := record.OpenSeries(c.Ring, cell); err != nil {
			return c.damagedName(cell, err)
		}
		if c.Reseal && !c.Ring.IsCurrent(keys.ForSeries, cell.Value) {
			stale = append(stale, table.Row(cell.Row))
		}
		if len(stale) < resealNames {
			return nil
		}
		full := stale
		stale = nil
		return c.resealNames(full)
	})
	if err != nil {
		return err
	}
	return c.resealNames(stale)
}

// resealNames reads its rows anew, since the scan that found them may be long out of date. The names
// keep their versions, so one that is replaced or deleted even now stays so.
func (c *Check) resealNames(rows []table.Range) error {
	ctx, cancel := c.Within(c.ctx)
	defer cancel()
	var resealed []table.Cell
	err := table.Each(ctx, c.Table, table.Scan{Family: table.Meta, Ranges: rows}, func(cell table.Cell) error {
		if len(cell.Value) == 0 {
			return nil
		}
		s, err := record.OpenSeries(c.Ring, &cell)
		if err != nil {
			return err
		}
		cell.Value = record.SealSeries(c.Ring, cell.Row, s)
		resealed = append(resealed, cell)
		return nil
	})
	if err != nil || len(resealed) == 0 {
		return err
	}
	c.summary.Resealed += int64(len(resealed))
	return c.Table.Put(ctx, table.Meta, resealed)
}

// damagedName writes the name again if a Directory that loaded it earlier still has it.
func (c *Check) damagedName(cell *table.Cell, cause error) error {
	var known *record.Series
	if id, _, err := keys.ParseRow(cell.Row); err == nil {
		ends, err := c.Log.Ends(c.ctx)
		if err != nil {
			return err
		}
		q := &service.Query{AnyApp: true, IDs: []keys.ID{id}, Active: gts.AllTime(), Count: -1, MetadataEnds: ends[log.Metadata]}
		_ = c.Directory.Find(c.ctx, q, func(page []*record.Series) error { known = page[0]; return nil }) // none can load past this cell
	}
	c.namesLost = c.namesLost || known == nil
	return c.problem(func() (string, error) {
		if known == nil {
			return "removed; the series' next write lists its points again", c.Table.Delete(c.ctx, table.Meta, []table.Cell{*cell})
		}
		cell.Value = record.SealSeries(c.Ring, cell.Row, known)
		return "written again from a Directory's memory", c.Table.Put(c.ctx, table.Meta, []table.Cell{*cell})
	}, "the name of a series cannot be read: %v", cause)
}
