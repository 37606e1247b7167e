package cells

import (
	"context"
	"math"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// WrittenSince returns, for each target, spans that hold all its points which were written at the version that since gives, or
// later. They are in order and do not overlap. It goes by whole heads and by the cells' keys, so the spans also hold the older
// points that lie beside or between those.
func (r *Reader) WrittenSince(ctx context.Context, targets []Target, since func(keys.ID) keys.Version) ([][]gts.Span, error) {
	written := make([][]gts.Span, len(targets))
	index := make(map[keys.ID]int, len(targets))
	lowest := keys.Version(math.MaxInt64)
	var ranges []table.Range
	var head gts.Points
	for i, target := range targets {
		index[target.ID] = i
		lowest = min(lowest, since(target.ID))
		ranges = AppendPointRows(ranges, r.Layout, target.ID, gts.AllTime())
		if target.HeadVersion < since(target.ID) {
			continue
		}
		if err := encoder.DecodeRun(target.Head, &head); err != nil {
			return nil, err
		}
		for _, t := range head.Times {
			written[i] = append(written[i], gts.Span{First: t, Last: t})
		}
	}
	err := EachHeader(ctx, r.Table, ranges, lowest, func(h Header) error {
		if !h.IsMarker() && h.Version >= since(h.ID) {
			i := index[h.ID]
			written[i] = append(written[i], h.Span)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, spans := range written {
		written[i] = gts.Union(spans)
	}
	return written, nil
}
