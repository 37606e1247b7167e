package encoder

import (
	"encoding/binary"

	"github.com/weftdb/weft/pkg/gts"
)

// runSteady marks a point that follows the one before by the same step as that one did, and so has no time of its own.
const runSteady = 0x80

// Run is the points of one series in the order written. It is cheap to append to, so heads hold them.
// Bytes is only ever appended to.
type Run struct {
	Bytes      []byte
	last, step int64
}

// Append adds p.
func (r *Run) Append(p *gts.Point) {
	r.AppendEncoded(p.Shape(), p.Time, nil)
	r.Bytes = AppendBody(r.Bytes, p)
}

// AppendEncoded adds a point whose body AppendBody wrote.
func (r *Run) AppendEncoded(shape gts.Shape, time int64, body []byte) {
	if step := time - r.last; step == r.step {
		r.Bytes = append(r.Bytes, byte(shape)|runSteady)
	} else {
		r.Bytes, r.step = binary.AppendVarint(append(r.Bytes, byte(shape)), step), step
	}
	r.Bytes, r.last = append(r.Bytes, body...), time
}

// AppendBody appends the place and the value of p.
func AppendBody(dst []byte, p *gts.Point) []byte {
	if p.HasPosition {
		dst = binary.BigEndian.AppendUint64(dst, uint64(p.Position))
	}
	if p.HasElevation {
		dst = binary.AppendVarint(dst, p.Elevation)
	}
	switch p.Kind {
	case gts.KindLong, gts.KindBool:
		return binary.AppendVarint(dst, int64(p.Bits))
	case gts.KindDouble:
		return binary.BigEndian.AppendUint64(dst, p.Bits)
	default:
		return AppendField(dst, p.Bytes)
	}
}

// Body passes over what AppendBody wrote for a point of that shape, and returns it.
func (c *Cursor) Body(shape gts.Shape) []byte {
	start := c.rest
	switch shape {
	case gts.Shape(gts.KindLong):
		c.Uvarint()
	case gts.Shape(gts.KindDouble):
		c.Take(8)
	default:
		var p gts.Point
		c.readBody(shape, &p)
	}
	return start[:len(start)-len(c.rest)]
}

func (c *Cursor) readBody(shape gts.Shape, p *gts.Point) {
	if shape&gts.ShapePosition != 0 {
		p.Position, p.HasPosition = gts.Position(c.Uint64()), true
	}
	if shape&gts.ShapeElevation != 0 {
		p.Elevation, p.HasElevation = c.Varint(), true
	}
	switch p.Kind = shape.Kind(); p.Kind {
	case gts.KindLong:
		p.Bits = uint64(c.Varint())
	case gts.KindBool:
		p.Value = gts.Bool(c.Varint() != 0)
	case gts.KindDouble:
		p.Bits = c.Uint64()
	default:
		p.Bytes = c.Take(c.Count(gts.MaxValueBytes))
	}
	if !shape.Valid() {
		c.Fail("unknown shape of point")
	}
}

// DecodeRun sets out to the points of a run, sorted, with the last one written to each timestamp.
func DecodeRun(run []byte, out *gts.Points) error {
	out.Reset()
	c := NewCursor(run)
	var time, step int64
	for placed := false; c.Len() > 0; {
		header := c.Byte()
		if header&runSteady == 0 {
			step = c.Varint()
		}
		time += step
		var bits uint64
		switch shape := gts.Shape(header &^ runSteady); {
		case shape == gts.Shape(gts.KindLong) && !placed:
			bits = uint64(c.Varint())
		case shape == gts.Shape(gts.KindDouble) && !placed:
			bits = c.Uint64()
		default:
			p := gts.Point{Time: time}
			c.readBody(shape, &p)
			out.Append(&p)
			placed = placed || p.HasPosition || p.HasElevation
			continue
		}
		out.Times, out.Shapes, out.Values = append(out.Times, time), append(out.Shapes, gts.Shape(header&^runSteady)), append(out.Values, bits)
	}
	out.Sort()
	return c.Err()
}
