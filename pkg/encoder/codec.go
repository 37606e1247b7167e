// Package encoder turns points into bytes and back, bit for bit.
//
// A Run is the row-wise form that a Store holds in memory. A cell is the compact, columnar form that the table stores; a Codec
// writes and reads those. A cell is cut into blocks, each of which can be decoded or summarized without the others:
//
//	cell, err := codec.Open(value, bounds)
//	from, to := cell.Overlapping(span)
//	err = cell.Decode(from, to, &points)
//
// docs/formats.md gives the layouts.
package encoder

import (
	"encoding/binary"
	"hash/crc32"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// The first byte of a cell.
const (
	firstFormat = 1
	blockFormat = 2
	// withBounds is added to blockFormat if the cell's bounds follow.
	withBounds = 0x40
)

const checksumSize = 4

// The limits of one cell.
const (
	MaxCellPoints = 8192
	MaxCellBytes  = 256 << 10 // of the values that have bytes
)

// Bounds is how many points a cell has, and the times of its first and its last.
type Bounds struct {
	Points int
	Span   gts.Span
}

func boundsOf(ps *gts.Points) Bounds { return Bounds{Points: ps.Len(), Span: ps.Span()} }

func (b Bounds) append(dst []byte) []byte {
	dst = binary.AppendUvarint(dst, uint64(b.Points))
	dst = binary.AppendVarint(dst, b.Span.First)
	return binary.AppendUvarint(dst, uint64(b.Span.Last-b.Span.First))
}

func readBounds(in *Cursor) (b Bounds) {
	b.Points = in.Count(MaxCellPoints)
	b.Span.First = in.Varint()
	b.Span.Last = b.Span.First + int64(in.Uvarint())
	return b
}

// Codec writes and reads cells. It keeps working memory between calls, so each goroutine needs its own. The zero value is ready.
type Codec struct {
	// Each is made when it is first needed.
	writer *cellWriter
	cell   *Cell
	old    *format1

	bounds []byte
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
	dst = boundsOf(ps).append(append(dst, blockFormat|withBounds))
	dst = made(&c.writer).append(dst, ps)
	return binary.BigEndian.AppendUint32(dst, Checksum(dst[start:]))
}

// AppendBareCell is AppendCell for a caller that keeps the cell's bounds elsewhere, as the table does in its key.
// Only Open can read such a cell.
func (c *Codec) AppendBareCell(dst []byte, ps *gts.Points) []byte {
	start := len(dst)
	dst = made(&c.writer).append(append(dst, blockFormat), ps)
	return binary.BigEndian.AppendUint32(dst, Checksum(dst[start:])^c.checksumOf(boundsOf(ps)))
}

// AppendFormat1Cell is AppendCell for readers that know only format 1.
func (c *Codec) AppendFormat1Cell(dst []byte, ps *gts.Points) []byte {
	return made(&c.old).appendCell(dst, ps)
}

// DecodeCell sets out to the points of a cell that is not bare.
func (c *Codec) DecodeCell(value []byte, out *gts.Points) error {
	out.Reset()
	in, format, err := verified(value, 0)
	if err != nil {
		return err
	}
	if format == firstFormat {
		return made(&c.old).decode(in, out)
	}
	if format&withBounds == 0 {
		return fault.Corrupt.Errorf("the cell lacks its bounds")
	}
	cell := made(&c.cell)
	bounds := readBounds(&in)
	if err := cell.open(in, bounds); err != nil {
		return err
	}
	return cell.Decode(0, len(cell.blocks), out)
}

// Open checks a cell of any form, which must have those bounds, and reads its head. The result shares the memory of value, and is
// valid until the Codec next reads a cell. A cell of format 1 is one block.
func (c *Codec) Open(value []byte, bounds Bounds) (*Cell, error) {
	var ofBounds uint32
	if len(value) > 0 && value[0] == blockFormat {
		ofBounds = c.checksumOf(bounds)
	}
	in, format, err := verified(value, ofBounds)
	if err != nil {
		return nil, err
	}
	cell := made(&c.cell)
	if format == firstFormat {
		cell.openFormat1(made(&c.old), in, bounds)
		return cell, nil
	}
	if format&withBounds != 0 && readBounds(&in) != bounds {
		return nil, wrongBounds()
	}
	if err := cell.open(in, bounds); err != nil {
		return nil, err
	}
	return cell, nil
}

func wrongBounds() error {
	return fault.Corrupt.Errorf("the points disagree with the cell's bounds")
}

// verified checks a cell's checksum and format, and returns a cursor on what lies between them.
func verified(value []byte, ofBounds uint32) (in Cursor, format byte, err error) {
	end := len(value) - checksumSize
	if end < 1 || binary.BigEndian.Uint32(value[end:]) != Checksum(value[:end])^ofBounds {
		return in, 0, fault.Corrupt.Errorf("the cell's checksum is wrong")
	}
	in = NewCursor(value[:end])
	format = in.Byte()
	if format != firstFormat && format&^withBounds != blockFormat {
		return in, 0, fault.Corrupt.Errorf("the cell has format %d, which this release cannot read", format&^withBounds)
	}
	return in, format, nil
}

func (c *Codec) checksumOf(b Bounds) uint32 {
	c.bounds = b.append(c.bounds[:0])
	return Checksum(c.bounds)
}

// Checksum returns the CRC-32C of b.
func Checksum(b []byte) uint32 { return crc32.Checksum(b, crc32.MakeTable(crc32.Castagnoli)) }

// made returns *p, which it first makes if that is nil.
func made[T any](p **T) *T {
	if *p == nil {
		*p = new(T)
	}
	return *p
}
