package encoder

import (
	"encoding/binary"

	"github.com/weftdb/weft/internal/base/fault"
)

// Cursor reads fields from bytes. It keeps its first error and returns zeros from then on,
// so a decoder checks once, at the end.
type Cursor struct {
	data []byte
	at   int // moving an index, unlike a slice, costs nothing while the collector runs
	err  error
}

// NewCursor returns a cursor at the start of data.
func NewCursor(data []byte) Cursor { return Cursor{data: data} }

// Len returns the number of bytes left.
func (c *Cursor) Len() int { return len(c.data) - c.at }

// Fail records that the bytes are corrupt at the current place.
func (c *Cursor) Fail(cause string) {
	if c.err == nil {
		c.err = fault.Corrupt.Errorf("at byte %d: %s", c.at, cause)
	}
	c.at = len(c.data)
}

// Err returns the first error.
func (c *Cursor) Err() error { return c.err }

// Finish returns the first error. Bytes left over are one.
func (c *Cursor) Finish() error {
	if c.Len() > 0 {
		c.Fail("bytes are left over")
	}
	return c.err
}

// Take returns the next n bytes, or nil.
func (c *Cursor) Take(n int) []byte {
	if n > c.Len() {
		c.Fail("cut short")
		return nil
	}
	c.at += n
	return c.data[c.at-n : c.at : c.at]
}

// Byte reads one byte.
func (c *Cursor) Byte() byte {
	if c.at >= len(c.data) {
		c.Fail("cut short")
		return 0
	}
	c.at++
	return c.data[c.at-1]
}

// Uint64 reads 8 bytes, big-endian.
func (c *Cursor) Uint64() uint64 {
	if b := c.Take(8); b != nil {
		return binary.BigEndian.Uint64(b)
	}
	return 0
}

// Uvarint reads an unsigned varint.
func (c *Cursor) Uvarint() uint64 {
	v, n := binary.Uvarint(c.data[c.at:])
	if n <= 0 {
		c.Fail("bad varint")
		return 0
	}
	c.at += n
	return v
}

// Varint reads a zigzag varint.
func (c *Cursor) Varint() int64 { return unzigzag(c.Uvarint()) }

// Count reads an unsigned varint that may not exceed most.
func (c *Cursor) Count(most int) int {
	n := c.Uvarint()
	if n > uint64(most) {
		c.Fail("a count is out of range")
		return 0
	}
	return int(n)
}

// Field reads what AppendField wrote.
func (c *Cursor) Field() []byte { return c.Take(c.Count(c.Len())) }

// AppendField appends b behind its length.
func AppendField[T string | []byte](dst []byte, b T) []byte {
	return append(binary.AppendUvarint(dst, uint64(len(b))), b...)
}

func zigzag(v int64) uint64   { return uint64(v<<1) ^ uint64(v>>63) }
func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
