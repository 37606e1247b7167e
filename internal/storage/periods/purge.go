package periods

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Gone holds, by labels id, a version at which a label set had no series. Its postings up to there are of no use:
// a set that is listed again is posted again, at a higher version.
type Gone map[uint64]keys.Version

func (g Gone) salts(layout keys.Layout) []byte {
	var salts []byte
	for labelsID := range g {
		salts = append(salts, layout.Salt(keys.ID{Labels: labelsID}))
	}
	slices.Sort(salts)
	return slices.Compact(salts)
}

// Remove deletes those postings.
func (g Gone) Remove(ctx context.Context, t table.Table, layout keys.Layout) error {
	isStale := func(p Posting, version keys.Version) bool {
		upTo, isGone := g[p.LabelsID]
		return isGone && version <= upTo
	}
	for _, salt := range g.salts(layout) {
		if err := Remove(ctx, t, salt, gts.AllTime(), isStale); err != nil {
			return err
		}
	}
	return nil
}

// Purge takes the postings that have been removed out of the table's files.
func (g Gone) Purge(ctx context.Context, t table.Table, layout keys.Layout) error {
	var ranges []table.Range
	for _, salt := range g.salts(layout) {
		ranges = append(ranges, table.Prefix(keys.PeriodsPrefix(salt)))
	}
	return t.Purge(ctx, table.Meta, ranges, func(row []byte) keys.Version {
		posting, _ := Parse(row) // any other row is passed over
		return g[posting.LabelsID]
	})
}
