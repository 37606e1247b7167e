package gts

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// Writing numbers is most of the work of a fetch. These are the usual cases, eight digits at a time in one word.

const zeroDigits = 0x3030303030303030

// eightDigits returns the digits of v, which is below 10⁸, the first in the lowest byte, as values from 0 to 9.
func eightDigits(v uint64) uint64 {
	halves := v/10000 | v%10000<<32
	hundreds := halves * 10486 >> 20 & 0x0000007f0000007f
	quarters := hundreds | (halves-100*hundreds)<<16
	tens := quarters * 103 >> 10 & 0x000f000f000f000f
	return tens | (quarters-10*tens)<<8
}

// appendWord appends the first n bytes of a word.
func appendWord(dst []byte, word uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+n]
}

// appendSmall appends v, which is below 10⁸.
func appendSmall(dst []byte, v uint64) []byte {
	digits := eightDigits(v)
	leading := bits.TrailingZeros64(digits|1<<56) / 8
	return appendWord(dst, (digits|zeroDigits)>>(8*leading), 8-leading)
}

// AppendLong appends v in decimal.
func AppendLong(dst []byte, v int64) []byte {
	switch u := uint64(v); {
	case u < 1e8:
		return appendSmall(dst, u)
	case u < 1e16:
		return appendWord(appendSmall(dst, u/1e8), eightDigits(u%1e8)|zeroDigits, 8)
	}
	return strconv.AppendInt(dst, v, 10)
}

// appendShortDecimal appends v, whose size is from 10⁻³ up to 10⁷, if eight decimals give it back. Those are
// at most 15 digits, which tell doubles apart, so no shorter text does.
func appendShortDecimal(dst []byte, v float64) ([]byte, bool) {
	size := math.Abs(v)
	scaled := uint64(int64(size*1e8 + 0.5))
	if float64(int64(scaled))/1e8 != size {
		return dst, false
	}
	if v < 0 {
		dst = append(dst, '-')
	}
	dst = appendSmall(dst, scaled/1e8)
	dst = append(dst, '.')
	fraction := eightDigits(scaled % 1e8)
	trailingZeros := bits.LeadingZeros64(fraction|1) / 8
	return appendWord(dst, fraction|zeroDigits, 8-trailingZeros), true
}

// Affixes is the text around a point that is a number without a place. Most formats write those as
// Before, the time, Between, the value and After.
type Affixes struct{ Before, Between, After []byte }

// AppendNumbers appends points of ps from the last backwards, while they are such numbers and dst is shorter than limit.
// It returns how many are left.
func (a *Affixes) AppendNumbers(dst []byte, ps *Points, limit int) ([]byte, int) {
	// What follows one point and what comes before the next are appended in one go, and the last is taken back.
	joint := slices.Concat(a.After, a.Before)
	jointWord, betweenWord := wordOf(joint), wordOf(a.Between)
	dst = append(dst, a.Before...)
	i := ps.Len() - 1
	// The times of our era have 16 digits, of which the first 8 change only every 100 seconds.
	var base, leading uint64
	for ; i >= 0 && ps.Shapes[i] <= Shape(KindDouble) && len(dst) < limit; i-- {
		if t := uint64(ps.Times[i]); t < 1e15 || t >= 1e16 {
			dst = AppendLong(dst, ps.Times[i])
		} else {
			if t-base >= 1e8 {
				base = t / 1e8 * 1e8
				leading = eightDigits(t/1e8) | zeroDigits
			}
			dst = appendWord(appendWord(dst, leading, 8), eightDigits(t-base)|zeroDigits, 8)
		}
		if len(a.Between) <= 8 {
			dst = appendWord(dst, betweenWord, len(a.Between))
		} else {
			dst = append(dst, a.Between...)
		}
		if ps.Shapes[i] == Shape(KindLong) {
			dst = AppendLong(dst, int64(ps.Values[i]))
		} else {
			dst = AppendDouble(dst, math.Float64frombits(ps.Values[i]))
		}
		if len(joint) <= 8 {
			dst = appendWord(dst, jointWord, len(joint))
		} else {
			dst = append(dst, joint...)
		}
	}
	return dst[:len(dst)-len(a.Before)], i + 1
}

// wordOf returns the first 8 bytes of text, for appendWord.
func wordOf(text []byte) uint64 {
	var word [8]byte
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}
