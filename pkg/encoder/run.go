package encoder

import (
	"encoding/binary"

	"github.com/weftdb/weft/pkg/gts"
)

// runRelative marks a point whose time counts from the point before it.
const runRelative = 0x80

// Run is points one after the other, in the order written. It is cheap to append to, and two runs
// end to end are a run, so data records and heads hold them.
type Run struct {
	Bytes []byte
	last  int64
}

// Append adds p.
func (r *Run) Append(p *gts.Point) {
	dst := r.Bytes
	if len(dst) == 0 {
		dst = binary.AppendVarint(append(dst, byte(p.Shape())), p.Time)
	} else {
		dst = binary.AppendVarint(append(dst, byte(p.Shape())|runRelative), p.Time-r.last)
	}
	if p.HasPosition {
		dst = binary.BigEndian.AppendUint64(dst, uint64(p.Position))
	}
	if p.HasElevation {
		dst = binary.AppendVarint(dst, p.Elevation)
	}
	switch p.Kind {
	case gts.KindLong, gts.KindBool:
		dst = binary.AppendVarint(dst, int64(p.Bits))
	case gts.KindDouble:
		dst = binary.BigEndian.AppendUint64(dst, p.Bits)
	default:
		dst = AppendField(dst, p.Bytes)
	}
	r.Bytes, r.last = dst, p.Time
}

// DecodeRun sets out to the points of a run, sorted, with the last one written to each timestamp.
func DecodeRun(run []byte, out *gts.Points) error {
	out.Reset()
	c := NewCursor(run)
	var last int64
	for c.Len() > 0 {
		header := c.Byte()
		shape := gts.Shape(header &^ runRelative)
		p := gts.Point{Time: c.Varint()}
		if header&runRelative != 0 {
			p.Time += last
		}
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
		out.Append(&p)
		last = p.Time
	}
	out.Sort()
	return c.Err()
}
