package listing

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

func TestAnExtendedSpanHoldsThePointsAndWhatWasAnnounced(t *testing.T) {
	r := gtstest.Rand(1)
	draw := func() gts.Span {
		a := gtstest.Pick(r, math.MinInt64, math.MaxInt64, 0, r.Int64(), -r.Int64(), r.Int64N(1e12))
		b := gtstest.Pick(r, math.MinInt64, math.MaxInt64, a, r.Int64N(1e12))
		return gtstest.Pick(r, gts.Nothing(), gts.Span{First: min(a, b), Last: max(a, b)}, gts.Span{First: a, Last: a})
	}
	for range 10_000 {
		announced, points := draw(), draw()
		extended := extend(announced, points, 5e11)
		require.True(t, extended.Covers(announced) && extended.Covers(points), "%v and %v give %v", announced, points, extended)
		require.Equal(t, extended, extend(extended, points, 5e11))
	}
}

func TestALoadOfOldDataIsAnnouncedSeldomAndNotFarPastThePresent(t *testing.T) {
	now := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	announced := gts.Nothing()
	announcements := 0
	for at := now.AddDate(-1, 0, 0); at.Before(now); at = at.Add(time.Minute) {
		if point := (gts.Span{First: at.UnixMicro(), Last: at.UnixMicro()}); !announced.Covers(point) {
			announced = extend(announced, point, now.UnixMicro())
			announcements++
		}
	}
	require.Less(t, announcements, 50)
	require.LessOrEqual(t, announced.Last, now.Add(lead).UnixMicro())
}
