// Package kernel is the arithmetic over runs of values that the query languages share: sums, extremes, and the cutting of
// sorted times into buckets. Each function is one tight loop, keeps no state, and allocates only where it appends or copies.
//
// Doubles are added one after another, from the first, so the same values always give the same bits. What a language makes of
// NaN, of an empty run or of a mix of types is left to it.
//
//	from := kernel.Cut(times, bucketStart, usualLength)
//	sum := kernel.Sum(0, kernel.Doubles(bits[from:]))
package kernel

import (
	"slices"
	"unsafe"
)

// Longs returns a view of a column of bits, for where all are longs.
func Longs(bits []uint64) []int64 {
	return unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(bits))), len(bits))
}

// Doubles returns a view of a column of bits, for where all are doubles.
func Doubles(bits []uint64) []float64 {
	return unsafe.Slice((*float64)(unsafe.Pointer(unsafe.SliceData(bits))), len(bits))
}

// Pick returns a copy of the entries of a column at some indexes, in that order. An empty column is one that is not in use, and gives nil.
func Pick[T any](column []T, indexes []int) []T {
	if len(column) == 0 {
		return nil
	}
	picked := make([]T, len(indexes))
	for i, from := range indexes {
		picked[i] = column[from]
	}
	return picked
}

// AppendAsDoubles appends the nearest double to each long.
func AppendAsDoubles(dst []float64, longs []int64) []float64 {
	before := len(dst)
	dst = slices.Grow(dst, len(longs))[:before+len(longs)]
	added := dst[before:][:len(longs)]
	for i, v := range longs {
		added[i] = float64(v)
	}
	return dst
}

// Cut returns the index of the first of some sorted times that is at start or later, or their number if none is.
// It is fastest when usual of them are: a bucket mostly holds about as many points as the one after it.
func Cut(times []int64, start int64, usual int) int {
	const steps = 4 // that are tried from the guess before a search
	at := max(0, len(times)-usual)
	for range steps {
		switch {
		case at < len(times) && times[at] < start:
			at++
		case at > 0 && times[at-1] >= start:
			at--
		default:
			return at
		}
	}
	at, _ = slices.BinarySearch(times, start)
	return at
}
