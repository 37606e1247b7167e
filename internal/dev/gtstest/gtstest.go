// Package gtstest makes random points for tests.
package gtstest

import (
	"math"
	"math/rand/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// Rand returns a generator with that seed.
func Rand(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0x57656674)) }

// Pick returns one of its arguments.
func Pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// Bytes returns n random bytes.
func Bytes(r *rand.Rand, n int) []byte {
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(r.Uint32())
	}
	return b
}

// Value returns a value of any kind that the text format can carry, often an awkward one.
func Value(r *rand.Rand) gts.Value {
	switch r.IntN(9) {
	case 0:
		return gts.Long(Pick(r, 0, -1, math.MinInt64, math.MaxInt64, 1<<53+1, int64(r.Uint64())))
	case 1, 2:
		return gts.Long(r.Int64N(100))
	case 3:
		return gts.Double(Pick(r, 0, math.Copysign(0, -1), math.Inf(1), math.Inf(-1), math.Float64frombits(0x7ff8<<48),
			math.MaxFloat64, math.SmallestNonzeroFloat64, 51.846000000000004, 1e7, 1e-3, 1e23))
	case 4:
		return gts.Double(float64(r.IntN(100000)) / 100)
	case 5:
		return gts.Double(math.Ldexp(r.NormFloat64(), r.IntN(600)-300))
	case 6:
		return gts.Bool(r.IntN(2) == 0)
	case 7:
		return gts.String(Pick(r, "", "open", "closed", "a b+c%41'\"{}=,\n", "é\U0001F600\x00"))
	default:
		return gts.Binary(Bytes(r, r.IntN(20)))
	}
}

// Histogram returns a valid histogram of any schema and either type of count, often an awkward one.
func Histogram(r *rand.Rand) gts.Value {
	h := gts.Histogram{Float: r.IntN(3) == 0, Reset: gts.ResetHint(r.IntN(4)), Schema: r.Int32N(13) - 4}
	h.Sum = Pick(r, 0, math.Copysign(0, -1), r.NormFloat64(), math.Inf(-1), math.Float64frombits(0x7ff8<<48|5))
	count := func() uint64 {
		if h.Float {
			return Pick(r, 0, math.Float64bits(r.Float64()), math.Float64bits(3), 0x7ff8<<48|7)
		}
		n := Pick(r, 0, r.Uint64N(300), 1<<53+1)
		h.Count += n
		return n
	}
	buckets := func(firstOffset int32) (b gts.Buckets) {
		for i := range r.IntN(3) {
			span := gts.BucketSpan{Offset: r.Int32N(3), Length: r.Uint32N(4)}
			if i == 0 {
				span.Offset += firstOffset
			}
			b.Spans = append(b.Spans, span)
			for range span.Length {
				b.Counts = append(b.Counts, count())
			}
		}
		return b
	}
	if r.IntN(4) == 0 {
		h.Schema, h.Bounds = gts.CustomSchema, []float64{math.Inf(-1), -1, 0, 0.005, 0.1, 1, 2.5, 10, 1e9}
		h.Positive = buckets(0)
	} else {
		h.ZeroThreshold, h.ZeroCount = Pick(r, 0, 0x1p-128, 0.001), count()
		h.Positive, h.Negative = buckets(-70), buckets(5)
	}
	if h.Float {
		h.Count = count()
	}
	v, err := h.Value(nil)
	if err != nil {
		panic(err)
	}
	return v
}

// Point returns a point at time t with any value, and sometimes a place.
func Point(r *rand.Rand, t int64) gts.Point {
	p := gts.Point{Time: t, Value: Value(r)}
	if p.HasPosition = r.IntN(4) == 0; p.HasPosition {
		p.Position = gts.Position(r.Uint64())
	}
	if p.HasElevation = r.IntN(4) == 0; p.HasElevation {
		p.Elevation = Pick(r, r.Int64N(9_000_000), math.MinInt64+1, math.MaxInt64)
	}
	return p
}

// Columns returns points in columns.
func Columns(points ...gts.Point) *gts.Points {
	var ps gts.Points
	for i := range points {
		ps.Append(&points[i])
	}
	return &ps
}

// Rows is the inverse of Columns. Its points compare equal under reflection if they are the same.
func Rows(ps *gts.Points) []gts.Point {
	points := make([]gts.Point, ps.Len())
	for i := range points {
		ps.Get(i, &points[i])
		points[i].Bytes = append([]byte(nil), points[i].Bytes...)
	}
	return points
}
