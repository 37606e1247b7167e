package digest

import "encoding/binary"

// tigerSeed is the text from which the specification generates its tables.
const tigerSeed = "Tiger - A Fast New Hash Function, by Ross Anderson and Eli Biham"

type tiger [4][256]uint64

func tigerStart() [3]uint64 {
	return [3]uint64{0x0123456789abcdef, 0xfedcba9876543210, 0xf096a5b4c3b2e187}
}

// Tiger returns the hash of 192 bits.
func Tiger() Func {
	t, state := new(tiger), tigerStart()
	for i := range 1024 {
		t[i/256][i%256] = uint64(i%256) * 0x0101010101010101
	}
	for step := range 5 * 1024 {
		if step%3 == 0 {
			t.compress(&state, []byte(tigerSeed))
		}
		box, i := &t[step%4], step/4%256
		for shift := 0; shift < 64; shift += 8 { // each column of bytes is shuffled apart
			j := byte(state[step%3] >> shift)
			difference := (box[i] ^ box[j]) & (0xff << shift)
			box[i] ^= difference
			box[j] ^= difference
		}
	}
	return func(data []byte, tick func()) []byte {
		state := tigerStart()
		blocks(data, 64, tick, lengthPadding(len(data), 1, 8, binary.LittleEndian), func(block []byte) { t.compress(&state, block) })
		return bytesOf(binary.LittleEndian, state[:])
	}
}

func (t *tiger) compress(state *[3]uint64, block []byte) {
	var x [8]uint64
	for i := range x {
		x[i] = binary.LittleEndian.Uint64(block[8*i:])
	}
	a, b, c := state[0], state[1], state[2]
	for _, factor := range [...]uint64{5, 7, 9} {
		for _, word := range x {
			c ^= word
			a -= t[0][byte(c)] ^ t[1][byte(c>>16)] ^ t[2][byte(c>>32)] ^ t[3][byte(c>>48)]
			b += t[3][byte(c>>8)] ^ t[2][byte(c>>24)] ^ t[1][byte(c>>40)] ^ t[0][byte(c>>56)]
			a, b, c = b*factor, c, a
		}
		tigerSchedule(&x)
	}
	*state = [3]uint64{a ^ state[0], b - state[1], c + state[2]}
}

func tigerSchedule(x *[8]uint64) {
	x[0] -= x[7] ^ 0xa5a5a5a5a5a5a5a5
	x[1] ^= x[0]
	x[2] += x[1]
	x[3] -= x[2] ^ (^x[1] << 19)
	x[4] ^= x[3]
	x[5] += x[4]
	x[6] -= x[5] ^ (^x[4] >> 23)
	x[7] ^= x[6]
	x[0] += x[7]
	x[1] -= x[0] ^ (^x[7] << 19)
	x[2] ^= x[1]
	x[3] += x[2]
	x[4] -= x[3] ^ (^x[2] >> 23)
	x[5] ^= x[4]
	x[6] += x[5]
	x[7] -= x[6] ^ 0x0123456789abcdef
}
