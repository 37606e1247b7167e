package cells

import (
	"time"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// A cell in a value row ends where the row does, so a series with a point a day would have cells of seven points. Such points go
// to the series' sparse row instead, whose cells may span any time.
//
// Points move from the sparse row to value rows when they have become many, and never back. A scan is of one moment only within
// a row, and takes the sparse row first. So it may see a point that is moved meanwhile twice, and cannot miss it.
//
// Every read of a series takes its whole sparse row, whose size the first three of these bound.
const (
	// sparseStep is the shortest mean time between sparse points, over the span of a value row.
	sparseStep = int64(3 * time.Hour / time.Microsecond)
	// sparseText is the most text that they may have for each such step.
	sparseText = 64
	// sparseReach is how far from 1970 they may be: 285 years.
	sparseReach = 1 << 53
	// sparseGapRows is across how many value rows without points a packed sparse cell may reach. The packer must look at those rows.
	sparseGapRows = 64
)

// sparseTimes returns the times that sparse points may have.
func sparseTimes() gts.Span { return gts.Span{First: -sparseReach, Last: sparseReach} }

// areSparse reports whether some points, which lie in the span of one value row, are few enough for the sparse row.
func areSparse(layout keys.Layout, ps *gts.Points) bool {
	most := int(layout.RowSpan / sparseStep)
	if ps.Len() > most || !sparseTimes().Covers(ps.Span()) {
		return false
	}
	text := 0
	for i, shape := range ps.Shapes {
		if shape.Kind().HasBytes() {
			text += len(ps.Bytes(i))
		}
	}
	return text <= most*sparseText
}

// rowsBetween returns how many value rows lie between those of two sparse points.
func rowsBetween(layout keys.Layout, earlier, later int64) int64 {
	return (layout.RowOf(later).First-layout.RowOf(earlier).First)/layout.RowSpan - 1
}
