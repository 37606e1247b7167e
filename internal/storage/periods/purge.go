package periods

import (
	"context"
	"maps"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Purge takes out of the table and its files the postings of some label sets, each up to a version at which it had no series.
// A set that is listed again is posted again, at a higher version.
func Purge(ctx context.Context, t table.Table, layout keys.Layout, emptyAt map[uint64]keys.Version) error {
	salts := map[byte]bool{}
	for labelsID := range emptyAt {
		salts[layout.Salt(keys.ID{Labels: labelsID})] = true
	}
	var ranges []table.Range
	for _, salt := range slices.Sorted(maps.Keys(salts)) {
		if err := remove(ctx, t, salt, emptyAt); err != nil {
			return err
		}
		ranges = append(ranges, table.Prefix(keys.PeriodsPrefix(salt)))
	}
	return t.Purge(ctx, table.Meta, ranges, func(row []byte) keys.Version {
		posting, _ := Parse(row) // any other row is passed over
		return emptyAt[posting.LabelsID]
	})
}

// remove deletes those of the postings that have one salt. It looks again, since in HBase that may uncover their earlier versions.
func remove(ctx context.Context, t table.Table, salt byte, emptyAt map[uint64]keys.Version) error {
	for {
		var stale []table.Cell
		err := Each(ctx, t, salt, gts.AllTime(), func(p Posting, c *table.Cell) error {
			if version, isEmpty := emptyAt[p.LabelsID]; isEmpty && c.Version <= version {
				stale = append(stale, *c)
			}
			return nil
		})
		if err != nil || len(stale) == 0 {
			return err
		}
		if err := t.Delete(ctx, table.Meta, stale); err != nil {
			return err
		}
	}
}
