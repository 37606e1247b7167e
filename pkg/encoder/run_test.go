package encoder_test

import (
	"encoding/hex"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// gauges returns makers of the values that series usually have.
func gauges(r *rand.Rand) map[string]func() gts.Value {
	level := 500 + r.Int64N(500)
	walk := func() int64 {
		level += r.Int64N(21) - 10
		return level
	}
	return map[string]func() gts.Value{
		"long":          func() gts.Value { return gts.Long(walk()) },
		"boolean":       func() gts.Value { return gts.Bool(r.IntN(2) == 0) },
		"whole double":  func() gts.Value { return gts.Double(float64(walk() + 1e12)) },
		"decimal":       func() gts.Value { return gts.Double(float64(walk()) / 10) },
		"large decimal": func() gts.Value { return gts.Double(float64(walk()+1e12) / 100) },
		"sixteenths":    func() gts.Value { return gts.Double(float64(walk()) / 16) },
		"single":        func() gts.Value { return gts.Double(float64(float32(50 + r.NormFloat64()))) },
	}
}

// messyPoints returns points that are mostly of one kind and in order. Some are of any shape, late, or overwrite others.
func messyPoints(r *rand.Rand, n int) []gts.Point {
	odd := []gts.Value{
		gts.Double(math.Copysign(0, -1)), gts.Double(math.NaN()), gts.Double(math.Inf(1)), gts.Double(1e15), gts.Double(1e-9), gts.Double(0.1 + 1e-17),
		gts.Double(-7), gts.Double(123456789.125), gts.Double(math.SmallestNonzeroFloat64), gts.Double(math.MaxFloat32), gts.Double(0x1p-31 + 1),
		gts.Double(math.Float64frombits(0x7ff0000000000002)), gts.Long(math.MinInt64), gts.Long(math.MaxInt64), gts.Long(0), gts.Bool(true),
	}
	all := gauges(r)
	value := all[gtstest.Pick(r, slices.Sorted(maps.Keys(all))...)]
	step, jitter := gtstest.Pick[int64](r, 1e7, -1e7), gtstest.Pick[int64](r, 0, 1, 1000)
	rarity := gtstest.Pick(r, 8, 300)
	points := make([]gts.Point, n)
	for i := range points {
		p := gts.Point{Time: int64(i)*step + jitter*r.Int64N(500), Value: value()}
		switch r.IntN(rarity) {
		case 0:
			p.Value = gtstest.Pick(r, odd...)
		case 1:
			p = gtstest.Point(r, gtstest.Pick(r, p.Time, math.MinInt64, math.MaxInt64))
		case 2:
			p.Time = points[r.IntN(i+1)].Time
		}
		points[i] = p
	}
	return points
}

// lastWrites returns the points that count in a span, sorted.
func lastWrites(points []gts.Point, span gts.Span) []gts.Point {
	last := map[int64]gts.Point{}
	for _, p := range points {
		if span.Contains(p.Time) {
			last[p.Time] = p
		}
	}
	var sorted []gts.Point
	for _, time := range slices.Sorted(maps.Keys(last)) {
		sorted = append(sorted, last[time])
	}
	return sorted
}

func runOf(points []gts.Point) encoder.Run {
	var w encoder.RunWriter
	for i := range points {
		w.Append(&points[i])
	}
	return w.Run()
}

func requirePoints(t *testing.T, want []gts.Point, got gts.Points) {
	t.Helper()
	require.Equal(t, len(want), got.Len())
	for i, p := range gtstest.Rows(&got) {
		if !p.Equal(&want[i]) {
			require.Equal(t, want[i], p)
		}
	}
}

func requireRun(t *testing.T, want []gts.Point, run encoder.Run) {
	t.Helper()
	var got gts.Points
	require.NoError(t, encoder.DecodeRun(run, &got))
	requirePoints(t, want, got)
}

func TestARunIsExactAndItsLastWriteWins(t *testing.T) {
	r := gtstest.Rand(1)
	for range 150 {
		points := messyPoints(r, 1+r.IntN(600))
		var w encoder.RunWriter
		var early encoder.Run
		for i := range points {
			if i == len(points)/2 {
				early = w.Run()
			}
			w.Append(&points[i])
		}
		want := lastWrites(points, gts.AllTime())
		requireRun(t, lastWrites(points[:len(points)/2], gts.AllTime()), early)
		requireRun(t, want, w.Run())
		require.Equal(t, w.Size(), w.Run().Size())

		var got gts.Points
		require.NoError(t, w.Decode(&got))
		requirePoints(t, want, got)

		sent, err := encoder.ParseRun(encoder.AppendRun(nil, w.Run()))
		require.NoError(t, err)
		require.Equal(t, w.Run(), sent)

		old, err := encoder.AppendRun1(nil, w.Run())
		require.NoError(t, err)
		sent, err = encoder.ParseRun1(old)
		require.NoError(t, err)
		requireRun(t, want, sent)
	}
}

func TestPointsThatComeALittleLateFindTheirPlaces(t *testing.T) {
	r := gtstest.Rand(5)
	for range 200 {
		// With the narrowest steps, some overwrite others. With the widest lateness, there is too much disorder to mend in place.
		step, lateness := gtstest.Pick[int64](r, 1, 1e4, 1e4), gtstest.Pick[int64](r, 2, 5, 100)
		points := make([]gts.Point, 1+r.IntN(200))
		for i := range int64(len(points)) {
			value := gtstest.Pick(r, gts.Long(i), gts.Double(float64(i)), gts.String(strconv.FormatInt(i, 10)))
			points[i] = gts.Point{Time: i*step - r.Int64N(lateness*step), Value: value}
		}
		requireRun(t, lastWrites(points, gts.AllTime()), runOf(points))
	}
}

func TestARunIsSmall(t *testing.T) {
	const points = 1000
	r := gtstest.Rand(2)
	for name, value := range gauges(r) {
		for jitter, most := range map[int64]float64{0: 1.1, 1000: 3.2} {
			var w encoder.RunWriter
			grown := 0
			for i := range int64(points) {
				p := gts.Point{Time: 17e14 + i*1e7 + jitter*r.Int64N(500), Value: value()}
				grown += w.AppendNumber(p.Shape(), p.Time, p.Bits)
			}
			if name == "single" {
				most += 2.2
			}
			require.Less(t, float64(w.Size())/points, most, "%s, jitter %d", name, jitter)
			require.Equal(t, w.Held(), grown)
			require.Less(t, w.Held(), w.Size()*3/2)
		}
	}
}

func TestARunIsReadInPart(t *testing.T) {
	r := gtstest.Rand(3)
	for range 100 {
		points := messyPoints(r, 1+r.IntN(1000))
		run := runOf(points)
		a, b := gtstest.Pick(r, points...).Time, gtstest.Pick(r, points...).Time
		span := gtstest.Pick(r, gts.AllTime(), gts.Span{First: min(a, b), Last: max(a, b)})
		want := lastWrites(points, span)

		var got gts.Points
		require.NoError(t, encoder.DecodeRun(run.Within(span), &got))
		requirePoints(t, want, got.Within(span))

		most := gtstest.Pick(r, 1, 1+r.IntN(1000))
		newest, err := run.Newest(span, int64(most))
		require.NoError(t, err)
		requireRun(t, want[max(0, len(want)-most):], newest)
	}
}

func TestTheLastPointOfARunCostsFewBlocks(t *testing.T) {
	const n = 20000
	for name, timeOf := range map[string]func(i int64) int64{
		"in order":  func(i int64) int64 { return i },
		"backwards": func(i int64) int64 { return n - 1 - i },
		"some late": func(i int64) int64 { return i - (1-min(i%50, 1))*n },
	} {
		points := make([]gts.Point, n)
		for i := range points {
			points[i] = gts.Point{Time: timeOf(int64(i)), Value: gts.Long(1)}
		}
		run := runOf(points)
		var got gts.Points
		require.NoError(t, encoder.DecodeRunWithin(run, run.NewestPart(gts.AllTime(), 1), &got))
		require.EqualValues(t, n-1, got.Span().Last, name)
		require.Less(t, got.Len(), 512, name)
	}
}

// pointsOfFormat1 returns the points that the first release wrote as runOfFormat1.
func pointsOfFormat1() []gts.Point {
	values := []gts.Value{
		gts.Long(5), gts.Long(7), gts.Long(-300), gts.Double(1.5), gts.Double(1.7), gts.Double(1.25), gts.Double(2), gts.Double(123456789.25),
		gts.Double(123456790.5), gts.Double(math.Pi), gts.Double(3), gts.Double(3.01), gts.Bool(true), gts.Bool(false),
	}
	var points []gts.Point
	for i, v := range values {
		points = append(points, gts.Point{Time: int64(1000*i + i/10), Value: v})
	}
	return points
}

const runOfFormat1 = "030a01d00f0eca09073ff800000000000008073ff4000000000000ac0294dcc1fbb701f40307400921fb54442d1805d20f400800000000000005d00f4008147ae147ae140b020b00"

func TestARunOfFormat1IsAsTheFirstReleaseHadIt(t *testing.T) {
	written, err := encoder.AppendRun1(nil, runOf(pointsOfFormat1()))
	require.NoError(t, err)
	require.Equal(t, runOfFormat1, hex.EncodeToString(written))
	run, err := encoder.ParseRun1(written)
	require.NoError(t, err)
	requireRun(t, pointsOfFormat1(), run)
}

func FuzzParseRun(f *testing.F) {
	f.Add(encoder.AppendRun(nil, runOf(messyPoints(gtstest.Rand(4), 20))))
	f.Fuzz(func(t *testing.T, data []byte) {
		var ps gts.Points
		run, err := encoder.ParseRun(data)
		if err == nil {
			err = encoder.DecodeRun(run, &ps)
		}
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		require.LessOrEqual(t, len(gtstest.Rows(&ps)), len(data))
	})
}

func FuzzParseRun1(f *testing.F) {
	seed, err := hex.DecodeString(runOfFormat1)
	require.NoError(f, err)
	f.Add(seed)
	f.Fuzz(func(t *testing.T, data []byte) {
		run, err := encoder.ParseRun1(data)
		if err != nil {
			require.ErrorIs(t, err, fault.Corrupt)
			return
		}
		var ps gts.Points
		require.NoError(t, encoder.DecodeRun(run, &ps))
		require.LessOrEqual(t, len(gtstest.Rows(&ps)), len(data))
	})
}

// BenchmarkDecodeRun decodes heads whose times are steady, jitter, or also come out of order as over several connections.
func BenchmarkDecodeRun(b *testing.B) {
	const n = 3600
	for _, name := range []string{"long", "decimal", "single"} {
		for _, times := range []string{"steady", "jittered", "swapped"} {
			b.Run(name+"/"+times, func(b *testing.B) {
				r := gtstest.Rand(1)
				value := gauges(r)[name]
				points := make([]gts.Point, n)
				for i := range points {
					points[i] = gts.Point{Time: 17e14 + int64(i)*1e7, Value: value()}
					if times != "steady" {
						points[i].Time += 1000 * r.Int64N(500)
					}
					if times == "swapped" && i > 0 && r.IntN(20) == 0 {
						points[i-1], points[i] = points[i], points[i-1]
					}
				}
				run := runOf(points)
				var out gts.Points
				for b.Loop() {
					require.NoError(b, encoder.DecodeRun(run, &out))
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/point")
			})
		}
	}
}
