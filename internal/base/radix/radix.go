// Package radix sorts by a number, one byte at a time. For many items that is several times faster than comparing them.
package radix

import (
	"cmp"
	"math/bits"
	"slices"
)

// fewest is the number of places from which sorting them byte by byte beats comparing them.
const fewest = 48

// Place is the index of an item, and the word by which it is sorted.
type Place struct {
	Word  uint64
	Index int
}

// Sort orders places by their words. Those of one word come in any order. room is working memory, as long as places.
func Sort(places, room []Place) {
	if len(places) < fewest {
		slices.SortFunc(places, func(a, b Place) int { return cmp.Compare(a.Word, b.Word) })
		return
	}
	var differing uint64
	for _, p := range places {
		differing |= p.Word ^ places[0].Word
	}
	if differing == 0 {
		return
	}
	shift := (bits.Len64(differing) - 1) &^ 7
	var next [256]int
	for _, p := range places {
		next[byte(p.Word>>shift)]++
	}
	start := 0
	for b, count := range next {
		next[b] = start
		start += count
	}
	for _, p := range places {
		at := &next[byte(p.Word>>shift)]
		room[*at] = p
		*at++
	}
	copy(places, room)

	start = 0
	for _, end := range next {
		if end-start > 1 {
			Sort(places[start:end], room[start:end])
		}
		start = end
	}
}
