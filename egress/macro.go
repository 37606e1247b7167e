package egress

import (
	"math"
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// gather keeps a point of the current series for the macro.
func (b *batch) gather(p *gts.Point) {
	if b.err == nil {
		b.gathered.Append(p)
		b.err = b.macro.Fits(&b.gathered)
	}
}

// widenNumbers makes doubles of longs and doubles together, as FETCH does, unless that would round a long.
// It leaves points of any other types as they are.
func widenNumbers(ps *gts.Points) {
	if !slices.ContainsFunc(ps.Shapes, func(shape gts.Shape) bool { return shape.Kind() == gts.KindDouble }) {
		return
	}
	for i, shape := range ps.Shapes {
		isExactLong := shape.Kind() == gts.KindLong && warpscript.LongScalar(int64(ps.Values[i])).FitsDouble()
		if shape.Kind() != gts.KindDouble && !isExactLong {
			return
		}
	}
	for i, shape := range ps.Shapes {
		if shape.Kind() == gts.KindLong {
			ps.Shapes[i] = shape&^gts.ShapeKind | gts.Shape(gts.KindDouble)
			ps.Values[i] = math.Float64bits(float64(int64(ps.Values[i])))
		}
	}
}

// writeThroughMacro writes what the macro makes of the series that was gathered.
func (b *batch) writeThroughMacro() {
	points := b.gathered
	if b.gathered = (gts.Points{}); points.Len() == 0 || b.err != nil {
		return
	}
	if b.scanner { // scripts that hold the places we wait for may be waiting for a scanner
		b.release()
		defer func() {
			if b.err == nil && !b.scanner {
				b.err = b.acquire()
			}
		}()
	}
	widenNumbers(&points)
	results, err := b.macro.Run(b.ctx, &b.shown.Series, points)
	b.err = err
	for _, result := range results {
		b.shown = &record.Series{Series: result.Series, ID: b.Ring.ID(&result.Series)}
		for p := range result.Points {
			b.write(p)
		}
		b.closeSeries()
	}
}
