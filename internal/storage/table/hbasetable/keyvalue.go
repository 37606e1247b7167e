package hbasetable

import (
	"encoding/binary"

	"github.com/tsuna/gohbase/pb"

	"github.com/weftdb/weft/internal/storage/table"
)

// The types of HBase's KeyValue.
const (
	putType           = 4
	deleteVersionType = 8
	// deleteUpToType also deletes the lower versions.
	deleteUpToType = 12
)

func typeOf(kind pb.MutationProto_MutationType, family table.Family) byte {
	switch {
	case kind == pb.MutationProto_PUT:
		return putType
	case family == table.Meta: // or a version that it has overwritten could show again
		return deleteUpToType
	default:
		return deleteVersionType
	}
}

// appendKeyValue appends the cell of a mutation as HBase's KeyValueCodec reads it. That is the form in which a region server
// keeps cells, so it costs the server less than one inside a protobuf message.
//
//	4 size of the rest | 4 size of the key | 4 size of the value | key | value
//	key: 2 size of the row | row | 1 size of the family | family | qualifier | 8 timestamp | 1 type
func appendKeyValue(dst []byte, kind pb.MutationProto_MutationType, family table.Family, c *table.Cell) []byte {
	var value []byte
	if kind == pb.MutationProto_PUT {
		value = c.Value
	}
	keySize := 2 + len(c.Row) + 1 + 1 + len(c.Qualifier) + 8 + 1

	dst = binary.BigEndian.AppendUint32(dst, uint32(4+4+keySize+len(value)))
	dst = binary.BigEndian.AppendUint32(dst, uint32(keySize))
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(value)))
	dst = binary.BigEndian.AppendUint16(dst, uint16(len(c.Row)))
	dst = append(dst, c.Row...)
	dst = append(dst, 1, byte(family))
	dst = append(dst, c.Qualifier...)
	dst = binary.BigEndian.AppendUint64(dst, uint64(c.Version))
	dst = append(dst, typeOf(kind, family))
	return append(dst, value...)
}
