package digest

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// whirlpool holds each byte's substitute, and that times the first row of the mixing matrix.
type whirlpool struct {
	box [256]byte
	row [256]uint64
}

// Whirlpool returns the hash of ISO/IEC 10118-3.
func Whirlpool() Func {
	e := []byte{1, 11, 9, 12, 13, 6, 15, 3, 14, 8, 7, 4, 10, 2, 5, 0}
	r := []byte{7, 12, 11, 13, 14, 4, 9, 15, 6, 3, 8, 10, 2, 5, 1, 0}
	w := new(whirlpool)
	for i := range w.box {
		high, low := e[i>>4], byte(slices.Index(e, byte(i&15)))
		w.box[i] = e[high^r[high^low]]<<4 | byte(slices.Index(e, low^r[high^low]))
		for _, factor := range [...]byte{1, 1, 4, 1, 8, 5, 2, 9} {
			w.row[i] = w.row[i]<<8 | uint64(Times(w.box[i], factor))
		}
	}
	return func(data []byte, tick func()) []byte {
		var h [8]uint64
		blocks(data, 64, tick, lengthPadding(len(data), 0x80, 32, binary.BigEndian), func(block []byte) {
			key := h
			for i := range h {
				h[i] ^= binary.BigEndian.Uint64(block[8*i:])
			}
			state := h
			for round := range 10 {
				key = w.round(&key, [8]uint64{binary.BigEndian.Uint64(w.box[8*round:])})
				state = w.round(&state, key)
			}
			for i := range h {
				h[i] ^= state[i]
			}
		})
		return bytesOf(binary.BigEndian, h[:])
	}
}

func (w *whirlpool) round(in *[8]uint64, key [8]uint64) [8]uint64 {
	for i := range key {
		for column := range 8 {
			key[i] ^= bits.RotateLeft64(w.row[byte(in[(i-column)&7]>>(56-8*column))], -8*column)
		}
	}
	return key
}
