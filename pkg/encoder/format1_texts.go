package encoder

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/pkg/gts"
)

// appendTexts appends the strings or the binaries of ps: a dictionary, then an index per point.
func (c *format1) appendTexts(dst []byte, ps *gts.Points, kind gts.Kind) []byte {
	known := map[string]int64{}
	c.column, c.second, c.text = c.column[:0], c.second[:0], c.text[:0]
	for i, shape := range ps.Shapes {
		if shape.Kind() != kind {
			continue
		}
		value := ps.Bytes(i)
		index, ok := known[string(value)]
		if !ok {
			index = int64(len(known))
			known[string(value)] = index
			c.second, c.text = append(c.second, int64(len(value))), append(c.text, value...)
		}
		c.column = append(c.column, index)
	}
	dst = c.appendInts(binary.AppendUvarint(dst, uint64(len(known))), c.second)
	c.extra = s2.EncodeBetter(c.extra[:cap(c.extra)], c.text)
	return c.appendInts(AppendField(dst, c.extra), c.column)
}

// readTexts adds a dictionary to out.Blob and sets c.column to n references into it.
func (c *format1) readTexts(in *Cursor, n int, out *gts.Points) {
	c.second = c.readInts(in, c.second, in.Count(n))
	compressed := in.Field()
	c.column = c.readInts(in, c.column, n)

	size, err := s2.DecodedLen(compressed)
	if err == nil && size <= MaxCellBytes {
		c.text, err = s2.Decode(c.text[:cap(c.text)], compressed)
	}
	if err != nil || size > MaxCellBytes {
		in.Fail("bad dictionary")
		return
	}
	offset := len(out.Blob)
	out.Blob = append(out.Blob, c.text...)
	for i, length := range c.second {
		if uint64(length) > uint64(min(len(out.Blob)-offset, gts.MaxValueBytes)) {
			in.Fail("a dictionary entry is too long")
			return
		}
		c.second[i] = int64(gts.Ref(offset, int(length)))
		offset += int(length)
	}
	for i, index := range c.column {
		if uint64(index) >= uint64(len(c.second)) {
			in.Fail("an index is outside the dictionary")
			return
		}
		c.column[i] = c.second[index]
	}
}
