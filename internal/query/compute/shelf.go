package compute

import "github.com/weftdb/weft/pkg/gts"

// shelfPoints is the most points for which a shelf allocates in advance.
const shelfPoints = 1024

// shelf copies short columns side by side, which spares each its own allocations. They keep one another's memory alive.
type shelf struct {
	// filling has the latest columns, and room for more.
	filling gts.Points
}

// copyOf returns a copy of a column.
func (s *shelf) copyOf(c *gts.Points) gts.Points {
	f := &s.filling
	if f.Len()+c.Len() > cap(f.Times) {
		size := max(c.Len(), min(4*cap(f.Times), shelfPoints))
		*f = gts.Points{Times: make([]int64, 0, size), Shapes: make([]gts.Shape, 0, size), Values: make([]uint64, 0, size)}
	}
	from, to := f.Len(), f.Len()+c.Len()
	f.Times = append(f.Times, c.Times...)
	f.Shapes = append(f.Shapes, c.Shapes...)
	f.Values = append(f.Values, c.Values...)
	return gts.Points{Times: f.Times[from:to:to], Shapes: f.Shapes[from:to:to], Values: f.Values[from:to:to]}
}
