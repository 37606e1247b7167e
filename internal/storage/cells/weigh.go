package cells

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// weightPoints is the most points in one weight.
const weightPoints = 1024

// Weight is about how much of a series lies from a time on, up to the time of its next weight.
type Weight struct {
	From, Points int64
	// TextBytes is the size of the strings and binaries.
	TextBytes int64
}

// Weigh visits the weights of each target, in no order. It reads only the cells' keys, so it also counts
// what is overwritten or deleted but still stored, which a read has to pass over too.
func (r *Reader) Weigh(ctx context.Context, targets []Target, visit func(target int, w Weight)) error {
	var ranges []table.Range
	var head gts.Points
	index := make(map[keys.ID]int, len(targets))
	for i, target := range targets {
		if target.Span.Empty() {
			continue
		}
		if err := encoder.DecodeRun(target.Head, &head); err != nil {
			return err
		}
		for times := range slices.Chunk(head.Within(target.Span).Times, weightPoints) {
			share := target.Head.Size() * len(times) / head.Len()
			visit(i, Weight{From: times[0], Points: int64(len(times)), TextBytes: int64(share)})
		}
		index[target.ID] = i
		ranges = AppendPointRows(ranges, r.Layout, target.ID, target.Span)
	}
	return EachHeader(ctx, r.Table, ranges, 0, func(h Header) error {
		i := index[h.ID]
		h.weigh(targets[i].Span, func(w Weight) { visit(i, w) })
		return nil
	})
}

// weigh visits the weights that a cell has in a span, as if its points were evenly spaced.
func (h *Header) weigh(span gts.Span, visit func(Weight)) {
	points := int64(h.Points)
	pieces := (points + weightPoints - 1) / weightPoints
	for piece := range pieces {
		length := (h.Span.Last - h.Span.First) / pieces
		from := h.Span.First + piece*length
		within := span.Intersect(gts.Span{First: from, Last: from + length})
		if !within.Empty() {
			visit(Weight{From: within.First, Points: (points + piece) / pieces, TextBytes: int64(h.TextBytes) / pieces})
		}
	}
}
