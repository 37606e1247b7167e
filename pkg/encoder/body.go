package encoder

import (
	"encoding/binary"

	"github.com/weftdb/weft/pkg/gts"
)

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
	start := c.at
	switch shape {
	case gts.Shape(gts.KindLong):
		c.Uvarint()
	case gts.Shape(gts.KindDouble):
		c.Take(8)
	default:
		var p gts.Point
		c.readBody(shape, &p)
	}
	return c.data[start:c.at]
}

// DecodeBody sets the place and the value of p from what Cursor.Body returned. Its bytes are shared with body.
func DecodeBody(shape gts.Shape, body []byte, p *gts.Point) {
	c := NewCursor(body)
	c.readBody(shape, p)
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
