package geo

import (
	"fmt"

	"github.com/weftdb/weft/pkg/gts"
)

// cell is a geocell: its level, from 1 to 15, in the top four bits, and then that many hexadecimal digits of an HHCode.
// Scripts speak of a resolution, the bits for each axis, which is twice the level.
type cell int64

const finest = 15

func cellAt(p gts.Position, level int) cell {
	below := 60 - 4*level
	return cell(uint64(level)<<60 | uint64(p)>>4>>below<<below)
}

func (c cell) level() int { return int(uint64(c) >> 60) }

// corner returns the south-west position, which has the lowest code in the cell, and last the one that has the highest.
func (c cell) corner() gts.Position { return gts.Position(c << 4) }
func (c cell) last() gts.Position   { return c.corner() | ^gts.Position(0)>>(4*c.level()) }

func (c cell) holds(other cell) bool { return c.corner() <= other.corner() && other.last() <= c.last() }

// child returns one of the 16 parts. Cell 0 is the globe.
func (c cell) child(i int) cell { return c + 1<<60 + cell(i)<<(56-4*c.level()) }

func (c cell) parent() cell { return cellAt(c.corner(), c.level()-1) }

// gridSize is the number of rows, and of columns, of positions.
const gridSize = 1 << 32

// square returns the first row and column of the cell, and how many of each it has.
func (c cell) square() (y, x, side int64) {
	row, column := c.corner().Split()
	return int64(row), int64(column), gridSize >> (2 * c.level())
}

func (c cell) String() string { return hexOf(c.corner())[:c.level()] }

func hexOf(p gts.Position) string { return fmt.Sprintf("%016x", uint64(p)) }

// positionAt returns the position in a row and a column. They wrap around the globe, over the poles too.
func positionAt(y, x int64) gts.Position {
	if y&gridSize != 0 {
		y, x = ^y, x+gridSize/2
	}
	return gts.Interleave(uint32(y), uint32(x))
}

func latitude(y int64) float64  { return float64(y)*(180.0/gridSize) - 90 }
func longitude(x int64) float64 { return float64(x)*(360.0/gridSize) - 180 }
