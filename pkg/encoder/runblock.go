package encoder

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// A point in a block of a run starts with an unsigned varint, whose low bits say what the rest of it is and what follows.
// Its drift is how much later it is than a steady step would make it. All but a whole point have the shape and the unit
// of the one before.
const (
	// tagSteady is under the zigzagged change of level of a point with no drift.
	tagSteady, tagSteadyBits = 0b0, 1
	// tagMillis is under the zigzagged drift in milliseconds, and tagMicros in microseconds. The change of level follows.
	tagMillis, tagMillisBits = 0b01, 2
	tagMicros, tagMicrosBits = 0b011, 3
	// tagWhole is under the shape. There follow the unit, the drift, and the level or, without a unit, the body.
	tagWhole, tagWholeBits = 0b111, 3
	// driftInMillis is beside the unit of a whole point.
	driftInMillis = 0x80

	microsInMilli = 1000
)

// The shapes that can have a level.
const (
	longShape   = gts.Shape(gts.KindLong)
	doubleShape = gts.Shape(gts.KindDouble)
	boolShape   = gts.Shape(gts.KindBool)
)

// runTrend is what the next point of a block is expected to be like. A block starts from the zero value.
type runTrend struct {
	last, step int64
	level      int64
	shape      gts.Shape
	unit       runUnit
	begun      bool
	// disordered says that a point of the block was earlier than the one before it.
	disordered bool
}

// moveTo takes note of the time of a point. The first of a block sets no step.
func (t *runTrend) moveTo(time int64) {
	if t.begun {
		t.step = time - t.last
		t.disordered = t.disordered || time < t.last
	}
	t.last = time
	t.begun = true
}

// readChanges moves over the points up to the next whole one, or as many as times has room for, and returns their number.
// It sets their times and levels. The point before must have a unit.
func (t *runTrend) readChanges(in *Cursor, times []int64, levels []uint64) (n int) {
	for n < len(times) && in.Len() > 0 && in.data[in.at]&tagWhole != tagWhole {
		if short := t.readShortChanges(in, times[n:], levels[n:]); short > 0 {
			n += short
			continue
		}
		tag := in.Uvarint()
		change := tag >> tagSteadyBits
		if tag&(1<<tagSteadyBits-1) != tagSteady {
			t.step += driftOf(tag)
			change = in.Uvarint()
		}
		t.last += t.step
		t.level += unzigzag(change)
		times[n] = t.last
		levels[n] = uint64(t.level)
		n++
	}
	return n
}

// readShortChanges is readChanges for the points whose varints have up to three bytes, as most do, and that are not at the very end.
func (t *runTrend) readShortChanges(in *Cursor, times []int64, levels []uint64) (n int) {
	const more = 0x80 // in a byte of a varint
	last, step, level := t.last, t.step, t.level
	data, at := in.data, in.at
	levels = levels[:len(times)]
	for ; n < len(times) && at+8 <= len(data); n++ {
		word := binary.LittleEndian.Uint64(data[at : at+8])
		change := word & 0xff >> tagSteadyBits
		size := 1
		if word&(more|(1<<tagSteadyBits-1)) != tagSteady {
			tag, tagSize := shortUvarint(word)
			change, size = tag>>tagSteadyBits, tagSize
			if tagSize == 0 || tag&tagWhole == tagWhole {
				break
			}
			if tag&(1<<tagSteadyBits-1) != tagSteady {
				change, size = shortUvarint(word >> (8 * uint(tagSize) & 63))
				if size == 0 {
					break
				}
				size += tagSize
				step += driftOf(tag)
			}
		}
		at += size
		last += step
		level += unzigzag(change)
		times[n] = last
		levels[n] = uint64(level)
	}
	in.at = at
	t.last, t.step, t.level = last, step, level
	return n
}

// shortUvarint returns the unsigned varint that the low bytes of a word start with, and its size. That is 0 if it has more than three.
func shortUvarint(word uint64) (value uint64, size int) {
	switch {
	case word&0x80 == 0:
		return word & 0x7f, 1
	case word&0x8000 == 0:
		return word&0x7f | word>>1&0x3f80, 2
	case word&0x800000 == 0:
		return word&0x7f | word>>1&0x3f80 | word>>2&0x1fc000, 3
	}
	return 0, 0
}

// driftOf returns the drift, in microseconds, that is above tagMillis or tagMicros.
func driftOf(tag uint64) int64 {
	if tag&(1<<tagMillisBits-1) == tagMillis {
		return unzigzag(tag>>tagMillisBits) * microsInMilli
	}
	return unzigzag(tag >> tagMicrosBits)
}

// readWhole moves on to the next point, which must be whole. If that has no unit, its body is still to be read.
func (t *runTrend) readWhole(in *Cursor) {
	tag := in.Uvarint()
	if tag&tagWhole != tagWhole {
		in.Fail("a change follows no number")
	}
	shape := gts.Shape(min(tag>>tagWholeBits, math.MaxUint8))
	unit := in.Byte()
	drift := in.Varint()
	if unit&driftInMillis != 0 {
		drift *= microsInMilli
	}
	t.moveTo(t.last + t.step + drift)
	t.shape = shape
	t.unit = runUnit(unit &^ driftInMillis)
	switch {
	case t.unit == unitNone:
	case t.unit == unitWhole && (shape == longShape || shape == boolShape), t.unit.isForDoubles() && shape == doubleShape:
		t.level = in.Varint()
	default:
		in.Fail("a point's unit does not suit its shape")
	}
}

// decodeRunBlock appends the points of a block to out, in the order written.
func decodeRunBlock(block []byte, out *gts.Points) error {
	in := NewCursor(block)
	var t runTrend
	for in.Len() > 0 {
		t.readWhole(&in)
		if t.unit != unitNone {
			t.appendNumbers(&in, out)
			continue
		}
		p := gts.Point{Time: t.last}
		in.readBody(t.shape, &p)
		out.Append(&p)
	}
	if len(out.Positions) > 0 {
		out.Positions = append(out.Positions, make([]gts.Position, out.Len()-len(out.Positions))...)
	}
	if len(out.Elevations) > 0 {
		out.Elevations = append(out.Elevations, make([]int64, out.Len()-len(out.Elevations))...)
	}
	return in.Err()
}

// appendNumbers appends to out the current point, which has a unit, and those up to the next whole one.
func (t *runTrend) appendNumbers(in *Cursor, out *gts.Points) {
	from := out.Len()
	most := 1 + in.Len() // a point takes a byte or more
	times := slices.Grow(out.Times, most)[:from+most]
	values := slices.Grow(out.Values, most)[:from+most]
	times[from] = t.last
	values[from] = uint64(t.level)
	end := from + 1 + t.readChanges(in, times[from+1:], values[from+1:])

	out.Times = times[:end]
	out.Values = values[:end]
	t.unit.toValues(out.Values[from:])
	out.Shapes = slices.Grow(out.Shapes, end-from)[:end]
	shapes := out.Shapes[from:]
	for i := range shapes {
		shapes[i] = t.shape
	}
}

// spanOf returns the span of the block, not empty, that t is the trend at the end of.
func (t *runTrend) spanOf(block []byte) gts.Span {
	in := NewCursor(block)
	var again runTrend
	if !t.disordered {
		again.readWhole(&in)
		return gts.Span{First: again.last, Last: t.last}
	}

	span := gts.Span{First: t.last, Last: t.last}
	var times [64]int64
	var levels [len(times)]uint64
	for in.Len() > 0 {
		n := again.readChanges(&in, times[:], levels[:])
		if n == 0 {
			again.readWhole(&in)
			if again.unit == unitNone {
				in.Body(again.shape)
			}
			times[0] = again.last
			n = 1
		}
		span = span.Join(gts.Span{First: slices.Min(times[:n]), Last: slices.Max(times[:n])})
	}
	return span
}
