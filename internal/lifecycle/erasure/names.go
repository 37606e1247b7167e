package erasure

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/labelsets"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// nameRows returns the rows of family m that may hold the names of some series, which are in row order.
func nameRows(layout keys.Layout, ids []keys.ID) []table.Range {
	return slices.Concat(ownRows(layout, ids), labelSetRows(layout, ids))
}

func ownRows(layout keys.Layout, ids []keys.ID) []table.Range {
	var rows []table.Range
	for _, id := range ids {
		rows = append(rows, table.Row(layout.SeriesRow(id)))
	}
	return rows
}

func labelSetRows(layout keys.Layout, ids []keys.ID) []table.Range {
	return labelsets.Ranges(layout, layout.SortedSets(keys.LabelsIDs(ids)))
}

// storedNames is the names in family m.
type storedNames struct {
	table  table.Table
	ring   *keys.Ring
	layout keys.Layout
}

// oldest returns, for each of some series that the table names, the lowest version as of which a cell lists it.
// The series are in row order. The result may have others too.
func (n storedNames) oldest(ctx context.Context, ids []keys.ID) (map[keys.ID]keys.Version, error) {
	listed := map[keys.ID]keys.Version{}
	note := func(id keys.ID, version keys.Version) {
		if known, ok := listed[id]; !ok || version < known {
			listed[id] = version
		}
	}
	err := table.Each(ctx, n.table, table.Scan{Family: table.Meta, Ranges: ownRows(n.layout, ids)}, func(c table.Cell) error {
		id, _, err := keys.ParseRow(c.Row)
		if err == nil && len(c.Value) > 0 {
			note(id, c.Version)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	err = labelsets.EachStored(ctx, n.table, labelSetRows(n.layout, ids), func(cells []table.Cell) error {
		row, err := labelsets.OpenAll(n.ring, cells)
		if err != nil {
			return err
		}
		row.EachSeries(n.ring, func(id keys.ID, _ *labelsets.Set, class *labelsets.Class) { note(id, class.Listed) })
		return nil
	})
	return listed, err
}

// emptied returns those of some deleted series' label sets whose rows have no series left.
func (n storedNames) emptied(ctx context.Context, ids []keys.ID) (periods.Gone, error) {
	gone := periods.Gone{}
	err := labelsets.Each(ctx, n.table, n.ring, labelSetRows(n.layout, ids), func(row *labelsets.Row) error {
		if len(row.Sets) == 0 {
			gone[row.LabelsID] = row.Version
		}
		return nil
	})
	return gone, err
}
