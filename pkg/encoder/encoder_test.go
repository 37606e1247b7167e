package encoder_test

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// series returns sorted points of one of the shapes that the codec treats differently.
func series(r *rand.Rand, n int) *gts.Points {
	step := gtstest.Pick(r, func() int64 { return 10e6 }, func() int64 { return 1000 * (995 + r.Int64N(10)) }, func() int64 { return int64(r.Uint64()) })
	walk := int64(0)
	value := gtstest.Pick(r,
		func() gts.Value { return gts.Long(7) },
		func() gts.Value { walk += r.Int64N(9) - 4; return gts.Long(walk) },
		func() gts.Value { return gts.Long(int64(r.Uint64()) >> r.IntN(64)) },
		func() gts.Value { return gts.Long(gtstest.Pick[int64](r, 0, math.MinInt64)) },
		func() gts.Value { walk += r.Int64N(99) - 49; return gts.Double(float64(walk) * 0.001) },
		func() gts.Value { return gts.Value{Kind: gts.KindDouble, Bits: r.Uint64()} },
		func() gts.Value {
			return gts.Value{Kind: gts.KindDouble, Bits: gtstest.Pick(r, 0x7ff0<<48|r.Uint64(), 1<<63, math.Float64bits(1.5))}
		},
		func() gts.Value { return gtstest.Value(r) })
	var ps gts.Points
	placed := r.IntN(3) == 0
	for t := int64(r.Uint64()); ps.Len() < n; t += step() {
		p := gts.Point{Time: t}
		if placed {
			p = gtstest.Point(r, t)
		}
		p.Value = value()
		ps.Append(&p)
	}
	ps.Sort()
	return &ps
}

func TestCellsAreExact(t *testing.T) {
	var writer, reader encoder.Codec
	var got gts.Points
	for seed := range 1500 {
		r := gtstest.Rand(seed)
		want := series(r, 1+r.IntN(gtstest.Pick(r, 3, 3, 40, 40, 40, 600, 600, 600, encoder.MaxCellPoints)))
		for _, cell := range [][]byte{writer.AppendCell([]byte("x"), want), writer.AppendFormat1Cell([]byte("x"), want)} {
			require.NoError(t, reader.DecodeCell(cell[1:], &got), "seed %d", seed)
			require.True(t, samePoints(want, &got), "seed %d", seed)
		}
	}
}

func TestRegularSeriesAreSmall(t *testing.T) {
	r := gtstest.Rand(1)
	var constant, decimals gts.Points
	for i, walk := int64(0), 5000; i < 4000; i, walk = i+1, walk+r.IntN(15)-7 {
		constant.Append(&gts.Point{Time: i * 10e6, Value: gts.Double(0.1)})
		decimals.Append(&gts.Point{Time: i * 10e6, Value: gts.Double(float64(walk) * 0.01)})
	}
	require.Less(t, len(new(encoder.Codec).AppendCell(nil, &constant)), 30)
	require.Less(t, len(new(encoder.Codec).AppendCell(nil, &decimals)), 4000*6/8, "four bits for the step, and one or so for the rounding")
}

func TestDamageIsNoticed(t *testing.T) {
	var codec encoder.Codec
	ps := series(gtstest.Rand(2), 50)
	for _, cell := range [][]byte{codec.AppendCell(nil, ps), codec.AppendFormat1Cell(nil, ps)} {
		for i := range cell {
			require.ErrorIs(t, codec.DecodeCell(cell[:i], new(gts.Points)), fault.Corrupt)
			cell[i] ^= 4
			require.ErrorIs(t, codec.DecodeCell(cell, new(gts.Points)), fault.Corrupt)
			cell[i] ^= 4
		}
	}
	require.ErrorContains(t, codec.DecodeCell(checksummed([]byte{3, 1}), new(gts.Points)), "format 3")
}

func checksummed(b []byte) []byte {
	return binary.BigEndian.AppendUint32(slices.Clone(b), encoder.Checksum(b))
}

func FuzzDecodeCell(f *testing.F) {
	for seed := range 20 {
		var codec encoder.Codec
		short, long := series(gtstest.Rand(seed), 3*seed+1), measured(gtstest.Rand(seed), 60*seed+1)
		for _, cell := range [][]byte{codec.AppendFormat1Cell(nil, short), codec.AppendCell(nil, short), codec.AppendCell(nil, long)} {
			f.Add(cell[:len(cell)-4])
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		var codec encoder.Codec
		var ps, again gts.Points
		if err := codec.DecodeCell(checksummed(body), &ps); err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		require.NotEmpty(t, gtstest.Rows(&ps))
		require.True(t, slices.IsSorted(ps.Times))
		cell, err := codec.Open(checksummed(body), boundsOf(&ps))
		require.NoError(t, err)
		for block := range cell.Blocks() {
			_, _, err := cell.Summary(block)
			require.NoError(t, err)
		}

		// Whatever points the bytes gave, they must be written exactly.
		if n, _ := encoder.Fit(&ps); n == ps.Len() {
			require.NoError(t, codec.DecodeCell(codec.AppendCell(nil, &ps), &again))
			require.True(t, samePoints(&ps, &again))
		}
	})
}

func TestTimesThatDoNotRiseAreRefused(t *testing.T) {
	for _, times := range [][]int64{{5, 5, 5}, {3, 2, 1}, {math.MaxInt64 - 1, math.MaxInt64, math.MinInt64}, {0, math.MaxInt64, -2, math.MaxInt64 - 2}} {
		var c encoder.Codec
		ps := &gts.Points{Times: times, Shapes: make([]gts.Shape, len(times)), Values: make([]uint64, len(times))}
		require.ErrorContains(t, c.DecodeCell(c.AppendCell(nil, ps), new(gts.Points)), "out of order", times)
		require.ErrorContains(t, c.DecodeCell(c.AppendFormat1Cell(nil, ps), new(gts.Points)), "out of order", times)
	}
}
