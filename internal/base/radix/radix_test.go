package radix

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPlacesComeInTheOrderOfTheirWords(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		mask := r.Uint64() & r.Uint64() >> r.IntN(64)
		words := make([]uint64, r.IntN(600))
		places := make([]Place, len(words))
		for i := range words {
			words[i] = r.Uint64() & mask
			places[i] = Place{Word: words[i], Index: i}
		}
		Sort(places, make([]Place, len(places)))
		seen := make([]bool, len(words))
		for i, want := range slices.Sorted(slices.Values(words)) {
			require.Equal(t, want, words[places[i].Index])
			seen[places[i].Index] = true
		}
		require.NotContains(t, seen, false)
	}
}
