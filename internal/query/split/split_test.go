package split

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func FuzzDecode(f *testing.F) {
	f.Add((&Split{Part{[]keys.ID{{Class: 1, Labels: 2}}, gts.AllTime(), true}, "token", time.UnixMicro(5)}).encode())
	f.Fuzz(func(t *testing.T, plain []byte) {
		if s, ok := decode(plain); ok {
			require.NotEmpty(t, s.IDs) // to a Directory, no ids means any
			require.Equal(t, plain, s.encode())
		}
	})
}

func TestPackedPartsAreEven(t *testing.T) {
	const target, largest = 100_000, 5000
	r, costs := gtstest.Rand(1), map[keys.ID]int64{}
	var series []Series
	var want, got []keys.ID
	for i := range uint64(1000) {
		s := Series{keys.ID{Class: i}, r.Int64N(1 + r.Int64N(largest-seriesCost))}
		series, want, costs[s.ID] = append(series, s), append(want, s.ID), s.Cost()
	}
	var sums []int64
	for _, part := range Pack(series, gts.AllTime(), target) {
		got, sums = append(got, part.IDs...), append(sums, 0)
		for _, id := range part.IDs {
			sums[len(sums)-1] += costs[id]
		}
	}
	require.Equal(t, want, got)
	require.LessOrEqual(t, slices.Max(sums), int64(target+largest))
	require.LessOrEqual(t, slices.Max(sums)-slices.Min(sums), int64(2*largest))
}

func TestAPartHasFewEnoughSeriesForALine(t *testing.T) {
	for _, target := range []int64{1000, 649_999, 5_000_000, 1 << 40} {
		for _, part := range Pack(make([]Series, 50_000), gts.AllTime(), target) {
			require.Less(t, len(part.IDs), mostSeries*11/10)
		}
	}
}

func TestCutPartsCoverTheSpanOnce(t *testing.T) {
	r, span := gtstest.Rand(2), gts.Span{First: -5, Last: 40}
	for range 500 {
		weights := make([]cells.Weight, r.IntN(30))
		for i := range weights {
			weights[i] = cells.Weight{From: span.First + r.Int64N(46), Points: 1 + r.Int64N(100)}
		}
		next, parts := span.First, Cut(keys.ID{}, weights, span, 1+r.Int64N(500))
		for _, part := range parts {
			require.Equal(t, next, part.Span.First)
			require.False(t, part.Span.Empty())
			require.Equal(t, len(parts) > 1, part.Partial)
			next = part.Span.Last + 1
		}
		require.Equal(t, span.Last+1, next)
	}
}

func TestASplitOpensUntilItExpires(t *testing.T) {
	ring := keys.NewRing()
	s := &Split{Part: Part{IDs: []keys.ID{{Class: 1}}, Span: gts.AllTime()}, Token: "token", Expires: time.UnixMicro(100)}
	text := s.AppendSealed(nil, ring)
	opened, err := Open(ring, text, time.UnixMicro(99))
	require.NoError(t, err)
	require.Equal(t, s, opened)
	_, err = Open(ring, text, time.UnixMicro(100))
	require.ErrorContains(t, err, "expired")
	_, err = Open(keys.NewRing(), text, time.UnixMicro(99))
	require.ErrorContains(t, err, "altered")
}
