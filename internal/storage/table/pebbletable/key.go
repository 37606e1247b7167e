package pebbletable

import (
	"bytes"
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

// A key is the family, the row, the qualifier and the inverted version. Row and qualifier are
// written so that they keep their order whatever follows: 00 becomes 00 FF, and 00 01 ends each.
const versionSize = 8

func appendKey(dst []byte, family table.Family, c *table.Cell) []byte {
	dst = appendRow(dst, family, c.Row)
	dst = appendPart(dst, c.Qualifier)
	return binary.BigEndian.AppendUint64(dst, ^uint64(c.Version))
}

// addressOf returns a key without its version.
func addressOf(key []byte) []byte { return key[:max(0, len(key)-versionSize)] }

// addressTracker is given keys in order, and so the highest version at each address first.
type addressTracker struct{ last []byte }

// repeats reports whether a key has the address of the one before.
func (a *addressTracker) repeats(key []byte) bool {
	address := addressOf(key)
	if len(address) > 0 && bytes.Equal(address, a.last) {
		return true
	}
	a.last = append(a.last[:0], address...)
	return false
}

// appendRow appends the prefix of every key of a row.
func appendRow(dst []byte, family table.Family, row []byte) []byte {
	return appendPart(append(dst, byte(family)), row)
}

// keysOf returns the first key of some rows, and the first past them.
func keysOf(family table.Family, r table.Range) (start, stop []byte) {
	return appendRow(nil, family, r.Start), appendRow(nil, family, r.Stop)
}

func appendPart(dst, part []byte) []byte {
	for _, b := range part {
		dst = append(dst, b)
		if b == 0 {
			dst = append(dst, 0xff)
		}
	}
	return append(dst, 0, 1)
}

// cutPart is the inverse of appendPart. It appends to dst the part that escaped starts with, and returns what follows it.
func cutPart(dst, escaped []byte) (part, rest []byte, ok bool) {
	for i := 0; i+1 < len(escaped); i++ {
		switch {
		case escaped[i] != 0:
			dst = append(dst, escaped[i])
		case escaped[i+1] == 0xff:
			dst = append(dst, 0)
			i++
		default:
			return dst, escaped[i+2:], escaped[i+1] == 1
		}
	}
	return nil, nil, false
}

// parseKey returns the address in key. Its bytes go into buf, which is empty, and whose rest it returns.
func parseKey(key, buf []byte) (c table.Cell, rest []byte, err error) {
	versionAt := len(key) - versionSize
	if versionAt < 1 {
		return c, nil, notACell(key)
	}
	row, escaped, ok := cutPart(buf, key[1:versionAt])
	if !ok {
		return c, nil, notACell(key)
	}
	qualifier, escaped, ok := cutPart(row[len(row):], escaped)
	if !ok || len(escaped) > 0 {
		return c, nil, notACell(key)
	}
	version := keys.Version(^binary.BigEndian.Uint64(key[versionAt:]))
	return table.Cell{Row: slices.Clip(row), Qualifier: slices.Clip(qualifier), Version: version}, qualifier[len(qualifier):], nil
}

func notACell(key []byte) error {
	return fault.Corrupt.Errorf("the table holds key %x, which is not a cell's", key)
}
