package geo

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// Shape is a GEOSHAPE: a part of the globe, as cells of several sizes. It does not change.
type Shape struct {
	// cells is sorted as scripts see it, by signed value.
	cells []cell
	// levels has bit n set if there is a cell of level n.
	levels uint16
}

// newShape takes the cells over. They may repeat and overlap.
func newShape(cells []cell) *Shape {
	slices.Sort(cells)
	shape := &Shape{cells: slices.Compact(cells)}
	for _, c := range shape.cells {
		shape.levels |= 1 << c.level()
	}
	return shape
}

// Contains reports whether a position lies in the shape. The caller leaves out warpscript.NoPosition.
func (sh *Shape) Contains(p gts.Position) bool { return sh.find(p, finest) >= 0 }

// find returns the index of the largest cell, of at most that level, that holds a position, or -1.
func (sh *Shape) find(p gts.Position, deepest int) int {
	for level := 1; level <= deepest; level++ {
		if sh.levels>>level&1 != 0 {
			if i, ok := slices.BinarySearch(sh.cells, cellAt(p, level)); ok {
				return i
			}
		}
	}
	return -1
}

// Len returns the number of cells.
func (sh *Shape) Len() int { return len(sh.cells) }

// TypeName returns GEOSHAPE.
func (*Shape) TypeName() string { return "GEOSHAPE" }

// Memory returns the size of the cells.
func (sh *Shape) Memory() (int, []any) { return 8 * cap(sh.cells), nil }
