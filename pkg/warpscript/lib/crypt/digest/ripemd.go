package digest

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// ripemd is a member of the family. It has two lines, each of as many words as it has rounds.
type ripemd struct {
	words int
	// swaps, in the hashes of double width, is the word that the lines trade after each round.
	swaps []int
}

// RIPEMD returns the hash of 128, 160, 256 or 320 bits.
func RIPEMD(size int) Func {
	r := map[int]ripemd{128: {4, nil}, 160: {5, nil}, 256: {4, []int{0, 1, 2, 3}}, 320: {5, []int{1, 3, 0, 2, 4}}}[size]
	return func(data []byte, tick func()) []byte {
		h := [2][5]uint32{{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}, {0x76543210, 0xfedcba98, 0x89abcdef, 0x01234567, 0x3c2d1e0f}}
		blocks(data, 64, tick, lengthPadding(len(data), 0x80, 8, binary.LittleEndian), func(block []byte) { r.compress(&h, block) })
		return bytesOf(binary.LittleEndian, slices.Concat(h[0][:r.words], h[1][:r.words]))[:size/8]
	}
}

func (r ripemd) compress(h *[2][5]uint32, block []byte) {
	next := [16]int{7, 4, 13, 1, 10, 6, 15, 3, 12, 0, 9, 5, 2, 14, 11, 8}
	shifts := [5]string{"befc5879bdef6798", "cdbf6997cfbd7877", "dfeb7768dedc5569", "ebce8655fcfe9986", "fcdd9586ebcb8655"} // by round and word, in hexadecimal
	constants := [2][5]uint32{{0, 0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xa953fd4e}, {0x50a28be6, 0x5c4dd124, 0x6d703ef3, 0x7a6d76e9}}
	lines, n := *h, r.words
	if constants[1][n-1] = 0; r.swaps == nil {
		lines[1] = lines[0]
	}
	for round := range n {
		for i := range 32 {
			side, word, function := i/16, i%16, round
			if side == 1 {
				word, function = (9*word+5)%16, n-1-round
			}
			for range round {
				word = next[word]
			}
			v, digit := &lines[side], shifts[round][word]
			sum := v[0] + ripemdMix(function, v[1], v[2], v[3]) + binary.LittleEndian.Uint32(block[4*word:]) + constants[side][round]
			if t := bits.RotateLeft32(sum, int(digit&15+digit>>6*9)); n == 4 {
				*v = [5]uint32{v[3], t, v[1], v[2]}
			} else {
				*v = [5]uint32{v[4], t + v[4], v[1], bits.RotateLeft32(v[2], 10), v[3]}
			}
		}
		if r.swaps != nil {
			i := r.swaps[round]
			lines[0][i], lines[1][i] = lines[1][i], lines[0][i]
		}
	}
	before := h[0]
	for i := range n {
		if r.swaps == nil {
			h[0][i] = before[(i+1)%n] + lines[0][(i+2)%n] + lines[1][(i+3)%n]
		} else {
			h[0][i], h[1][i] = h[0][i]+lines[0][i], h[1][i]+lines[1][i]
		}
	}
}

func ripemdMix(function int, x, y, z uint32) uint32 {
	return [5]uint32{x ^ y ^ z, x&y | ^x&z, (x | ^y) ^ z, x&z | y&^z, x ^ (y | ^z)}[function]
}
