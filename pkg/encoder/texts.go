package encoder

import (
	"encoding/binary"

	"github.com/klauspost/compress/s2"

	"github.com/weftdb/weft/pkg/gts"
)

// Strings and binaries are stored as a dictionary for each block, and a column of indexes into those.

// dictionaryBytes bounds a dictionary: its entries, each behind its length.
const dictionaryBytes = MaxCellBytes + MaxCellPoints*binary.MaxVarintLen32

// dictionary is the working memory for writing or reading one.
type dictionary struct {
	entries, compressed []byte
	refs                []int64
}

// write appends to dst the dictionary of a block's values of a kind, if it has any, and to column their indexes.
func (d *dictionary) write(dst []byte, column []int64, block *gts.Points, kind gts.Kind) ([]byte, []int64) {
	known := map[string]int64{}
	d.entries = d.entries[:0]
	for i, shape := range block.Shapes {
		if shape.Kind() != kind {
			continue
		}
		value := block.Bytes(i)
		index, ok := known[string(value)]
		if !ok {
			index = int64(len(known))
			known[string(value)] = index
			d.entries = AppendField(d.entries, value)
		}
		column = append(column, index)
	}
	if len(known) == 0 {
		return dst, column
	}
	d.compressed = s2.EncodeBetter(d.compressed[:cap(d.compressed)], d.entries)
	return AppendField(dst, d.compressed), column
}

// read appends a dictionary's entries to blob, and keeps the references to them for resolve.
func (d *dictionary) read(in *Cursor, blob []byte) []byte {
	d.refs = d.refs[:0]
	compressed := in.Field()
	size, err := s2.DecodedLen(compressed)
	if err == nil && size <= dictionaryBytes {
		d.entries, err = s2.Decode(d.entries[:cap(d.entries)], compressed)
	}
	if err != nil || size > dictionaryBytes {
		in.Fail("bad dictionary")
		return blob
	}
	entries := NewCursor(d.entries)
	for entries.Len() > 0 {
		entry := entries.Take(entries.Count(gts.MaxValueBytes))
		d.refs = append(d.refs, int64(gts.Ref(len(blob), len(entry))))
		blob = append(blob, entry...)
	}
	if entries.Err() != nil || len(blob) > MaxCellBytes {
		in.Fail("a dictionary entry is too long")
	}
	return blob
}

// resolve replaces indexes into the dictionary that was read last with references into the blob.
func (d *dictionary) resolve(in *Cursor, column []int64) {
	for i, index := range column {
		if uint64(index) >= uint64(len(d.refs)) {
			in.Fail("an index is outside the dictionary")
			return
		}
		column[i] = d.refs[index]
	}
}
