package fsck

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// damagedRow is a row of names that cannot be read.
type damagedRow struct {
	cells []table.Cell
	cause error
	// rebuilt is what a Directory remembers of it.
	rebuilt labelsets.Row
	// guarded is the table through which that is written.
	guarded table.Table
}

// checkRows checks the rows of names.
func (c *nameChecker) checkRows(ctx context.Context, r *run) error {
	var ranges []table.Range
	for salt := range c.layout.Salts {
		ranges = append(ranges, table.Prefix(keys.NamesPrefix(byte(salt))))
	}
	var damaged []*damagedRow
	err := labelsets.EachStored(ctx, c.table, ranges, func(cells []table.Cell) error {
		row, err := labelsets.OpenAll(c.ring, cells)
		if err != nil {
			damaged = append(damaged, &damagedRow{cells: cells, cause: err})
			return nil
		}
		for _, set := range row.Sets {
			r.summary.Series += int64(len(set.Classes))
		}
		return nil
	})
	if err := r.scanned(ranges, err); err != nil || len(damaged) == 0 {
		return err
	}

	r.namesLost = true
	if r.options.Repair {
		if err := c.rebuild(ctx, damaged); err != nil {
			return err
		}
	}
	for _, d := range damaged {
		err := r.problem(fmt.Sprintf("the names of a label set cannot be read: %v", d.cause), func() (string, error) { return c.repairRow(ctx, d) })
		if err != nil {
			return err
		}
	}
	return nil
}

// rebuild empties some damaged rows, so that a Directory can list every series, and notes those of them that it remembers.
func (c *nameChecker) rebuild(ctx context.Context, damaged []*damagedRow) error {
	rows := map[uint64]*labelsets.Row{}
	for _, d := range damaged {
		for i := range d.cells {
			d.cells[i].Value = nil
			d.rebuilt.Version = max(d.rebuilt.Version, d.cells[i].Version)
		}
		labelsID, err := keys.LabelsIDOf(d.cells[0].Row)
		if err != nil { // it is no label set's row
			err = c.table.Delete(ctx, table.Meta, d.cells)
		} else {
			d.rebuilt.LabelsID = labelsID
			rows[labelsID] = &d.rebuilt
			err = c.table.Put(ctx, table.Meta, d.cells)
		}
		if err != nil {
			return err
		}
		if d.guarded, err = c.guardedFor(ctx, d.cells[0].Row); err != nil {
			return err
		}
	}

	ends, err := c.log.Ends(ctx)
	if err != nil {
		return err
	}
	// A failure is to be expected: no Directory that has started since can have loaded past a damaged row.
	_ = c.querier.ForAllApps(ends).Find(ctx, query.Matching(gts.Everything()), func(page []*record.Series) error {
		for _, s := range page {
			if row := rows[s.ID.Labels]; row != nil {
				addSeries(row, &s.Series)
			}
		}
		return nil
	})
	return nil
}

func addSeries(row *labelsets.Row, s *gts.Series) {
	i := slices.IndexFunc(row.Sets, func(set labelsets.Set) bool { return set.App == s.App && slices.Equal(set.Labels, s.Labels) })
	if i < 0 {
		i = len(row.Sets)
		row.Sets = append(row.Sets, labelsets.Set{App: s.App, Labels: s.Labels})
	}
	row.Sets[i].Classes = append(row.Sets[i].Classes, labelsets.Class{Name: s.Class, Activity: s.LastActivity, Listed: row.Version})
}

// repairRow writes a row that has been rebuilt. It keeps its version, so one that is replaced even now stays so.
func (c *nameChecker) repairRow(ctx context.Context, d *damagedRow) (string, error) {
	if len(d.rebuilt.Sets) == 0 {
		return "removed; each series' next write lists its points again", nil
	}
	var writes labelsets.Writes
	writes.Add(c.ring, c.layout, &d.rebuilt)
	return "written again from a Directory's memory", writes.Put(ctx, d.guarded)
}
