package cells

import (
	"context"
	"errors"
	"slices"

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
	c.Points += int64(points)
	c.Span = c.Span.Join(span)
}

func noCounts(n int) []Count { return slices.Repeat([]Count{{Span: gts.Nothing()}}, n) }

// Count counts the points of each target. The keys of its cells are enough unless they overlap one
// another, a marker or an end of the span. A damaged cell counts as its key says, so that it can be erased.
func (r *Reader) Count(ctx context.Context, targets []Target) ([]Count, error) {
	counts, inexact, err := r.countByKeys(ctx, targets)
	if err != nil {
		return nil, err
	}
	var toRead []Target
	var indexes []int // of those among targets
	for i, target := range targets {
		if inexact[i] {
			toRead = append(toRead, target)
			indexes = append(indexes, i)
		}
	}

	exact := noCounts(len(toRead))
	err = r.Read(ctx, Read{Targets: toRead, Visit: func(i int, block *gts.Points) (bool, error) {
		exact[i].add(block.Len(), block.Span())
		return true, nil
	}})
	if errors.Is(err, fault.Corrupt) {
		return counts, nil
	}
	if err != nil {
		return nil, err
	}
	for i, index := range indexes {
		counts[index] = exact[i]
	}
	return counts, nil
}

// countByKeys adds up each target's head and what the keys of its cells say, and reports for which that may be too much.
func (r *Reader) countByKeys(ctx context.Context, targets []Target) (counts []Count, inexact []bool, err error) {
	counts = noCounts(len(targets))
	inexact = make([]bool, len(targets))
	index := make(map[keys.ID]int, len(targets))
	var ranges []table.Range
	var head gts.Points
	for i, target := range targets {
		if target.Span.Empty() {
			continue
		}
		if err := encoder.DecodeRunWithin(target.Head, target.Span, &head); err != nil {
			return nil, nil, err
		}
		if within := head.Within(target.Span); within.Len() > 0 {
			counts[i].add(within.Len(), within.Span())
		}
		index[target.ID] = i
		ranges = AppendRows(ranges, r.Layout, target.ID, target.Span)
	}
	err = EachHeader(ctx, r.Table, ranges, 0, func(h Header) error {
		i := index[h.ID]
		span := targets[i].Span
		if !h.Span.Overlaps(span) {
			return nil
		}
		if h.IsMarker() || !span.Covers(h.Span) || h.Span.Overlaps(counts[i].Span) {
			inexact[i] = true
		}
		if !h.IsMarker() {
			counts[i].add(h.Points, h.Span)
		}
		return nil
	})
	return counts, inexact, err
}
