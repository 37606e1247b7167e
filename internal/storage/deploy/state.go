package deploy

import (
	"encoding/binary"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/proto"
)

const stateFormat = 1

// EncodeState returns the value of a cell of Weft's own state. Such cells name nobody and are not encrypted.
func EncodeState(m proto.Message) []byte {
	b := proto.Append([]byte{stateFormat}, m)
	return binary.BigEndian.AppendUint32(b, encoder.Checksum(b))
}

// DecodeState is the inverse of EncodeState.
func DecodeState(c table.Cell, m proto.Message) error {
	end := len(c.Value) - 4
	if end < 1 || binary.BigEndian.Uint32(c.Value[end:]) != encoder.Checksum(c.Value[:end]) {
		return fault.Corrupt.Errorf("row %x: the checksum is wrong", c.Row)
	} else if c.Value[0] != stateFormat {
		return fault.Corrupt.Errorf("row %x has format %d, which this release cannot read", c.Row, c.Value[0])
	} else if err := proto.Unmarshal(c.Value[1:end], m); err != nil {
		return fault.Corrupt.Errorf("row %x: %w", c.Row, err)
	}
	return nil
}
