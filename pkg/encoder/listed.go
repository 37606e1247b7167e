package encoder

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math"
	"math/bits"
	"slices"
)

// Doubles that fit no unit often take few values, as thirds and shares of a small total do. Those are listed in the cell's head,
// in rising order, and a level is an index into the list.
const (
	// listedByte stands for such a unit, and the list follows it.
	listedByte = 0x1f
	mostListed = 1024
	// fewestListed is the length of column from which a list is considered.
	fewestListed = 16
)

func compareDoubles(a, b int64) int {
	return cmp.Compare(a^a>>63&math.MaxInt64, b^b>>63&math.MaxInt64)
}

func appendListed(dst []byte, listed []int64) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(listed)))
	for _, raw := range listed {
		dst = binary.BigEndian.AppendUint64(dst, uint64(raw))
	}
	return dst
}

// readListed returns, in buf's memory, what appendListed wrote.
func readListed(in *Cursor, buf []int64) []int64 {
	listed := sized(buf, in.Count(mostListed))
	for i := range listed {
		listed[i] = int64(in.Uint64())
	}
	return listed
}

// lookUp replaces indexes with the doubles at them. One outside the list gives 0.
func lookUp(column, listed []int64) {
	for i, level := range column {
		column[i] = 0
		if uint64(level) < uint64(len(listed)) {
			column[i] = listed[level]
		}
	}
}

// lister finds the distinct values of a column.
type lister struct {
	seen   map[int64]struct{}
	listed []int64
}

// list returns the distinct doubles in order, if a list of them saves a quarter of what they otherwise take: about so many bits
// for each change of value. The result is valid until the next call.
func (l *lister) list(doubles []int64, bitsEach int) ([]int64, bool) {
	if l.seen == nil {
		l.seen = map[int64]struct{}{}
	}
	clear(l.seen)
	most := min(mostListed, len(doubles)*bitsEach/64)
	changes := 0
	for i, raw := range doubles {
		if i > 0 && raw == doubles[i-1] {
			continue
		}
		changes++
		l.seen[raw] = struct{}{}
		if len(l.seen) > most {
			return nil, false
		}
	}
	listedBits := 64*len(l.seen) + changes*(1+bits.Len(uint(len(l.seen))))
	if 4*listedBits > 3*changes*bitsEach {
		return nil, false
	}
	l.listed = slices.AppendSeq(l.listed[:0], maps.Keys(l.seen))
	slices.SortFunc(l.listed, compareDoubles)
	return l.listed, true
}
