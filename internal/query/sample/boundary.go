package sample

import (
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

// firstWindow is a day.
const firstWindow = 86_400_000_000

// Reader visits the points that one series has in a span, in sorted blocks, the newest first, until visit returns false.
type Reader func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error

// After returns the points that Post asks for, oldest first. Since reading goes from the newest, it reads
// windows of time that start at the end of the range and grow until it has enough.
func (o *Options) After(read Reader) (*gts.Points, error) {
	var found gts.Points
	left, newest := gts.AllTime().After(o.Span.Last), o.Span.Last
	if err := read(left, true, func(block *gts.Points) bool { newest = block.Span().Last; return false }); err != nil {
		return nil, err
	}
	left.Last = min(left.Last, newest)

	for reach := int64(firstWindow); !left.Empty() && int64(found.Len()) < o.Post; reach = 4 * min(reach, math.MaxInt64/8) {
		end, _ := gts.AddTime(left.First, reach)
		window := left.Intersect(gts.Span{First: left.First, Last: end})
		wanted := int(o.Post) - found.Len()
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
			found.AppendAll(blocks[i], int(o.Post)-found.Len())
		}
		left = left.After(window.Last)
	}
	return &found, nil
}
