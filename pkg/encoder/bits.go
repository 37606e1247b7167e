package encoder

import (
	"encoding/binary"
	"math/bits"
)

// bitWriter packs fields of up to 64 bits, lowest bit first.
type bitWriter struct {
	bytes   []byte
	pending uint64
	used    uint
}

// write adds v, which has no more than n bits.
func (w *bitWriter) write(v uint64, n uint) {
	w.pending |= v << (w.used & 63)
	w.used += n
	if w.used >= 64 {
		w.bytes = binary.LittleEndian.AppendUint64(w.bytes, w.pending)
		w.used -= 64
		w.pending = v >> (n - w.used)
	}
}

// writeGamma adds a number above 0 in Elias's gamma code: a 0 for each bit after its leading 1, a 1, and those bits.
func (w *bitWriter) writeGamma(v uint64) {
	n := uint(bits.Len64(v)) - 1
	w.write(1<<n, n+1)
	w.write(v&^(1<<n), n)
}

// finish fills the last byte with zeros, and returns them all.
func (w *bitWriter) finish() []byte {
	return binary.LittleEndian.AppendUint64(w.bytes, w.pending)[:len(w.bytes)+int(w.used+7)/8]
}

const (
	// bitPadding is how many bytes must follow a bitReader's fields, for it to load whole words.
	bitPadding = 9
	// wordBits is how many bits one load gives at the least, wherever in a byte they start.
	wordBits = 57
)

// bitReader reads what a bitWriter wrote. Past the end it gives any bits, so a decoder asks overrun once, when it is done.
type bitReader struct {
	// bytes ends with bitPadding that are no part of the fields.
	bytes []byte
	at    uint
}

// padded returns a copy of fields, in buf's memory, that a bitReader can read.
func padded(buf, fields []byte) []byte {
	return append(append(buf[:0], fields...), make([]byte, bitPadding)...)
}

func (r *bitReader) read(n uint) uint64 {
	start, shift := r.at/8, r.at%8
	r.at += n
	if r.overrun() {
		return 0
	}
	word := r.bytes[start:]
	return (binary.LittleEndian.Uint64(word)>>shift | uint64(word[8])<<(64-shift)) & (1<<n - 1)
}

// readGamma reads a number of up to 16 bits. It returns 0 for a longer one.
func (r *bitReader) readGamma() uint64 {
	const mostZeros = 15
	if r.overrun() {
		return 0
	}
	word := binary.LittleEndian.Uint64(r.bytes[r.at/8:]) >> (r.at % 8)
	n := uint(bits.TrailingZeros64(word))
	r.at += 2*n + 1
	if n > mostZeros || r.overrun() {
		return 0
	}
	return 1<<n | word>>(n+1)&(1<<n-1)
}

// unpack fills out with fields of one width.
func (r *bitReader) unpack(out []int64, width uint) {
	if width > wordBits {
		for i := range out {
			out[i] = int64(r.read(width))
		}
		return
	}
	data, at, mask := r.bytes, r.at, uint64(1)<<width-1
	r.at += width * uint(len(out))
	if r.overrun() {
		return
	}
	if 4*width <= wordBits {
		for ; len(out) >= 4; out = out[4:] {
			word := binary.LittleEndian.Uint64(data[at/8:at/8+8]) >> (at % 8)
			out[0] = int64(word & mask)
			word >>= width & 63
			out[1] = int64(word & mask)
			word >>= width & 63
			out[2] = int64(word & mask)
			word >>= width & 63
			out[3] = int64(word & mask)
			at += 4 * width
		}
	}
	for i := range out {
		out[i] = int64(binary.LittleEndian.Uint64(data[at/8:at/8+8]) >> (at % 8) & mask)
		at += width
	}
}

// overrun reports whether more has been read than there is.
func (r *bitReader) overrun() bool { return r.at > 8*uint(len(r.bytes)-bitPadding) }

// bytesRead counts a byte that has been begun.
func (r *bitReader) bytesRead() int { return int((r.at + 7) / 8) }
