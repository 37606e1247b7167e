package egress

import (
	"math"

	"github.com/weftdb/weft/pkg/cells"
	"github.com/weftdb/weft/pkg/gts"
)

// after returns the points of boundary.post, oldest first. Rows are read newest first, so it reads
// windows of time that start at the end of the range and grow until it has enough.
func (b *batch) after(t cells.Target) (*gts.Points, error) {
	read := func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error {
		t.Span = span
		return b.reader.Read(b.ctx, cells.Read{Targets: []cells.Target{t}, Lazy: lazy, Visit: func(_ int, block *gts.Points) (bool, error) {
			return visit(block), nil
		}})
	}
	var found gts.Points
	left, newest := t.Span.After(b.options.span.Last), b.options.span.Last
	if err := read(left, true, func(block *gts.Points) bool { newest = block.Span().Last; return false }); err != nil {
		return nil, err
	}
	left.Last = min(left.Last, newest)

	for reach := int64(0); !left.Empty() && int64(found.Len()) < b.options.post; reach = 4*min(reach, math.MaxInt64/8) + b.Layout.RowSpan {
		end, _ := gts.AddTime(left.First, reach)
		window := left.Intersect(gts.Span{First: left.First, Last: b.Layout.RowOf(end).Last})
		wanted := int(b.options.post) - found.Len()
		var blocks []*gts.Points // newest first; only as many as hold the oldest points wanted
		held := 0
		if err := read(window, false, func(block *gts.Points) bool {
			kept := new(gts.Points)
			kept.AppendAll(block, wanted)
			blocks, held = append(blocks, kept), held+kept.Len()
			for ; held-blocks[0].Len() >= wanted; blocks = blocks[1:] {
				held -= blocks[0].Len()
			}
			return true
		}); err != nil {
			return nil, err
		}
		for i := len(blocks) - 1; i >= 0; i-- {
			found.AppendAll(blocks[i], int(b.options.post)-found.Len())
		}
		left = left.After(window.Last)
	}
	return &found, nil
}
