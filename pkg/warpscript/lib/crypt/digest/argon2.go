package digest

import (
	"encoding/binary"
	"math/bits"

	"golang.org/x/crypto/blake2b"
)

// The variants of Argon2.
const (
	Argon2d = iota
	Argon2i
	Argon2id
)

// Argon2 is the password hash of RFC 9106, for the cases that x/crypto's cannot serve.
// It has all three variants, takes a secret, associated data and more than 255 lanes, and can be stopped.
type Argon2 struct {
	// Memory is in KiB. Passes and Lanes are at least 1, and Size, in bytes, at least 4.
	Variant, Passes, Memory, Lanes, Size int
	Salt, Secret, Associated             []byte
}

type argonBlock [128]uint64

// Blocks returns the KiB of memory that it takes.
func (a *Argon2) Blocks() int { return max(a.Memory/(4*a.Lanes), 2) * 4 * a.Lanes }

func appendWords(dst []byte, words ...int) []byte {
	for _, word := range words {
		dst = binary.LittleEndian.AppendUint32(dst, uint32(word))
	}
	return dst
}

// Sum is the Func with these parameters.
func (a *Argon2) Sum(password []byte, tick func()) []byte {
	input := appendWords(nil, a.Lanes, a.Size, a.Memory, a.Passes, 0x13, a.Variant)
	for _, part := range [][]byte{password, a.Salt, a.Secret, a.Associated} {
		input = append(appendWords(input, len(part)), part...)
	}
	seed, memory := blake2b.Sum512(input), make([]argonBlock, a.Blocks())
	columns := len(memory) / a.Lanes
	for i := range 2 * a.Lanes {
		_, _ = binary.Decode(stretch(1024, appendWords(seed[:], i%2, i/2), tick), binary.LittleEndian, memory[i/2*columns+i%2][:])
	}
	for step := range a.Passes * 4 {
		for lane := range a.Lanes {
			a.fill(memory, step/4, step%4, lane, tick)
		}
	}
	var last argonBlock
	for lane := range a.Lanes {
		last.xor(&memory[(lane+1)*columns-1])
	}
	return stretch(a.Size, bytesOf(binary.LittleEndian, last[:]), tick)
}

// fill computes one segment.
func (a *Argon2) fill(memory []argonBlock, pass, slice, lane int, tick func()) {
	columns := len(memory) / a.Lanes
	length, own := columns/4, memory[lane*columns:][:columns]
	opening, independent := pass == 0 && slice == 0, a.Variant == Argon2i || (a.Variant == Argon2id && pass == 0 && slice < 2)
	counter := argonBlock{uint64(pass), uint64(lane), uint64(slice), uint64(len(memory)), uint64(a.Passes), uint64(a.Variant)}
	var addresses argonBlock
	for i := range length {
		if tick(); independent && i%128 == 0 {
			counter[6]++
			addresses = counter.mixed().mixed()
		}
		if opening && i < 2 {
			continue
		}
		column := slice*length + i
		previous := own[(column+columns-1)%columns]
		random := previous[0]
		if independent {
			random = addresses[i%128]
		}
		from, start, area := int(random>>32)%a.Lanes, 0, slice*length
		if opening {
			from = lane
		} else if pass > 0 {
			start, area = (slice+1)*length, 3*length
		}
		if from == lane {
			area += i - 1
		} else if i == 0 {
			area--
		}
		back := int((random & 0xffffffff) * (random & 0xffffffff) >> 32 * uint64(area) >> 32)
		previous.xor(&memory[from*columns+(start+area-1-back)%columns])
		own[column].xor(new(previous.mixed()))
	}
}

func (b *argonBlock) xor(o *argonBlock) {
	for i := range b {
		b[i] ^= o[i]
	}
}

// mixed is the function G of two blocks whose exclusive or is b.
func (b argonBlock) mixed() argonBlock {
	out := b
	for _, by := range [...]struct{ group, pair int }{{16, 2}, {2, 16}} { // rows, then columns
		for group := range 8 {
			at := func(i int) *uint64 { return &out[group*by.group+i/2*by.pair+i%2] }
			for i := range 8 {
				skew := i / 4
				quarter(at(i%4), at(4+(i+skew)%4), at(8+(i+2*skew)%4), at(12+(i+3*skew)%4))
			}
		}
	}
	out.xor(&b)
	return out
}

func quarter(a, b, c, d *uint64) {
	step := func(x, y, z *uint64, turn int) {
		*x += *y + 2*uint64(uint32(*x))*uint64(uint32(*y))
		*z = bits.RotateLeft64(*z^*x, -turn)
	}
	step(a, b, d, 32)
	step(c, d, b, 24)
	step(a, b, d, 16)
	step(c, d, b, 63)
}

// stretch is BLAKE2b with an output of any size.
func stretch(size int, input []byte, tick func()) []byte {
	out, input := make([]byte, 0, size), append(appendWords(nil, size), input...)
	for size-len(out) > blake2b.Size {
		tick()
		sum := blake2b.Sum512(input)
		out, input = append(out, sum[:blake2b.Size/2]...), sum[:]
	}
	h, _ := blake2b.New(size-len(out), nil) // from 1 to 64 bytes
	h.Write(input)
	return h.Sum(out)
}
