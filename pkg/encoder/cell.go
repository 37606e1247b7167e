package encoder

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// Cell is a cell that Codec.Open has checked, and whose blocks can be read in any order.
type Cell struct {
	blocks []Bounds
	// bodies has the bytes of each block.
	bodies [][]byte
	points int
	// old is nil unless the cell has format 1. Its one block is then at oldBody.
	old     *format1
	oldBody Cursor

	// flags is the head's first byte, and kinds has a bit for each kind of value that has columns.
	flags, kinds byte
	numbers      numberCoding

	times                                                  timesReader
	shapes, latitudes, longitudes, elevations, corrections intsReader
	// values has, by kind, the column of the values, their levels or their indexes.
	values [gts.KindHistogram + 1]intsReader

	histograms     *histogramReader // nil until there are any
	dictionary     dictionary
	listed         []int64
	column, second []int64
	padded         []byte
	decoded        gts.Points
}

// Blocks returns the bounds of the blocks, the oldest first. No two overlap.
func (c *Cell) Blocks() []Bounds { return c.blocks }

// Overlapping returns the blocks whose spans overlap a span: those from one index up to but not including another.
func (c *Cell) Overlapping(span gts.Span) (from, to int) {
	for from < len(c.blocks) && c.blocks[from].Span.Last < span.First {
		from++
	}
	to = from
	for to < len(c.blocks) && c.blocks[to].Span.Overlaps(span) {
		to++
	}
	return from, to
}

// HasSummaries reports whether those of its blocks are stored.
func (c *Cell) HasSummaries() bool { return c.flags&summarized != 0 }

// LeastStep returns a time that is no longer than that between any two of its points.
func (c *Cell) LeastStep() int64 {
	switch {
	case c.old != nil:
		return 1
	case c.times.coding == timesEven:
		return c.times.step
	}
	return c.times.tick
}

// Summary returns that of a block, if it has one. It decodes the block only if its summary was not worth storing.
func (c *Cell) Summary(block int) (s Summary, ok bool, err error) {
	if c.HasSummaries() {
		in := NewCursor(c.bodies[block])
		s, ok = c.numbers.readSummary(&in, c.blocks[block].Points)
		return s, ok && in.Err() == nil, inBlock(block, in.Err())
	}
	if err := c.Decode(block, block+1, &c.decoded); err != nil {
		return Summary{}, false, err
	}
	s, ok = Summarize(&c.decoded)
	return s, ok, nil
}

// Decode sets out to the points of the blocks from one index up to but not including another.
func (c *Cell) Decode(from, to int, out *gts.Points) error {
	out.Reset()
	if from == to {
		return nil
	}
	if c.old != nil {
		return c.decodeFormat1(out)
	}
	first := blockEnd(from-1, len(c.blocks), c.points)
	n := blockEnd(to-1, len(c.blocks), c.points) - first
	out.Times, out.Shapes, out.Values = sized(out.Times, n), sized(out.Shapes, n), sized(out.Values, n)
	if c.flags&byte(gts.ShapePosition) != 0 {
		out.Positions = zeroed(out.Positions, n)
	}
	if c.flags&byte(gts.ShapeElevation) != 0 {
		out.Elevations = zeroed(out.Elevations, n)
	}
	start := 0
	for b := from; b < to; b++ {
		part := out.Slice(start, start+c.blocks[b].Points)
		if err := c.decodeBlock(b, first+start, &part); err != nil {
			out.Reset()
			return inBlock(b, err)
		}
		out.Blob = part.Blob
		start += part.Len()
	}
	return nil
}

func inBlock(block int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("block %d: %w", block, err)
}

func (c *Cell) openFormat1(old *format1, body Cursor, bounds Bounds) {
	c.old, c.oldBody = old, body
	c.flags = 0
	c.blocks = append(c.blocks[:0], bounds)
}

func (c *Cell) decodeFormat1(out *gts.Points) error {
	if err := c.old.decode(c.oldBody, out); err != nil {
		return err
	}
	if boundsOf(out) != c.blocks[0] {
		return wrongBounds()
	}
	return nil
}

// open reads the head and the list of blocks. in is past the bounds, and ends before the checksum.
func (c *Cell) open(in Cursor, bounds Bounds) error {
	c.old = nil
	c.points = bounds.Points
	c.flags = in.Byte()
	blocks := 1
	if c.flags&severalBlocks != 0 {
		blocks = int(in.Byte())
	}
	switch {
	case bounds.Points < 1 || bounds.Points > MaxCellPoints:
		in.Fail("the cell is empty, or has too many points")
	case bounds.Span.Empty():
		in.Fail("a point is out of order")
	case blocks < 1 || blocks > min(bounds.Points, mostBlocks):
		in.Fail("the number of blocks is out of range")
	default:
		c.times.readHead(&in, bounds)
		c.readColumnHeads(&in)
		c.readBlockList(&in, bounds, blocks)
	}
	return in.Err()
}

func (c *Cell) shape() gts.Shape { return gts.Shape(c.flags & (mixedShapes - 1)) }

func (c *Cell) readColumnHeads(in *Cursor) {
	c.kinds = 1 << c.shape().Kind()
	if c.flags&mixedShapes != 0 {
		c.kinds = in.Byte()
		c.shapes.readHead(in)
	}
	if c.kinds>>len(c.values) != 0 {
		in.Fail("a value is of a kind that this release cannot read")
		return
	}
	if c.shape()&gts.ShapePosition != 0 {
		c.latitudes.readHead(in)
		c.longitudes.readHead(in)
	}
	if c.shape()&gts.ShapeElevation != 0 {
		c.elevations.readHead(in)
	}
	c.numbers = numberCoding{kind: gts.Kind(bits.TrailingZeros8(c.kinds))}
	for kind := gts.KindLong; kind <= gts.KindHistogram; kind++ {
		switch {
		case c.kinds&(1<<kind) == 0:
		case kind == gts.KindDouble:
			c.numbers.unit = readDoubleUnit(in, &c.listed)
			c.values[kind].readHead(in)
			c.corrections.readHead(in)
			c.numbers.corrected = !c.corrections.isZero()
		case kind == gts.KindHistogram:
			c.values[kind].readHead(in)
			made(&c.histograms).sums.readHead(in)
			c.histograms.counts.readHead(in)
		default:
			c.values[kind].readHead(in)
		}
	}
	if c.flags&summarized != 0 && c.kinds != 1<<gts.KindLong && c.kinds != 1<<gts.KindDouble {
		in.Fail("there are summaries of what is not one kind of number")
	}
}

// readBlockList reads the size and the span of each block but the last, which has what is left, and then takes their bytes.
func (c *Cell) readBlockList(in *Cursor, bounds Bounds, blocks int) {
	c.blocks, c.bodies = sized(c.blocks, blocks), sized(c.bodies, blocks)
	var sizes [mostBlocks]int32
	left, start := bounds.Span, 0
	for b := range blocks - 1 {
		end := blockEnd(b, blocks, bounds.Points)
		sizes[b] = int32(in.Count(in.Len()))
		span := c.times.evenSpan(start, end-start)
		next := span.Last + c.times.step
		if c.times.coding != timesEven {
			span = gts.Span{First: left.First, Last: left.First + int64(in.Uvarint())*c.times.tick}
			next = span.Last + int64(in.Uvarint())*c.times.tick
		}
		if span.Empty() || next <= span.Last || next > left.Last {
			in.Fail("a block is out of order")
		}
		c.blocks[b] = Bounds{Points: end - start, Span: span}
		left.First = next
		start = end
	}
	c.blocks[blocks-1] = Bounds{Points: bounds.Points - start, Span: left}
	for b := range blocks - 1 {
		c.bodies[b] = in.Take(int(sizes[b]))
	}
	c.bodies[blocks-1] = in.Take(in.Len())
}

// decodeBlock fills out, which has a block's length, and appends to its Blob. index is that of the block's first point in the cell.
func (c *Cell) decodeBlock(block, index int, out *gts.Points) error {
	c.padded = padded(c.padded, c.bodies[block])
	in := &blockCursor{Cursor: NewCursor(c.bodies[block]), padded: c.padded}
	if c.flags&summarized != 0 {
		c.numbers.readSummary(&in.Cursor, out.Len())
	}
	c.times.read(in, index, out.Times)
	if out.Span() != c.blocks[block].Span {
		in.Fail("the points disagree with the block's bounds")
	}
	has := c.readShapes(in, out.Shapes)
	if in.Err() != nil {
		return in.Err()
	}
	c.readPlaces(in, &has, out)
	for kind := gts.KindLong; kind <= gts.KindHistogram; kind++ {
		switch count := has.kinds[kind]; count {
		case 0:
		case out.Len():
			c.readValues(in, kind, out.Longs(), out)
		default:
			c.column = sized(c.column, count)
			c.readValues(in, kind, c.column, out)
			scatter(out.Values, c.column, out.Shapes, gts.ShapeKind, gts.Shape(kind))
		}
	}
	return in.Finish()
}

func (c *Cell) readShapes(in *blockCursor, shapes []gts.Shape) (has shapeCounts) {
	if c.flags&mixedShapes == 0 {
		shapes[0] = c.shape()
		for filled := 1; filled < len(shapes); filled *= 2 {
			copy(shapes[filled:], shapes[:filled])
		}
		has.add(c.shape(), len(shapes))
		return has
	}
	c.column = sized(c.column, len(shapes))
	c.shapes.read(in, c.column)
	for i, v := range c.column {
		shape := gts.Shape(v)
		if c.kinds&(1<<shape.Kind()) == 0 || shape&^gts.ShapeKind&^c.shape() != 0 {
			in.Fail("a point has a shape for which there are no columns")
			break
		}
		shapes[i] = shape
		has.add(shape, 1)
	}
	return has
}

func (c *Cell) readPlaces(in *blockCursor, has *shapeCounts, out *gts.Points) {
	if has.positions > 0 {
		c.column, c.second = sized(c.column, has.positions), sized(c.second, has.positions)
		c.latitudes.read(in, c.column)
		c.longitudes.read(in, c.second)
		for i, y := range c.column {
			c.column[i] = int64(gts.Interleave(uint32(y), uint32(c.second[i])))
		}
		scatter(out.Positions, c.column, out.Shapes, gts.ShapePosition, gts.ShapePosition)
	}
	if has.elevations > 0 {
		c.column = sized(c.column, has.elevations)
		c.elevations.read(in, c.column)
		scatter(out.Elevations, c.column, out.Shapes, gts.ShapeElevation, gts.ShapeElevation)
	}
}

// readValues fills column with a block's values of a kind. Their bytes go to out.Blob.
func (c *Cell) readValues(in *blockCursor, kind gts.Kind, column []int64, out *gts.Points) {
	if kind == gts.KindHistogram {
		c.readHistograms(in, column, out)
		return
	}
	if kind.HasBytes() {
		out.Blob = c.dictionary.read(&in.Cursor, out.Blob)
	}
	c.values[kind].read(in, column)
	switch {
	case kind.HasBytes():
		c.dictionary.resolve(&in.Cursor, column)
	case kind == gts.KindBool && slices.ContainsFunc(column, func(v int64) bool { return v&^1 != 0 }):
		in.Fail("a boolean is neither 0 nor 1")
	case kind == gts.KindDouble:
		c.numbers.unit.toDoubles(column)
		if c.numbers.corrected {
			c.second = sized(c.second, len(column))
			c.corrections.read(in, c.second)
			for i, correction := range c.second {
				column[i] += correction
			}
		}
	}
}
