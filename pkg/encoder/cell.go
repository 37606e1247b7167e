// Package encoder turns points into bytes and back, bit for bit.
//
// A Run is the row-wise form that a Store holds in memory. A cell is the compact, columnar form that
// the table stores; a Codec writes and reads those. docs/formats.md gives both layouts.
package encoder

import (
	"encoding/binary"
	"hash/crc32"
	"math"
	"slices"

	"github.com/klauspost/compress/fse"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

const cellFormat = 1

// The bounds of one cell.
const (
	MaxCellPoints = 8192
	MaxCellBytes  = 256 << 10 // of strings and binaries
)

// Codec writes and reads cells. It keeps working memory between calls, so each goroutine needs
// its own. The zero value is ready.
type Codec struct {
	column, second, residuals []int64
	sample                    []float64
	symbols, extra, text      []byte
	entropy                   fse.Scratch
}

// Fit returns how many points, counted from the last, one cell can hold, and the size of their
// strings and binaries.
func Fit(ps *gts.Points) (n, size int) {
	for i := ps.Len() - 1; i >= 0 && n < MaxCellPoints; i, n = i-1, n+1 {
		if ps.Shapes[i].Kind().HasBytes() {
			if size+len(ps.Bytes(i)) > MaxCellBytes {
				break
			}
			size += len(ps.Bytes(i))
		}
	}
	return n, size
}

// AppendCell appends a cell holding ps: one point or more, sorted, and no more than Fit allows.
func (c *Codec) AppendCell(dst []byte, ps *gts.Points) []byte {
	start := len(dst)
	dst = binary.AppendUvarint(append(dst, cellFormat), uint64(ps.Len()))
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
		dst = c.appendInts(dst, pick(c, ps.Elevations, ps.Shapes, gts.ShapeElevation, gts.ShapeElevation))
	}
	for kind := gts.KindLong; kind <= gts.KindBinary; kind++ {
		switch {
		case has.kinds[kind] == 0:
		case kind.HasBytes():
			dst = c.appendTexts(dst, ps, kind)
		case kind == gts.KindDouble:
			dst = c.appendDoubles(dst, pick(c, ps.Values, ps.Shapes, gts.ShapeKind, gts.Shape(kind)))
		default:
			dst = c.appendInts(dst, pick(c, ps.Values, ps.Shapes, gts.ShapeKind, gts.Shape(kind)))
		}
	}
	return binary.BigEndian.AppendUint32(dst, Checksum(dst[start:]))
}

// DecodeCell sets out to the points of a cell.
func (c *Codec) DecodeCell(cell []byte, out *gts.Points) error {
	out.Reset()
	end := len(cell) - 4
	if end < 1 || binary.BigEndian.Uint32(cell[end:]) != Checksum(cell[:end]) {
		return fault.Corrupt.Errorf("the cell's checksum is wrong")
	}
	in := NewCursor(cell[:end])
	if format := in.Byte(); format != cellFormat {
		return fault.Corrupt.Errorf("the cell has format %d, which this release cannot read", format)
	}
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
	for kind := gts.KindLong; kind <= gts.KindBinary; kind++ {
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
func (c *Codec) readTimes(in *Cursor, buf []int64, n int) []int64 {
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
func (c *Codec) readShapes(in *Cursor, out *gts.Points) (has shapeCounts) {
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

// Checksum returns the CRC-32C of b.
func Checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// shapeCounts gives the length of each column of a cell.
type shapeCounts struct {
	kinds                 [gts.ShapeKind + 1]int
	positions, elevations int
}

func (s *shapeCounts) add(shape gts.Shape, n int) {
	s.kinds[shape.Kind()] += n
	if shape&gts.ShapePosition != 0 {
		s.positions += n
	}
	if shape&gts.ShapeElevation != 0 {
		s.elevations += n
	}
}

// pick sets c.column to the values of the points whose shape, under mask, is want.
func pick[T ~int64 | ~uint64](c *Codec, values []T, shapes []gts.Shape, mask, want gts.Shape) []int64 {
	c.column = c.column[:0]
	for i, shape := range shapes {
		if shape&mask == want {
			c.column = append(c.column, int64(values[i]))
		}
	}
	return c.column
}

// scatter is the inverse of pick.
func scatter[T ~int64 | ~uint64](values []T, column []int64, shapes []gts.Shape, mask, want gts.Shape) {
	if len(column) == len(values) {
		for i, v := range column {
			values[i] = T(v)
		}
		return
	}
	for i, shape := range shapes {
		if shape&mask == want {
			values[i], column = T(column[0]), column[1:]
		}
	}
}

func zeroed[T any](buf []T, n int) []T { return append(buf[:0], make([]T, n)...) }
