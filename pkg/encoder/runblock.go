package encoder

import (
	"math"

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

// read moves on to the next point. If that has no unit, its body is still to be read.
func (t *runTrend) read(in *Cursor) {
	tag := in.Uvarint()
	if tag&tagWhole == tagWhole {
		t.readWhole(in, gts.Shape(min(tag>>tagWholeBits, math.MaxUint8)))
		return
	}
	if t.unit == unitNone {
		in.Fail("a change follows no number")
	}
	switch {
	case tag&(1<<tagSteadyBits-1) == tagSteady:
		t.level += unzigzag(tag >> tagSteadyBits)
	case tag&(1<<tagMillisBits-1) == tagMillis:
		t.step += unzigzag(tag>>tagMillisBits) * microsInMilli
		t.level += in.Varint()
	default:
		t.step += unzigzag(tag >> tagMicrosBits)
		t.level += in.Varint()
	}
	t.last += t.step
}

func (t *runTrend) readWhole(in *Cursor, shape gts.Shape) {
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
		t.read(&in)
		if t.unit == unitNone {
			p := gts.Point{Time: t.last}
			in.readBody(t.shape, &p)
			out.Append(&p)
			continue
		}
		out.Times = append(out.Times, t.last)
		out.Shapes = append(out.Shapes, t.shape)
		out.Values = append(out.Values, t.unit.valueOf(t.level))
	}
	if len(out.Positions) > 0 {
		out.Positions = append(out.Positions, make([]gts.Position, out.Len()-len(out.Positions))...)
	}
	if len(out.Elevations) > 0 {
		out.Elevations = append(out.Elevations, make([]int64, out.Len()-len(out.Elevations))...)
	}
	return in.Err()
}

// spanOf returns the span of the block, not empty, that t is the trend at the end of.
func (t *runTrend) spanOf(block []byte) gts.Span {
	in := NewCursor(block)
	span := gts.Span{First: t.last, Last: t.last}
	var again runTrend
	for in.Len() > 0 {
		again.read(&in)
		span = span.Join(gts.Span{First: again.last, Last: again.last})
		if !t.disordered {
			break
		}
		if again.unit == unitNone {
			in.Body(again.shape)
		}
	}
	return span
}
