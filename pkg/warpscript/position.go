package warpscript

import (
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

// PositionAt returns the position that a script gives to a point, or NoPosition if either part is NaN.
// It fails the function for one that is off the globe.
func (s *Stack) PositionAt(lat, lon float64) gts.Position {
	if math.IsNaN(lat) || math.IsNaN(lon) {
		return NoPosition
	}
	position, err := gts.NewPosition(lat, lon)
	s.Must(err)
	return position
}
