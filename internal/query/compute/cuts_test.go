package compute

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

// downsampled feeds a bucketer blocks of one length, the newest first.
func downsampled(times []int64, values []float64, blockLength int, grid Grid, reducer Reducer) (out gts.Points) {
	b := bucketer{grid: grid, reducer: &reducer, out: &out}
	for end := len(times); end > 0; end -= blockLength {
		from := max(0, end-blockLength)
		b.add(times[from:end], values[from:end])
	}
	b.finish()
	return out
}

func noise(n int) (times []int64, values []float64) {
	r := gtstest.Rand(4)
	for t := range int64(n) {
		times = append(times, t)
		values = append(values, 1+r.NormFloat64()/100)
	}
	return times, values
}

func TestADownsampleIsTheSameBitsWhereverItsBlocksAreCut(t *testing.T) {
	times, values := noise(10_000)
	for name, reducer := range reducers() {
		for _, bucketLength := range []int64{1, 60, 1024, 1025, 3000, 20_000} {
			grid := Steps{Length: bucketLength}
			whole := downsampled(times, values, len(times), grid, reducer)
			requireClose(t, reduce(reducer, values[:min(bucketLength, 10_000)]...), Float(&whole, 0), name)
			for _, blockLength := range []int{1, 7, 1024, 2500} {
				cut := downsampled(times, values, blockLength, grid, reducer)
				require.True(t, slices.Equal(whole.Values, cut.Values), "%s, buckets of %d, blocks of %d", name, bucketLength, blockLength)
			}
		}
	}
}

func BenchmarkDownsample(b *testing.B) {
	times, values := noise(1 << 16)
	for _, bucketLength := range []int64{6, 60, 360, 8640} {
		b.Run(fmt.Sprint(bucketLength), func(b *testing.B) {
			for b.Loop() {
				downsampled(times, values, 4096, Steps{Length: bucketLength}, Mean())
			}
		})
	}
}
