package gts_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

func TestSortKeepsTheLastPointOfEachTime(t *testing.T) {
	for seed := range 500 {
		r := gtstest.Rand(seed)
		var points gts.Points
		last := map[int64]gts.Point{}
		// Runs of points come late by up to reach, and repeat a time more often the closer they lie.
		reach, spacing := gtstest.Pick[int64](r, 1, 30, 300), gtstest.Pick[int64](r, 1, 1000, 1000)
		for run := range r.Int64N(20) {
			at := (run*40-r.Int64N(reach))*spacing + r.Int64N(spacing)
			for range r.IntN(100) {
				at += spacing
				p := gts.Point{Time: at, Value: gtstest.Pick(r, gts.Long(r.Int64()), gts.Double(r.Float64()))}
				p.HasElevation = seed%50 == 0 && r.IntN(2) == 0
				points.Append(&p)
				last[at] = p
			}
		}
		points.Sort()
		require.Equal(t, len(last), points.Len())
		for i, at := range slices.Sorted(maps.Keys(last)) {
			var got gts.Point
			points.Get(i, &got)
			if want := last[at]; got.Time != at || got.Bits != want.Bits || got.Shape() != want.Shape() {
				require.Equal(t, want, got, "seed %d", seed)
			}
		}
	}
}
