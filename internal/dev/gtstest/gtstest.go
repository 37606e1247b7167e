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
