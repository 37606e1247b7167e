package fsck

import (
	"context"
	"fmt"
	"time"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/state"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// nameChecker checks that the name of every series can be read.
type nameChecker struct {
	table    table.Table
	ring     *keys.Ring
	layout   keys.Layout
	log      log.Log
	querier  *query.Querier
	deadline time.Duration
}

// check checks the series' own cells first, since no Directory can say what it remembers of a row while one of those is damaged.
func (c *nameChecker) check(ctx context.Context, r *run) error {
	if err := c.checkOwnCells(ctx, r); err != nil {
		return err
	}
	return c.checkRows(ctx, r)
}

func (c *nameChecker) checkOwnCells(ctx context.Context, r *run) error {
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{table.Prefix([]byte{keys.KindSeries})}}
	return r.eachCell(ctx, c.table, scan, func(cell *table.Cell) error {
		if isUnlisted(cell) {
			return nil
		}
		apart, err := record.OpenSeries(c.ring, cell)
		if !apart.Dated { // or else it is counted with its row
			r.summary.Series++
		}
		if err != nil {
			return c.damaged(ctx, r, cell, err)
		}
		return nil
	})
}

// isUnlisted reports whether a cell is the empty one that a deleted series leaves.
func isUnlisted(cell *table.Cell) bool { return len(cell.Value) == 0 }

// damaged reports a name that cannot be read. The repair writes it again if a Directory that loaded it earlier still has it.
func (c *nameChecker) damaged(ctx context.Context, r *run, cell *table.Cell, cause error) error {
	guarded, err := c.guardedFor(ctx, cell.Row)
	if err != nil {
		return err
	}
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
		cell.Value = record.SealSeries(c.ring, cell.Row, record.Apart{Series: known})
		return "written again from a Directory's memory", guarded.Put(ctx, table.Meta, []table.Cell{*cell})
	})
}

// guardedFor returns the table through which to write, at an old version, what a Directory remembers of a row after the call.
// It refuses once the empty cell of a delete that came meanwhile could expire.
func (c *nameChecker) guardedFor(ctx context.Context, row []byte) (table.Table, error) {
	labelsID, _ := keys.LabelsIDOf(row) // nothing is remembered of any other row
	partition := c.layout.Partition(keys.ID{Labels: labelsID})
	expiry, err := state.LoadExpiry(ctx, c.table, c.layout, partition)
	return state.Guarded{Table: c.table, Layout: c.layout, Partition: partition, AsOf: expiry.NamesCutoff}, err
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
