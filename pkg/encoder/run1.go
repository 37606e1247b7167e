package encoder

import (
	"encoding/binary"
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

// A run of format 1 is one string of points, which daemons of that format ask for and answer with.
//
// A point starts with an unsigned varint. If that is even, the point is a plain number of the same kind as the one before,
// at the same step in time, and the varint is twice the zigzagged change of level. Otherwise it is these flags under the
// shape, and the time's step, unless steady, and the body follow.
const (
	run1Whole  = 1
	run1Steady = 2
	run1Flags  = 2
)

// trend1 is what the next point of a run of format 1 is expected to be like.
type trend1 struct {
	last, step int64
	// If leveled, the last point was a long that is level, or a double that is level over ten to the exponent.
	level    int64
	exponent runUnit
	shape    gts.Shape
	leveled  bool
}

func (t *trend1) unit() runUnit {
	if t.shape == longShape {
		return unitWhole
	}
	return unitDecimal + t.exponent
}

// restart takes note of a point that is written whole. A double's units are no coarser than those of the one before.
func (t *trend1) restart(shape gts.Shape, value uint64) {
	t.shape = shape
	t.level = int64(value)
	t.leveled = shape == longShape
	if shape != doubleShape {
		return
	}
	t.level, t.leveled = (unitDecimal + finestDecimal).levelOf(value)
	if !t.leveled { // it may be too large for that
		t.level, t.leveled = t.unit().levelOf(value)
		return
	}
	least := t.exponent
	for t.exponent = finestDecimal; t.exponent > least && t.level%10 == 0; t.exponent-- {
		t.level /= 10
	}
}

// append appends a point, and takes note of it.
func (t *trend1) append(dst []byte, p *gts.Point) []byte {
	shape := p.Shape()
	step := p.Time - t.last
	t.last = p.Time
	level, follows := int64(p.Bits), t.leveled && shape == t.shape && step == t.step
	if follows && shape == doubleShape {
		level, follows = t.unit().levelOf(p.Bits)
	}
	if change := zigzag(level - t.level); follows && change < 1<<63 {
		t.level = level
		return binary.AppendUvarint(dst, change<<1)
	}

	header := byte(shape)<<run1Flags | run1Whole
	if step == t.step {
		dst = append(dst, header|run1Steady)
	} else {
		dst = binary.AppendVarint(append(dst, header), step)
	}
	t.step = step
	t.restart(shape, p.Bits)
	return AppendBody(dst, p)
}

// read sets p to the next point, and takes note of it.
func (t *trend1) read(in *Cursor, p *gts.Point) {
	*p = gts.Point{}
	header := in.Uvarint()
	switch {
	case header&run1Whole != 0:
		if header&run1Steady == 0 {
			t.step = in.Varint()
		}
		in.readBody(gts.Shape(min(header>>run1Flags, math.MaxUint8)), p)
		t.restart(p.Shape(), p.Bits)
	case t.leveled:
		t.level += unzigzag(header >> 1)
		p.Kind = t.shape.Kind()
		value := []uint64{uint64(t.level)}
		t.unit().toValues(value)
		p.Bits = value[0]
	default:
		in.Fail("a change follows no number")
	}
	t.last += t.step
	p.Time = t.last
}

// AppendRun1 appends the points of a run as a run of format 1.
func AppendRun1(dst []byte, run Run) ([]byte, error) {
	var points gts.Points
	if err := DecodeRun(run, &points); err != nil {
		return dst, err
	}
	var t trend1
	var p gts.Point
	for i := range points.Len() {
		points.Get(i, &p)
		dst = t.append(dst, &p)
	}
	return dst, nil
}

// ParseRun1 returns the points of a run of format 1. It fails with fault.Corrupt.
func ParseRun1(data []byte) (Run, error) {
	in := NewCursor(data)
	var w RunWriter
	var t trend1
	var p gts.Point
	for in.Len() > 0 {
		t.read(&in, &p)
		if err := in.Err(); err != nil {
			return nil, err
		}
		w.Append(&p)
	}
	return w.Run(), nil
}
