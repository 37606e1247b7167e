package digest

import (
	"encoding/binary"
	"math/bits"
)

// Keccak returns the hash of that many bits, with the padding that it had before it became SHA-3.
func Keccak(size int) Func {
	rate := 200 - size/4
	pad := func(rest []byte) []byte {
		rest = append(append(rest, 1), make([]byte, rate-len(rest)-1)...)
		rest[rate-1] |= 0x80
		return rest
	}
	return func(data []byte, tick func()) []byte {
		var state [25]uint64
		blocks(data, rate, tick, pad, func(block []byte) {
			for i := range rate / 8 {
				state[i] ^= binary.LittleEndian.Uint64(block[8*i:])
			}
			permute(&state)
		})
		return bytesOf(binary.LittleEndian, state[:])[:size/8]
	}
}

// permute is Keccak-f[1600]. Lane x, y is a[x+5y].
func permute(a *[25]uint64) {
	register := byte(1) // whose output makes the round constants
	for range 24 {
		var parity [5]uint64
		for i, lane := range a {
			parity[i%5] ^= lane
		}
		for i := range a {
			a[i] ^= parity[(i+4)%5] ^ bits.RotateLeft64(parity[(i+1)%5], 1)
		}
		x, y, moving := 1, 0, a[1]
		for t := range 24 {
			x, y = y, (2*x+3*y)%5
			a[x+5*y], moving = bits.RotateLeft64(moving, (t+1)*(t+2)/2), a[x+5*y]
		}
		for y := 0; y < 25; y += 5 {
			row := [5]uint64(a[y:])
			for x := range row {
				a[y+x] ^= ^row[(x+1)%5] & row[(x+2)%5]
			}
		}
		for j := range 7 {
			a[0] ^= uint64(register&1) << (1<<j - 1)
			register = register<<1 ^ 0x71*(register>>7)
		}
	}
}
