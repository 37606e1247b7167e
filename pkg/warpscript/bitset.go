package warpscript

import (
	"bytes"
	"math/bits"

	"github.com/weftdb/weft/internal/wire/wrapper"
)

// BitSet is a BITSET, which does not change. Bit 0 is the lowest of the first byte.
type BitSet struct{ data []byte }

// NewBitSet returns the bits of some bytes, which it takes over.
func NewBitSet(data []byte) *BitSet { return &BitSet{bytes.TrimRight(data, "\x00")} }

// Bytes returns the bytes up to the last that has a bit set. They must not be changed.
func (b *BitSet) Bytes() []byte { return b.data }

// Get reports whether a bit is set.
func (b *BitSet) Get(i int64) bool {
	return i >= 0 && i/8 < int64(len(b.data)) && b.data[i/8]>>(i%8)&1 != 0
}

// Len returns one more than the index of the last bit that is set.
func (b *BitSet) Len() int {
	if len(b.data) == 0 {
		return 0
	}
	return 8*len(b.data) - bits.LeadingZeros8(b.data[len(b.data)-1])
}

// TypeName implements Object.
func (*BitSet) TypeName() string { return "BITSET" }

// Memory implements Sized.
func (b *BitSet) Memory() (int, []any) { return 0, []any{b.data} }

// Key implements Keyed.
func (b *BitSet) Key() string { return string(b.data) }

// AppendScript implements Scripted.
func (b *BitSet) AppendScript(dst []byte, s *Stack) []byte {
	s.FitGrowing(len(dst) + 2*len(b.data))
	return append(wrapper.Text().AppendEncode(append(dst, '\''), b.data), "' OPB64-> BYTESTOBITS "...)
}
