package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestLongsAddUpToTheBitsOfTheirDoubles(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	check := func(longs []int64) {
		want := Sum(0, AppendAsDoubles(nil, longs))
		require.Equal(t, math.Float64bits(want), math.Float64bits(SumAsDoubles(longs)))
	}
	for range 2000 {
		longs := make([]int64, r.IntN(40))
		shift := r.IntN(64)
		for i := range longs {
			longs[i] = int64(r.Uint64()) >> shift
		}
		check(longs)
	}
	for _, v := range []int64{1<<37 - 1, -1 << 37, 1<<38 - 1, math.MaxInt64, math.MinInt64} {
		check(slices.Repeat([]int64{v}, 1<<16))
		check(slices.Repeat([]int64{v}, 1<<17))
	}
}

func TestExtremesSkipNaNAndTellTheZerosApart(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	choices := []float64{math.NaN(), math.Inf(-1), -1, math.Copysign(0, -1), 0, 2.5, math.Inf(1)}
	for range 2000 {
		values := make([]float64, r.IntN(5))
		for i := range values {
			values[i] = choices[r.IntN(len(choices))]
		}
		numbers := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
		require.Equal(t, len(numbers) < len(values), HasNaN(values), values)
		if len(numbers) == 0 {
			require.True(t, math.IsNaN(Min(values)) && math.IsNaN(Max(values)), values)
			continue
		}
		require.Equal(t, math.Float64bits(slices.Min(numbers)), math.Float64bits(Min(values)), values)
		require.Equal(t, math.Float64bits(slices.Max(numbers)), math.Float64bits(Max(values)), values)
	}
}

func TestACutIsTheSameWhateverTheGuess(t *testing.T) {
	times := []int64{1, 3, 3, 3, 4, 7, 8, 8, 10, 11, 12, 15}
	for n := range len(times) + 1 {
		for start := range int64(17) {
			want, _ := slices.BinarySearch(times[:n], start)
			for usual := range 15 {
				require.Equal(t, want, Cut(times[:n], start, usual))
			}
		}
	}
}

func TestViewsShareTheirColumn(t *testing.T) {
	bits := []uint64{math.MaxUint64, math.Float64bits(1.5)}
	require.Equal(t, int64(-1), Longs(bits)[0])
	require.Equal(t, []float64{1.5}, Doubles(bits[1:]))
	require.Empty(t, Doubles(nil))
	require.Equal(t, []float64{7, -1}, AppendAsDoubles([]float64{7}, Longs(bits[:1])))
}
