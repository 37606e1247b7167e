package encoder

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// A point of a run starts with an unsigned varint. If that is even, the point is a plain number of the same kind as the
// one before, at the same step in time, and the varint is twice the zigzagged change of level. Otherwise it is these
// flags under the shape, and the time's step, unless steady, and the body follow.
const (
	runWhole  = 1
	runSteady = 2
	runFlags  = 2

	// A double has a level if it is a whole number of units, which are 10⁻⁸ or a higher power of ten.
	finestExponent = 8
	largestLevel   = 1 << 50
)

// Run is the points of one series in the order written. It is cheap to append to, so heads hold them.
// Bytes is only ever appended to. Most points of most series take a byte or two.
type Run struct {
	Bytes []byte
	trend
}

// trend is what the next point is expected to be like.
type trend struct {
	last, step int64
	// If leveled, the last point was a long that is level, or a double that is level over ten to the exponent.
	level    int64
	exponent uint8
	shape    gts.Shape
	leveled  bool
}

// levelOf returns the level of a double at an exponent, if it has one.
func levelOf(bits uint64, exponent uint8) (int64, bool) {
	scale := math.Pow10(int(exponent))
	level := math.RoundToEven(math.Float64frombits(bits) * scale)
	return int64(level), math.Abs(level) < largestLevel && uint64(fromDecimal(int64(level), scale)) == bits
}

// restart takes note of a point that is written whole. A double's units are no coarser than those of the one before.
func (t *trend) restart(shape gts.Shape, bits uint64) {
	t.shape, t.level, t.leveled = shape, int64(bits), shape == gts.Shape(gts.KindLong)
	if shape == gts.Shape(gts.KindDouble) {
		if t.level, t.leveled = levelOf(bits, finestExponent); !t.leveled { // it may be too large for that
			t.level, t.leveled = levelOf(bits, t.exponent)
			return
		}
		least := t.exponent
		for t.exponent = finestExponent; t.exponent > least && t.level%10 == 0; t.exponent-- {
			t.level /= 10
		}
	}
}

// Append adds p.
func (r *Run) Append(p *gts.Point) { r.AppendEncoded(p.Shape(), p.Time, AppendBody(nil, p)) }

// AppendEncoded adds a point whose body AppendBody wrote.
func (r *Run) AppendEncoded(shape gts.Shape, time int64, body []byte) {
	if most := 1 + binary.MaxVarintLen64 + len(body); cap(r.Bytes)-len(r.Bytes) < most { // by half, where append would double
		r.Bytes = append(slices.Grow([]byte(nil), len(r.Bytes)*3/2+2*most), r.Bytes...)
	}
	step, bits := time-r.last, uint64(0)
	level, leveled := int64(0), r.leveled && shape == r.shape && step == r.step
	switch shape {
	case gts.Shape(gts.KindLong):
		level, _ = binary.Varint(body)
		bits = uint64(level)
	case gts.Shape(gts.KindDouble):
		if bits = binary.BigEndian.Uint64(body); leveled {
			level, leveled = levelOf(bits, r.exponent)
		}
	}
	r.last = time
	if change := zigzag(level - r.level); leveled && change < 1<<63 {
		n := len(r.Bytes) // only the length is set, which costs nothing while the collector runs
		r.Bytes = r.Bytes[:n+binary.PutUvarint(r.Bytes[n:cap(r.Bytes)], change<<1)]
		r.level = level
		return
	} else if step == r.step {
		r.Bytes = append(r.Bytes, byte(shape)<<runFlags|runWhole|runSteady)
	} else {
		r.Bytes, r.step = binary.AppendVarint(append(r.Bytes, byte(shape)<<runFlags|runWhole), step), step
	}
	r.Bytes = append(r.Bytes, body...)
	r.restart(shape, bits)
}

// DecodeRun sets out to the points of a run, sorted, with the last one written to each timestamp.
func DecodeRun(run []byte, out *gts.Points) error {
	out.Reset()
	c := NewCursor(run)
	var t trend
	for placed := false; c.Len() > 0; {
		var p gts.Point
		if header := c.Uvarint(); header&runWhole != 0 {
			if header&runSteady == 0 {
				t.step = c.Varint()
			}
			c.readBody(gts.Shape(min(header>>runFlags, math.MaxUint8)), &p)
			t.restart(p.Shape(), p.Bits)
			placed = placed || p.HasPosition || p.HasElevation
		} else if t.level += unzigzag(header >> 1); !t.leveled {
			c.Fail("a change follows no number")
		} else if p.Kind, p.Bits = t.shape.Kind(), uint64(t.level); p.Kind == gts.KindDouble {
			p.Bits = uint64(fromDecimal(t.level, math.Pow10(int(t.exponent))))
		}
		if t.last += t.step; t.leveled && !placed {
			out.Times, out.Shapes, out.Values = append(out.Times, t.last), append(out.Shapes, t.shape), append(out.Values, p.Bits)
		} else {
			p.Time = t.last
			out.Append(&p)
		}
	}
	out.Sort()
	return c.Err()
}
