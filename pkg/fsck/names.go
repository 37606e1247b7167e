package fsck

import (
	"errors"

	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
	"github.com/weftdb/weft/pkg/service"
	"github.com/weftdb/weft/pkg/table"
)

// resealCells is how many cells one Put writes back.
const resealCells = 256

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

// eachCell is table.Each, but writes back in batches the values that visit returns. They keep their
// versions, so one that has been replaced or deleted meanwhile stays so.
func (c *Check) eachCell(scan table.Scan, visit func(*table.Cell) (resealed []byte, err error)) error {
	var batch []table.Cell
	flush := func() error {
		c.summary.Resealed += int64(len(batch))
		defer func() { batch = nil }()
		return c.Table.Put(c.ctx, scan.Family, batch)
	}
	err := table.Each(c.ctx, c.Table, scan, func(cell table.Cell) (err error) {
		if cell.Value, err = visit(&cell); err != nil || cell.Value == nil {
			return err
		} else if batch = append(batch, cell); len(batch) < resealCells {
			return nil
		}
		return flush()
	})
	if errors.Is(err, fault.Corrupt) { // of the table's own files, which is for its own tools or a restore
		return c.problem(nil, "rows from %x on cannot be scanned: %v", scan.Ranges[0].Start, err)
	} else if err != nil || len(batch) == 0 {
		return err
	}
	return flush()
}

func (c *Check) checkNames() error {
	return c.eachCell(table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix([]byte{keys.KindSeries})}}, func(cell *table.Cell) ([]byte, error) {
		if len(cell.Value) == 0 {
			return nil, nil
		}
		c.summary.Series++
		s, err := record.OpenSeries(c.Ring, cell)
		if err != nil {
			return nil, c.damagedName(cell, err)
		} else if c.Reseal && !c.Ring.IsCurrent(keys.ForSeries, cell.Value) {
			return record.SealSeries(c.Ring, cell.Row, s), nil
		}
		return nil, nil
	})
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
