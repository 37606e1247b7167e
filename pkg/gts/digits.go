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

// fourDigits has the digits of each number below 10⁴, the first in the lowest byte, as values from 0 to 9. It never changes.
var fourDigits = func() (table [1e4]uint32) {
	for i := range uint32(len(table)) {
		table[i] = i/1000 | i/100%10<<8 | i/10%10<<16 | i%10<<24
	}
	return table
}()

// eightDigits is fourDigits for v, which is below 10⁸.
func eightDigits(v uint64) uint64 {
	high := uint32(v) / 1e4
	return uint64(fourDigits[high]) | uint64(fourDigits[uint32(v)-1e4*high])<<32
}

// appendWord appends the first n bytes of a word.
func appendWord(dst []byte, word uint64, n int) []byte {
	return binary.LittleEndian.AppendUint64(dst, word)[:len(dst)+n]
}

// withoutLeadingZeros returns the text of eightDigits as a word, and its length.
func withoutLeadingZeros(digits uint64) (word uint64, length int) {
	leading := uint(bits.TrailingZeros64(digits|1<<56)) & 56
	return (digits | zeroDigits) >> leading, 8 - int(leading/8)
}

// appendSmall appends v, which is below 10⁸.
func appendSmall(dst []byte, v uint64) []byte {
	word, length := withoutLeadingZeros(eightDigits(v))
	return appendWord(dst, word, length)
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
	short := len(a.Between) <= 8 && len(joint) <= 8
	words := affixWords{between: wordOf(a.Between), joint: wordOf(joint), betweenBytes: len(a.Between), jointBytes: len(joint)}
	dst = append(dst, a.Before...)
	left := ps.Len()
	for {
		if short {
			dst, left = words.appendUsual(dst, ps, left, limit)
		}
		if left == 0 || ps.Shapes[left-1] > Shape(KindDouble) || len(dst) >= limit {
			return dst[:len(dst)-len(a.Before)], left
		}
		left--
		dst = AppendLong(dst, ps.Times[left])
		dst = append(dst, a.Between...)
		dst = appendNumber(dst, ps.Shapes[left], ps.Values[left])
		dst = append(dst, joint...)
	}
}

func appendNumber(dst []byte, shape Shape, value uint64) []byte {
	if shape == Shape(KindLong) {
		return AppendLong(dst, int64(value))
	}
	return AppendDouble(dst, math.Float64frombits(value))
}

// affixWords is affixes that each fit in a word.
type affixWords struct {
	between, joint           uint64
	betweenBytes, jointBytes int
}

// usualBytes is room for the words of a time, a small long and their affixes.
const usualBytes = 40

// appendUsual is AppendNumbers for the first n points. It stops at one whose time is not of our era, or for which dst lacks room.
// Such times have 16 digits, of which the first 8 change only every 100 seconds.
func (a *affixWords) appendUsual(dst []byte, ps *Points, n, limit int) ([]byte, int) {
	times, shapes, values := ps.Times[:n], ps.Shapes[:n], ps.Values[:n]
	valueAt := 16 + a.betweenBytes
	var base, leading uint64
	for ; n > 0 && len(dst) < limit && cap(dst)-len(dst) >= usualBytes; n-- {
		t, shape, value := uint64(times[n-1]), shapes[n-1], values[n-1]
		if t-1e15 >= 9e15 || shape > Shape(KindDouble) {
			break
		}
		if t-base >= 1e8 {
			base = t / 1e8 * 1e8
			leading = eightDigits(t/1e8) | zeroDigits
		}
		room := dst[len(dst):][:usualBytes]
		binary.LittleEndian.PutUint64(room, leading)
		binary.LittleEndian.PutUint64(room[8:], eightDigits(t-base)|zeroDigits)
		binary.LittleEndian.PutUint64(room[16:], a.between)
		if shape != Shape(KindLong) || value >= 1e8 {
			dst = appendNumber(dst[:len(dst)+valueAt], shape, value)
			dst = appendWord(dst, a.joint, a.jointBytes)
			continue
		}
		digits, length := withoutLeadingZeros(eightDigits(value))
		binary.LittleEndian.PutUint64(room[valueAt:], digits)
		binary.LittleEndian.PutUint64(room[valueAt+length:], a.joint)
		dst = dst[:len(dst)+valueAt+length+a.jointBytes]
	}
	return dst, n
}

// wordOf returns the first 8 bytes of text, for appendWord.
func wordOf(text []byte) uint64 {
	var word [8]byte
	copy(word[:], text)
	return binary.LittleEndian.Uint64(word[:])
}
