package cells

import (
	"context"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Bounds returns, for each target, a span that holds all its points, whatever its own span is. It reads only the cells' keys,
// so points that are deleted but still stored count too.
func (r *Reader) Bounds(ctx context.Context, targets []Target) ([]gts.Span, error) {
	bounds := make([]gts.Span, len(targets))
	var ranges []table.Range
	index := make(map[keys.ID]int, len(targets))
	var head gts.Points
	for i, target := range targets {
		if err := encoder.DecodeRun(target.Head, &head); err != nil {
			return nil, err
		}
		bounds[i] = gts.Nothing()
		if head.Len() > 0 {
			bounds[i] = head.Span()
		}
		ranges = AppendPointRows(ranges, r.Layout, target.ID, gts.AllTime())
		index[target.ID] = i
	}
	err := EachHeader(ctx, r.Table, ranges, 0, func(h Header) error {
		i := index[h.ID]
		bounds[i] = bounds[i].Join(h.Span)
		return nil
	})
	return bounds, err
}
