package encoder

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/klauspost/compress/fse"

	"github.com/weftdb/weft/pkg/gts"
)

// format1 writes and reads cells of format 1, whose columns each run through the whole cell.
type format1 struct {
	column, second, residuals []int64
	sample                    []float64
	symbols, extra, text      []byte
	entropy                   fse.Scratch
}

func (c *format1) appendCell(dst []byte, ps *gts.Points) []byte {
	start := len(dst)
	dst = binary.AppendUvarint(append(dst, firstFormat), uint64(ps.Len()))
	dst = c.appendInts(dst, ps.Times)

	var has shapeCounts
	c.column = c.column[:0]
	shapes := ps.Shapes
	if ps.OneShape() { // a constant column is the same at any length
		has.add(shapes[0], len(shapes)-1)
		shapes = shapes[:1]
	}
	for _, shape := range shapes {
		c.column = append(c.column, int64(shape))
		has.add(shape, 1)
	}
	dst = c.appendInts(dst, c.column)

	if has.positions > 0 {
		c.column, c.second = c.column[:0], c.second[:0]
		for i, shape := range ps.Shapes {
			if shape&gts.ShapePosition != 0 {
				y, x := ps.Positions[i].Split()
				c.column, c.second = append(c.column, int64(y)), append(c.second, int64(x))
			}
		}
		dst = c.appendInts(c.appendInts(dst, c.column), c.second)
	}
	if has.elevations > 0 {
		c.column = pick(c.column, ps.Elevations, ps.Shapes, gts.ShapeElevation, gts.ShapeElevation)
		dst = c.appendInts(dst, c.column)
	}
	for kind := gts.KindLong; kind <= gts.KindHistogram; kind++ {
		switch {
		case has.kinds[kind] == 0:
		case kind.HasBytes():
			dst = c.appendTexts(dst, ps, kind)
		case kind == gts.KindDouble:
			c.column = pick(c.column, ps.Values, ps.Shapes, gts.ShapeKind, gts.Shape(kind))
			dst = c.appendDoubles(dst, c.column)
		default:
			c.column = pick(c.column, ps.Values, ps.Shapes, gts.ShapeKind, gts.Shape(kind))
			dst = c.appendInts(dst, c.column)
		}
	}
	return binary.BigEndian.AppendUint32(dst, Checksum(dst[start:]))
}

// decode sets out to the points of a cell. in is past the format, and ends before the checksum.
func (c *format1) decode(in Cursor, out *gts.Points) error {
	out.Reset()
	n := in.Count(MaxCellPoints)
	if n == 0 {
		in.Fail("the cell is empty")
		return in.Err()
	}
	out.Times = c.readTimes(&in, out.Times, n)
	has := c.readShapes(&in, out)
	if in.Err() != nil {
		return in.Err()
	}

	if has.positions > 0 {
		c.column, c.second = c.readInts(&in, c.column, has.positions), c.readInts(&in, c.second, has.positions)
		for i, y := range c.column {
			c.column[i] = int64(gts.Interleave(uint32(y), uint32(c.second[i])))
		}
		out.Positions = zeroed(out.Positions, n)
		scatter(out.Positions, c.column, out.Shapes, gts.ShapePosition, gts.ShapePosition)
	}
	if has.elevations > 0 {
		c.column = c.readInts(&in, c.column, has.elevations)
		out.Elevations = zeroed(out.Elevations, n)
		scatter(out.Elevations, c.column, out.Shapes, gts.ShapeElevation, gts.ShapeElevation)
	}
	out.Values = sized(out.Values, n)
	for kind := gts.KindLong; kind <= gts.KindHistogram; kind++ {
		switch count := has.kinds[kind]; {
		case count == 0:
			continue
		case kind == gts.KindLong && count == n:
			c.readInts(&in, out.Longs(), n)
			continue
		case kind.HasBytes():
			c.readTexts(&in, count, out)
		case kind == gts.KindDouble:
			c.readDoubles(&in, count)
		default:
			c.column = c.readInts(&in, c.column, count)
			if kind == gts.KindBool && slices.ContainsFunc(c.column, func(v int64) bool { return v&^1 != 0 }) {
				in.Fail("a boolean is neither 0 nor 1")
			}
		}
		scatter(out.Values, c.column, out.Shapes, gts.ShapeKind, gts.Shape(kind))
	}
	return in.Finish()
}

// readTimes reads a column that must rise.
func (c *format1) readTimes(in *Cursor, buf []int64, n int) []int64 {
	h := readColumnHead(in, n)
	times := c.readResiduals(in, h, sized(buf, n))
	if h.order == 1 && h.coding == codedConstant && 0 < h.centre && h.centre <= math.MaxInt64/MaxCellPoints && times[0] < times[n-1] {
		return times // such steps can wrap only once, and would then end below the first
	}
	for i, t := range times[1:] {
		if times[i] >= t {
			in.Fail("a point is out of order")
		}
	}
	return times
}

// readShapes reads as many as out has times.
func (c *format1) readShapes(in *Cursor, out *gts.Points) (has shapeCounts) {
	out.Shapes = sized(out.Shapes, out.Len())
	h, distinct := readColumnHead(in, out.Len()), out.Len()
	if h.order == 0 && h.coding == codedConstant {
		distinct = 1
	}
	c.column = c.readResiduals(in, h, sized(c.column, distinct))
	for i, v := range c.column {
		if out.Shapes[i] = gts.Shape(v); !out.Shapes[i].Valid() {
			in.Fail("a point has an unknown shape")
			return has
		}
		has.add(out.Shapes[i], 1)
	}
	has.add(out.Shapes[0], out.Len()-distinct)
	for ; distinct < out.Len(); distinct *= 2 {
		copy(out.Shapes[distinct:], out.Shapes[:distinct])
	}
	return has
}
