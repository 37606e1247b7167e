package geo

import (
	"math"
	"math/bits"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

func shift(s *ws.Stack) {
	level, east, north := popLevel(s, 0), s.Double("degrees east"), s.Double("degrees north")
	if !(math.Abs(east) <= 360 && math.Abs(north) <= 180) {
		s.Failf("expects at most 180 degrees north or south, and 360 east or west")
	}
	meridian := math.NaN()
	if !ws.Is[*Shape](s) {
		meridian = s.Double("a shape or a meridian")
	}
	shape := popShape(s)
	if deepest := max(0, bits.Len16(shape.levels)-1); level > deepest {
		s.Failf("expects a resolution of at most the shape's, which is %d", 2*deepest)
	} else if level == 0 {
		level = deepest
	}
	rounded := func(turns float64) int64 {
		return ws.Truncate(math.Floor(math.Ldexp(turns, 2*level)+0.5)) * (gridSize >> (2 * level))
	}
	dy, dx, axis := rounded(north/180), rounded(east/360), rounded(math.Mod(meridian+180, 360)/360)
	behind := func(x int64) bool {
		away := int64(int32(x - axis))
		return !math.IsNaN(meridian) && max(away, -away) > gridSize/4
	}
	var moved []cell
	var move func(c cell)
	move = func(c cell) {
		y, x, side := c.square()
		// A large cell is split only if it would not land on one of its own size.
		if c.level() < level && ((dy|dx)%side != 0 || behind(x) != behind(x+side-gridSize>>(2*level))) {
			for part := range 16 {
				move(c.child(part))
			}
			return
		} else if behind(x) {
			y -= 2 * dy
		}
		moved = append(moved, cellAt(positionAt(y+dy, x+dx), c.level()))
		s.Fit(48 * len(moved))
	}
	for _, c := range shape.cells {
		move(c)
	}
	pushShape(s, merged(moved))
}
