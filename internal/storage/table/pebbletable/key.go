package pebbletable

import (
	"encoding/binary"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// A key is the family, the row, the qualifier and the inverted version. Row and qualifier are
// written so that they keep their order whatever follows: 00 becomes 00 FF, and 00 01 ends each.
const versionSize = 8

func appendKey(dst []byte, family table.Family, c *table.Cell) []byte {
	return binary.BigEndian.AppendUint64(appendPart(appendRow(dst, family, c.Row), c.Qualifier), ^uint64(c.Version))
}

// appendRow appends the prefix of every key of a row.
func appendRow(dst []byte, family table.Family, row []byte) []byte {
	return appendPart(append(dst, byte(family)), row)
}

func appendPart(dst, part []byte) []byte {
	for _, b := range part {
		if dst = append(dst, b); b == 0 {
			dst = append(dst, 0xff)
		}
	}
	return append(dst, 0, 1)
}

// parseKey returns the address in key. Its bytes go into buf, whose rest it returns.
func parseKey(key, buf []byte) (c table.Cell, rest []byte, err error) {
	var parts [2][]byte
	at, end := 1, len(key)-versionSize
	for i := range parts {
		for ; at+1 < end && (key[at] != 0 || key[at+1] == 0xff); at++ {
			if buf = append(buf, key[at]); key[at] == 0 {
				at++
			}
		}
		if at+1 >= end || key[at+1] != 1 {
			break
		}
		parts[i], buf, at = buf[:len(buf):len(buf)], buf[len(buf):], at+2
		if i == 1 && at == end {
			return table.Cell{Row: parts[0], Qualifier: parts[1], Version: keys.Version(^binary.BigEndian.Uint64(key[end:]))}, buf, nil
		}
	}
	return c, nil, fault.Corrupt.Errorf("the table holds key %x, which is not a cell's", key)
}
