package compute

import (
	"math"
	"slices"

	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	long   = gts.Shape(gts.KindLong)
	double = gts.Shape(gts.KindDouble)
)

// Float returns value i of a column as a double.
func Float(c *gts.Points, i int) float64 {
	if c.Shapes[i] == long {
		return float64(int64(c.Values[i]))
	}
	return math.Float64frombits(c.Values[i])
}

// AppendFloat adds a double to a column.
func AppendFloat(c *gts.Points, t int64, v float64) { push(c, t, double, math.Float64bits(v)) }

// AppendLong adds a long to a column.
func AppendLong(c *gts.Points, t, v int64) { push(c, t, long, uint64(v)) }

func push(c *gts.Points, t int64, shape gts.Shape, bits uint64) {
	c.Times = append(c.Times, t)
	c.Shapes = append(c.Shapes, shape)
	c.Values = append(c.Values, bits)
}

// IsNumber reports whether point i is a long, or a double other than NaN.
func IsNumber(ps *gts.Points, i int) bool {
	kind := ps.Shapes[i].Kind()
	return kind == gts.KindLong || (kind == gts.KindDouble && !math.IsNaN(math.Float64frombits(ps.Values[i])))
}

// appendBackwards adds the numbers of a block to a column, the last first.
func appendBackwards(c, block *gts.Points) {
	for i := block.Len() - 1; i >= 0; i-- {
		if IsNumber(block, i) {
			push(c, block.Times[i], block.Shapes[i]&gts.ShapeKind, block.Values[i])
		}
	}
}

func reverse(c *gts.Points) {
	slices.Reverse(c.Times)
	slices.Reverse(c.Shapes)
	slices.Reverse(c.Values)
}

// floats is working memory that holds the numbers of a block as doubles.
type floats struct {
	times  []int64
	values []float64
}

// of returns the times and values of a block's numbers, valid until the next call and while the block is. They must not be changed.
func (f *floats) of(block *gts.Points) ([]int64, []float64) {
	if !block.OneShape() {
		return f.ofMixed(block)
	}
	switch doubles := kernel.Doubles(block.Values); {
	case block.Shapes[0].Kind() == gts.KindLong:
		f.values = kernel.AppendAsDoubles(f.values[:0], block.Longs())
		return block.Times, f.values
	case block.Shapes[0].Kind() == gts.KindDouble && !kernel.HasNaN(doubles):
		return block.Times, doubles
	}
	return f.ofMixed(block)
}

// ofMixed is of for a block in which the points differ in shape, or some are no numbers.
func (f *floats) ofMixed(block *gts.Points) ([]int64, []float64) {
	f.times = f.times[:0]
	f.values = f.values[:0]
	for i, bits := range block.Values {
		if !IsNumber(block, i) {
			continue
		}
		v := math.Float64frombits(bits)
		if block.Shapes[i].Kind() == gts.KindLong {
			v = float64(int64(bits))
		}
		f.times = append(f.times, block.Times[i])
		f.values = append(f.values, v)
	}
	return f.times, f.values
}
