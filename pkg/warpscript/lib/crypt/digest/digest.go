// Package digest has the hash functions that WarpScript offers and Go's libraries lack, each as its specification has it.
// They are for reading old data: they aim at being short, not fast, and their time may depend on their input.
package digest

import (
	"encoding/binary"
	"slices"
)

// Func hashes data. It calls tick for each block, which may panic to stop it.
type Func func(data []byte, tick func()) []byte

// blocks visits the whole blocks of data, and then those of what pad makes of the rest.
func blocks(data []byte, size int, tick func(), pad func(rest []byte) []byte, visit func(block []byte)) {
	whole := len(data) - len(data)%size
	for _, part := range [][]byte{data[:whole], pad(slices.Clone(data[whole:]))} {
		for block := range slices.Chunk(part, size) {
			tick()
			visit(block)
		}
	}
}

// lengthPadding fills blocks of 64 bytes with a first byte, zeros and the length, which is at least that wide.
func lengthPadding(n int, first byte, width int, order binary.AppendByteOrder) func([]byte) []byte {
	return func(rest []byte) []byte {
		zeros := (128-len(rest)-1-width)%64 + width - 8
		return order.AppendUint64(append(append(rest, first), make([]byte, zeros)...), uint64(n)*8)
	}
}

func bytesOf(order binary.ByteOrder, words any) []byte {
	data, _ := binary.Append(nil, order, words) // which are of a fixed size
	return data
}

// Times multiplies in GF(256) modulo x⁸ + x⁴ + x³ + x² + 1.
func Times(a, b byte) (product byte) {
	for range 8 {
		product ^= a & -(b & 1)
		a, b = a<<1^0x1d&-(a>>7), b>>1
	}
	return product
}
