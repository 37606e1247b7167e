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

// cutPart is the inverse of appendPart. It writes the part that escaped starts with to room, which is no shorter than escaped.
// It also returns what follows the part.
func cutPart(room, escaped []byte) (part, rest []byte, ok bool) {
	n := 0
	for {
		zero := bytes.IndexByte(escaped, 0)
		if zero < 0 || zero+1 == len(escaped) {
			return nil, nil, false
		}
		n += copy(room[n:], escaped[:zero+1])
		mark := escaped[zero+1]
		escaped = escaped[zero+2:]
		if mark != 0xff {
			return room[: n-1 : n-1], escaped, mark == 1
		}
	}
}

// parseKey returns the address in key. Its bytes go into room's memory, if the key would fit there.
func parseKey(key, room []byte) (table.Cell, error) {
	versionAt := len(key) - versionSize
	if versionAt < 1 {
		return table.Cell{}, notACell(key)
	}
	room = slices.Grow(room[:0], len(key))[:len(key)]
	row, escaped, ok := cutPart(room, key[1:versionAt])
	if !ok {
		return table.Cell{}, notACell(key)
	}
	qualifier, escaped, ok := cutPart(room[len(row):], escaped)
	if !ok || len(escaped) > 0 {
		return table.Cell{}, notACell(key)
	}
	return table.Cell{Row: row, Qualifier: qualifier, Version: keys.Version(^binary.BigEndian.Uint64(key[versionAt:]))}, nil
}

func notACell(key []byte) error {
	return fault.Corrupt.Errorf("the table holds key %x, which is not a cell's", key)
}
