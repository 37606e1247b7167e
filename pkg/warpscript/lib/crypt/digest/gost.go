package digest

import (
	"crypto/subtle"
	"encoding/binary"
	"encoding/hex"
	"math/bits"
	"slices"
	"strings"
)

const (
	// gostBoxes is the eight substitutions of CryptoPro's parameters, in RFC 4357.
	gostBoxes = "a4568137dce092bf5f402db91763cea87fce94103b526a8d4a7c0f28e165db93764b9c2a180efd357624d9f0a15b8ec3de41705a3c8f629b13a95b4f867ed02c"
	gostC3    = "ff00ffff000000ffff0000ff00ffff0000ff00ff00ff00ffff00ff00ff00ff00"
)

// gostWord is 256 bits, the lowest first.
type gostWord [32]byte

type gost struct {
	boxes [128]uint32
	c3    gostWord
}

// GOST returns the hash of GOST R 34.11-94, which is RFC 5831.
func GOST() Func {
	var g gost
	for i, digit := range gostBoxes {
		g.boxes[i] = uint32(strings.IndexRune("0123456789abcdef", digit))
	}
	_, _ = hex.Decode(g.c3[:], []byte(gostC3))
	slices.Reverse(g.c3[:])
	return func(data []byte, tick func()) []byte {
		var h, sum, length gostWord
		blocks(data, 32, tick, func(rest []byte) []byte { return append(rest, make([]byte, -len(rest)&31)...) }, func(block []byte) {
			carry := 0
			for i, b := range block {
				carry += int(sum[i]) + int(b)
				sum[i], carry = byte(carry), carry>>8
			}
			h = g.step(h, gostWord(block))
		})
		binary.LittleEndian.PutUint64(length[:], uint64(len(data))*8)
		h = g.step(g.step(h, length), sum)
		return h[:]
	}
}

func (w gostWord) xor(o gostWord) gostWord {
	subtle.XORBytes(w[:], w[:], o[:])
	return w
}

// turn is the specification's A.
func (w gostWord) turn() (out gostWord) {
	copy(out[:], w[8:])
	subtle.XORBytes(out[24:], w[:8], w[8:16])
	return out
}

// shuffle is its ψ, n times.
func (w gostWord) shuffle(n int) gostWord {
	for range 2 * n {
		top := w[0] ^ w[2] ^ w[4] ^ w[6] ^ w[24] ^ w[30]
		copy(w[:], w[1:])
		w[31] = top
	}
	return w
}

func (g *gost) step(h, m gostWord) gostWord {
	u, v, s := h, m, h
	for i := range 4 {
		if i == 2 {
			u = u.xor(g.c3)
		}
		g.encrypt(s[8*i:], u.xor(v))
		u, v = u.turn(), v.turn().turn()
	}
	return s.shuffle(12).xor(m).shuffle(1).xor(h).shuffle(61)
}

// encrypt is GOST 28147-89 on 8 bytes, in place, with the key that P makes of w.
func (g *gost) encrypt(block []byte, w gostWord) {
	a, b := binary.LittleEndian.Uint32(block), binary.LittleEndian.Uint32(block[4:])
	for round := range 32 {
		k := round % 8
		if round >= 24 {
			k = 7 - k
		}
		x, y := a+binary.LittleEndian.Uint32([]byte{w[k], w[8+k], w[16+k], w[24+k]}), uint32(0)
		for i := range uint32(8) {
			y |= g.boxes[16*i+x>>(4*i)&15] << (4 * i)
		}
		a, b = b^bits.RotateLeft32(y, 11), a
	}
	binary.LittleEndian.PutUint64(block, uint64(a)<<32|uint64(b))
}
