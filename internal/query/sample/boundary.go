package sample

import (
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// firstWindow is a day.
const firstWindow = 86_400_000_000

// Reader visits the points that one series has in a span, in sorted blocks, the newest first, until visit returns false.
type Reader func(span gts.Span, lazy bool, visit func(*gts.Points) bool) error

// After returns the points that Post asks for, oldest first. Since reading goes from the newest, it reads
// windows of time that start at the end of the range and grow until it has enough.
func (o *Options) After(read Reader) (*gts.Points, error) {
	unread := gts.AllTime().After(o.Span.Last)
	newest := o.Span.Last
	err := read(unread, true, func(block *gts.Points) bool {
		newest = block.Span().Last
		return false
	})
	if err != nil {
		return nil, err
	}
	unread.Last = min(unread.Last, newest)

	found := new(gts.Points)
	reach := int64(firstWindow)
	for !unread.Empty() && int64(found.Len()) < o.Post {
		end, _ := gts.AddTime(unread.First, reach)
		window := gts.Span{First: unread.First, Last: min(end, unread.Last)}
		if err := appendOldest(found, read, window, int(o.Post)-found.Len()); err != nil {
			return nil, err
		}
		unread = unread.After(window.Last)
		reach = 4 * min(reach, math.MaxInt64/8)
	}
	return found, nil
}

// appendOldest appends up to that many of the oldest points of a window, the oldest first.
func appendOldest(dst *gts.Points, read Reader, window gts.Span, wanted int) error {
	var blocks []*gts.Points // newest first; only as many as hold the oldest points wanted
	held := 0
	err := read(window, false, func(block *gts.Points) bool {
		kept := new(gts.Points)
		kept.AppendAll(block, wanted)
		blocks = append(blocks, kept)
		held += kept.Len()
		for held-blocks[0].Len() >= wanted {
			held -= blocks[0].Len()
			blocks = blocks[1:]
		}
		return true
	})
	if err != nil {
		return err
	}
	full := dst.Len() + wanted
	for _, block := range slices.Backward(blocks) {
		dst.AppendAll(block, full-dst.Len())
	}
	return nil
}
