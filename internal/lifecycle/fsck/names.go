package fsck

import (
	"context"
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// resealNames is how many names one Put writes back.
const resealNames = 256

// nameChecker checks that the name of every series can be read.
type nameChecker struct {
	table    table.Table
	ring     *keys.Ring
	log      log.Log
	querier  *query.Querier
	deadline time.Duration
}

func (c *nameChecker) check(ctx context.Context, r *run) error {
	var stale []table.Range
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix([]byte{keys.KindSeries})}}
	err := r.eachCell(ctx, c.table, scan, func(cell *table.Cell) error {
		if isUnlisted(cell) {
			return nil
		}
		r.summary.Series++
		if _, err := record.OpenSeries(c.ring, cell); err != nil {
			return c.damaged(ctx, r, cell, err)
		}
		if r.options.Reseal && !c.ring.IsCurrent(keys.ForSeries, cell.Value) {
			stale = append(stale, table.Row(cell.Row))
		}
		if len(stale) < resealNames {
			return nil
		}
		full := stale
		stale = nil
		return c.reseal(ctx, r, full)
	})
	if err != nil {
		return err
	}
	return c.reseal(ctx, r, stale)
}

// isUnlisted reports whether a cell is the empty one that a deleted series leaves.
func isUnlisted(cell *table.Cell) bool { return len(cell.Value) == 0 }

// reseal reads its rows anew, since the scan that found them may be long out of date. The names
// keep their versions, so one that is replaced or deleted even now stays so.
func (c *nameChecker) reseal(ctx context.Context, r *run, rows []table.Range) error {
	ctx, cancel := context.WithTimeout(ctx, c.deadline)
	defer cancel()
	var resealed []table.Cell
	err := table.Each(ctx, c.table, table.Scan{Family: table.Meta, Ranges: rows}, func(cell table.Cell) error {
		if isUnlisted(&cell) {
			return nil
		}
		s, err := record.OpenSeries(c.ring, &cell)
		if err != nil {
			return err
		}
		cell.Value = record.SealSeries(c.ring, cell.Row, s)
		resealed = append(resealed, cell)
		return nil
	})
	if err != nil || len(resealed) == 0 {
		return err
	}
	r.summary.Resealed += int64(len(resealed))
	return c.table.Put(ctx, table.Meta, resealed)
}

// damaged reports a name that cannot be read. The repair writes it again if a Directory that loaded it earlier still has it.
func (c *nameChecker) damaged(ctx context.Context, r *run, cell *table.Cell, cause error) error {
	known, err := c.remembered(ctx, cell.Row)
	if err != nil {
		return err
	}
	if known == nil {
		r.namesLost = true
	}
	return r.problem(fmt.Sprintf("the name of a series cannot be read: %v", cause), func() (string, error) {
		if known == nil {
			return "removed; the series' next write lists its points again", c.table.Delete(ctx, table.Meta, []table.Cell{*cell})
		}
		cell.Value = record.SealSeries(c.ring, cell.Row, known)
		return "written again from a Directory's memory", c.table.Put(ctx, table.Meta, []table.Cell{*cell})
	})
}

// remembered returns the series of a row as a Directory has it, or nil.
func (c *nameChecker) remembered(ctx context.Context, row []byte) (*record.Series, error) {
	id, _, err := keys.ParseRow(row)
	if err != nil { // it is no series' row
		return nil, nil
	}
	ends, err := c.log.Ends(ctx)
	if err != nil {
		return nil, err
	}
	var known *record.Series
	// A failure is to be expected: no Directory that has started since can load past the damaged cell.
	_ = c.querier.ForAllApps(ends).Find(ctx, query.Among([]keys.ID{id}), func(page []*record.Series) error {
		known = page[0]
		return nil
	})
	return known, nil
}
