package gts

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestUnionAndWithoutHoldTheRightTimes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	times := []int64{math.MinInt64, math.MinInt64 + 1, -2, -1, 0, 1, 2, 3, math.MaxInt64 - 1, math.MaxInt64}
	pick := func() Span { return Span{First: times[random.IntN(len(times))], Last: times[random.IntN(len(times))]} }
	holding := func(spans []Span, time int64) int {
		return len(slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return !s.Contains(time) }))
	}
	once := map[bool]int{true: 1}
	for range 2000 {
		whole, cuts := pick(), []Span{pick(), pick(), pick()}
		for _, time := range times {
			isCut := AnyContains(cuts, time)
			require.Equal(t, once[isCut], holding(Union(cuts), time), "%v at %d", cuts, time)
			require.Equal(t, once[whole.Contains(time) && !isCut], holding(whole.Without(cuts), time), "%v less %v at %d", whole, cuts, time)
		}
	}
}
