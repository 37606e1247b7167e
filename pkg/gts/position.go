package gts

import (
	"fmt"
	"math"
)

// Position is an HHCode: 32 bits of latitude and 32 of longitude, interleaved, latitude first.
type Position uint64

const (
	cellsPerAxis = 1 << 32
	latStep      = 180.0 / cellsPerAxis
	lonStep      = 360.0 / cellsPerAxis
)

// NewPosition returns the cell of a position that someone gives, in degrees. It refuses one that is off the globe,
// which PositionOf would turn into another place. A longitude may count a whole turn either way: 270 is -90.
func NewPosition(lat, lon float64) (Position, error) {
	if math.IsNaN(lat) || math.Abs(lat) > 90 {
		return 0, fmt.Errorf("the latitude %v is not between -90 and 90", lat)
	}
	if math.IsNaN(lon) || math.Abs(lon) > 360 {
		return 0, fmt.Errorf("the longitude %v is not between -360 and 360", lon)
	}
	return PositionOf(lat, lon), nil
}

// PositionOf returns the cell that holds a finite latitude and longitude, in degrees. It is for computed positions:
// values out of range wrap around the globe, over the poles too.
func PositionOf(lat, lon float64) Position {
	y := int64(math.Floor((math.Mod(lat, 360) + 90) / latStep))
	x := int64(math.Floor((math.Mod(lon, 360) + 180) / lonStep))
	if y&cellsPerAxis != 0 { // past a pole: down the other side
		y = ^y
		x += cellsPerAxis / 2
	}
	return Interleave(uint32(y), uint32(x))
}

// LatLon returns the south-west corner of the cell, in degrees.
func (p Position) LatLon() (lat, lon float64) {
	y, x := p.Split()
	return float64(y)*latStep - 90, float64(x)*lonStep - 180
}

// Interleave returns the cell in row y and column x of the grid.
func Interleave(y, x uint32) Position { return Position(spread(y)<<1 | spread(x)) }

// Split is the inverse of Interleave.
func (p Position) Split() (y, x uint32) { return squeeze(uint64(p) >> 1), squeeze(uint64(p)) }

// spread moves bit i to bit 2i.
func spread(v uint32) uint64 {
	w := uint64(v)
	w = (w | w<<16) & 0x0000ffff0000ffff
	w = (w | w<<8) & 0x00ff00ff00ff00ff
	w = (w | w<<4) & 0x0f0f0f0f0f0f0f0f
	w = (w | w<<2) & 0x3333333333333333
	return (w | w<<1) & 0x5555555555555555
}

// squeeze moves bit 2i to bit i.
func squeeze(w uint64) uint32 {
	w &= 0x5555555555555555
	w = (w | w>>1) & 0x3333333333333333
	w = (w | w>>2) & 0x0f0f0f0f0f0f0f0f
	w = (w | w>>4) & 0x00ff00ff00ff00ff
	w = (w | w>>8) & 0x0000ffff0000ffff
	return uint32(w | w>>16)
}
