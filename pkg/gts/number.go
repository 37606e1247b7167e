package gts

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// The parsers' fast paths. Each reads the usual spelling from the start of text and returns how
// many bytes it took; whatever else a number may be is left to strconv.

// LeadingDigits reads up to 18 digits, which cannot overflow.
func LeadingDigits(text []byte) (v int64, n int) {
	digits, n := readDigits(0, text[:min(len(text), 18)])
	return int64(digits), n
}

// ParseLong is strconv.ParseInt for 64 bits in base 10, and quicker for the usual spelling.
func ParseLong(text []byte) (int64, error) {
	const mostDigits = 19 // that cannot overflow 64 bits
	if v, n := readDigits(0, text); n == len(text) && n > 0 && n <= mostDigits && v <= math.MaxInt64 {
		return int64(v), nil
	}
	return strconv.ParseInt(string(text), 10, 64)
}

// readDigits returns v followed by the digits at the start of text, and how many those are. The result may have overflowed.
func readDigits(v uint64, text []byte) (result uint64, n int) {
	for ; len(text)-n >= 8; n += 8 {
		word := binary.LittleEndian.Uint64(text[n:]) ^ zeroDigits
		// A byte that is over 9 has its top bit set, or gets it from the sum. A carry spoils only the bytes after such a one.
		others := (word | (word + 0x7676767676767676)) & 0x8080808080808080
		if others != 0 {
			count := bits.TrailingZeros64(others) / 8
			return v*powersOfTen[count] + valueOfDigits(word<<(64-8*count)), n + count
		}
		v = v*1e8 + valueOfDigits(word)
	}
	for ; n < len(text) && text[n]-'0' <= 9; n++ {
		v = v*10 + uint64(text[n]-'0')
	}
	return v, n
}

// valueOfDigits is the inverse of eightDigits.
func valueOfDigits(word uint64) uint64 {
	quarters := (word*10 + word>>8) & 0x00ff00ff00ff00ff
	halves := (quarters*100 + quarters>>16) & 0x0000ffff0000ffff
	return (halves*10000 + halves>>32) & 0xffffffff
}

// powersOfTen is those that fit in 64 bits.
var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// LeadingNumber reads -12 as a long or -12.5 as a double. It takes nothing of a long with more than 18 digits, or of a
// decimal with more than 19 beside a zero before its point.
func LeadingNumber(text []byte) (v Value, n int) {
	negative := len(text) > 0 && text[0] == '-'
	if negative {
		n = 1
	}
	whole, digits := readDigits(0, text[n:])
	if digits == 0 || digits > 18 {
		return v, 0
	}
	n += digits
	if n == len(text) || text[n] != '.' {
		if negative {
			whole = -whole
		}
		return Long(int64(whole)), n
	}
	n++ // the point
	if whole == 0 {
		digits = 0
	}
	scaled, decimals := readDigits(whole, text[n:])
	if digits+decimals >= len(powersOfTen) {
		return v, 0
	}
	size := quotient(scaled, powersOfTen[decimals])
	if negative {
		size = -size
	}
	return Double(size), n + decimals
}

// quotient returns the double that is nearest to a/b.
func quotient(a, b uint64) float64 {
	if a|b < 1<<53 { // both are exact as doubles, so their division rounds correctly
		return float64(int64(a)) / float64(int64(b))
	}
	// With both top bits set, the quotient of a·2⁶² has 62 or 63 bits. Its lowest then stands for any remainder,
	// which is all that the rounding to 53 needs to know of it.
	shiftA, shiftB := bits.LeadingZeros64(a), bits.LeadingZeros64(b)
	a <<= shiftA
	q, remainder := bits.Div64(a>>2, a<<62, b<<shiftB)
	if remainder != 0 {
		q |= 1
	}
	const exponentBias = 1023
	scale := math.Float64frombits(uint64(exponentBias+shiftB-shiftA-62) << 52)
	return float64(int64(q)) * scale
}
