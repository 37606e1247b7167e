package cells

import (
	"context"
	"errors"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Count is how many points a series has, from when to when.
type Count struct {
	Points int64
	Span   gts.Span
}

func (c *Count) add(points int, span gts.Span) {
	c.Points, c.Span = c.Points+int64(points), c.Span.Join(span)
}

// Count counts the points of each target. The keys of its cells are enough unless they overlap one
// another, a marker or an end of the span. A damaged cell counts as its key says, so that it can be erased.
func (r *Reader) Count(ctx context.Context, targets []Target) ([]Count, error) {
	counts, index, tangled := make([]Count, len(targets)), map[keys.ID]int{}, make([]bool, len(targets))
	var ranges []table.Range
	var head gts.Points
	for i, t := range targets {
		if counts[i].Span, index[t.ID] = gts.Nothing(), i; t.Span.Empty() {
			continue
		} else if err := encoder.DecodeRun(t.Head, &head); err != nil {
			return nil, err
		} else if within := head.Within(t.Span); within.Len() > 0 {
			counts[i].add(within.Len(), within.Span())
		}
		ranges = append(ranges, table.Row(r.Layout.MarkerRow(t.ID)), ValueRows(r.Layout, t.ID, t.Span))
	}
	err := EachHeader(ctx, r.Table, ranges, 0, func(h Header) error {
		if i := index[h.ID]; h.Span.Overlaps(targets[i].Span) {
			tangled[i] = tangled[i] || h.IsMarker() || !targets[i].Span.Covers(h.Span) || h.Span.Overlaps(counts[i].Span)
			if !h.IsMarker() {
				counts[i].add(h.Points, h.Span)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}

	var hard []Target
	for i, t := range targets {
		if tangled[i] {
			hard = append(hard, t)
		}
	}
	exact := make([]Count, len(hard))
	for i := range exact {
		exact[i].Span = gts.Nothing()
	}
	err = r.Read(ctx, Read{Targets: hard, Visit: func(i int, block *gts.Points) (bool, error) {
		exact[i].add(block.Len(), block.Span())
		return true, nil
	}})
	if errors.Is(err, fault.Corrupt) {
		return counts, nil
	}
	for i, t := range hard {
		counts[index[t.ID]] = exact[i]
	}
	return counts, err
}
