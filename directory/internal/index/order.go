package index

import (
	"math/bits"
	"slices"

	"github.com/weftdb/weft/pkg/keys"
)

// fewestScattered is the number of matches from which scattering them beats comparing them.
const fewestScattered = 16

// rowSorter puts matches in row order. It keeps its memory between calls.
type rowSorter struct {
	out    []Match
	starts []int32
}

// sorted returns some matches in row order. It may reorder them, and the result is valid until the next call.
//
// Ids are keyed hashes, and so spread evenly. If they have one salt and one class, the top bits of each labels id say about where it goes.
func (s *rowSorter) sorted(layout keys.Layout, matches []Match) []Match {
	compare := func(a, b Match) int { return layout.Compare(a.ID, b.ID) }
	differs := func(m Match) bool {
		first := matches[0].ID
		return m.ID.Class != first.Class || layout.Salt(m.ID) != layout.Salt(first)
	}
	if len(matches) < fewestScattered || slices.ContainsFunc(matches, differs) {
		slices.SortFunc(matches, compare)
		return matches
	}

	placeBits := bits.Len(uint(len(matches)))
	placeOf := func(m Match) uint64 { return m.ID.Labels >> (64 - placeBits) }
	s.starts = append(s.starts[:0], make([]int32, 1<<placeBits+1)...)
	for _, m := range matches {
		s.starts[placeOf(m)+1]++
	}
	for place := 1; place < len(s.starts); place++ {
		s.starts[place] += s.starts[place-1]
	}
	s.out = append(s.out[:0], matches...)
	for _, m := range matches {
		next := &s.starts[placeOf(m)]
		s.out[*next] = m
		*next++
	}

	for i := 1; i < len(s.out); i++ {
		for at := i; at > 0 && s.out[at-1].ID.Labels > s.out[at].ID.Labels; at-- {
			s.out[at-1], s.out[at] = s.out[at], s.out[at-1]
		}
	}
	return s.out
}
