package cells

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestAMarkerMapAgreesWithALookAtEveryMarker(t *testing.T) {
	for seed := range 500 {
		r := gtstest.Rand(seed)
		markers := make([]Header, r.IntN(12))
		for i := range markers {
			first := r.Int64N(40)
			last := first + r.Int64N(8)
			markers[i].Version = keys.Version(r.IntN(8))
			markers[i].Span.First = gtstest.Pick(r, first, first, first, first, math.MinInt64)
			markers[i].Span.Last = gtstest.Pick(r, last, last, last, last, math.MaxInt64)
		}
		m := mapMarkers(markers)

		version := keys.Version(r.IntN(8))
		span := gts.Span{First: r.Int64N(30) - 2}
		span.Last = span.First + r.Int64N(25)
		var points gts.Points
		var want []int64
		anyAbove, allHidden := false, true
		for time := span.First; time <= span.Last; time++ {
			hidden := false
			for _, marker := range markers {
				hidden = hidden || (marker.Span.Contains(time) && marker.Version >= version)
				anyAbove = anyAbove || (marker.Span.Contains(time) && marker.Version > version)
			}
			allHidden = allHidden && hidden
			if r.IntN(3) == 0 {
				continue
			}
			points.Append(&gts.Point{Time: time, Value: gts.Long(time)})
			if !hidden {
				want = append(want, time)
			}
		}

		var got []int64
		m.visible(points, version, func(stretch gts.Points) { got = append(got, stretch.Times...) })
		require.Equal(t, want, got, "seed %d", seed)
		require.Equal(t, anyAbove, m.anyAbove(span, version), "seed %d", seed)
		require.Equal(t, allHidden, m.hidesAll(span, version), "seed %d", seed)
	}
}
