// Package state reads and writes the cells in which Weft keeps its own progress: checkpoints, the deletes that
// are yet to be purged, and how far markers have expired. Such cells are in family m, name nobody and are not encrypted.
package state

import (
	"encoding/binary"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/proto"
)

const (
	format        = 1
	checksumBytes = 4
)

// Encode returns the value of a cell of Weft's own state.
func Encode(m proto.Message) []byte {
	b := proto.Append([]byte{format}, m)
	return binary.BigEndian.AppendUint32(b, encoder.Checksum(b))
}

// Decode is the inverse of Encode. It fails with fault.Corrupt.
func Decode(c table.Cell, m proto.Message) error {
	end := len(c.Value) - checksumBytes
	if end < 1 || binary.BigEndian.Uint32(c.Value[end:]) != encoder.Checksum(c.Value[:end]) {
		return fault.Corrupt.Errorf("row %x: the checksum is wrong", c.Row)
	}
	if c.Value[0] != format {
		return fault.Corrupt.Errorf("row %x has format %d, which this release cannot read", c.Row, c.Value[0])
	}
	if err := proto.Unmarshal(c.Value[1:end], m); err != nil {
		return fault.Corrupt.Errorf("row %x: %w", c.Row, err)
	}
	return nil
}
