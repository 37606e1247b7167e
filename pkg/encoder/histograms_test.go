package encoder_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// latencies returns scrapes, 15 seconds apart, of a counter of schema 3 that gains 150 log-normal observations each time.
func latencies(t *testing.T, scrapes int) *gts.Points {
	r := gtstest.Rand(1)
	buckets := map[int32]uint64{}
	h := gts.Histogram{Schema: 3, ZeroThreshold: 0x1p-128}
	var ps gts.Points
	for i := range int64(scrapes) {
		for range 150 {
			seconds := 0.05 * math.Exp(0.7*r.NormFloat64())
			buckets[int32(math.Ceil(8*math.Log2(seconds)))]++
			h.Count++
			h.Sum += seconds
		}
		h.Positive = gts.Buckets{}
		var next int32
		for _, index := range slices.Sorted(maps.Keys(buckets)) {
			if index != next || len(h.Positive.Spans) == 0 {
				h.Positive.Spans = append(h.Positive.Spans, gts.BucketSpan{Offset: index - next})
			}
			h.Positive.Spans[len(h.Positive.Spans)-1].Length++
			h.Positive.Counts = append(h.Positive.Counts, buckets[index])
			next = index + 1
		}
		v, err := h.Value(nil)
		require.NoError(t, err)
		ps.Append(&gts.Point{Time: i * 15_000_000, Value: v})
	}
	t.Logf("%d buckets at the end, %d bytes each as values", len(buckets), len(ps.Blob)/scrapes)
	return &ps
}

func requireCellHolds(t *testing.T, cell []byte, want *gts.Points) {
	var got gts.Points
	require.NoError(t, new(encoder.Codec).DecodeCell(cell, &got))
	require.Equal(t, want.Len(), got.Len())
	var a, b gts.Point
	for i := range want.Len() {
		want.Get(i, &a)
		got.Get(i, &b)
		require.True(t, a.Equal(&b), "point %d", i)
	}
}

func TestHistogramsAreSmallInACell(t *testing.T) {
	ps := latencies(t, 1440)
	cell := new(encoder.Codec).AppendCell(nil, ps)
	requireCellHolds(t, cell, ps)
	t.Logf("%.1f bytes each in a cell, %d as text is kept", float64(len(cell))/1440, len(new(encoder.Codec).AppendFormat1Cell(nil, ps))/1440)
	require.Less(t, len(cell), 32*ps.Len())
}

// mixedHistograms returns points of which some are histograms, and a few are bytes of that kind that are none.
func mixedHistograms(seed, points int) *gts.Points {
	r := gtstest.Rand(seed)
	var ps gts.Points
	for i := range points {
		p := gtstest.Point(r, int64(i))
		switch {
		case seed%3 == 0 && i < 1100 && i != 0: // a block may have none
		case seed%5 == 0 || r.IntN(50) == 0:
			p.Value = gts.Value{Kind: gts.KindHistogram, Bytes: gtstest.Bytes(r, r.IntN(30))}
		case r.IntN(4) > 0:
			p.Value = gtstest.Histogram(r)
		}
		ps.Append(&p)
	}
	return &ps
}

// A Store writes a cell of format 1 if it hears of an upgrade later than the Ingress that took a histogram.
func TestCellsOfBothFormatsKeepHistograms(t *testing.T) {
	var codec encoder.Codec
	for seed := range 30 {
		ps := mixedHistograms(seed, []int{1, 2, 40, 2500}[seed%4])
		requireCellHolds(t, codec.AppendCell(nil, ps), ps)
		requireCellHolds(t, codec.AppendFormat1Cell(nil, ps), ps)
	}
}

func FuzzHistogramCell(f *testing.F) {
	for seed := range 6 {
		cell := new(encoder.Codec).AppendCell(nil, mixedHistograms(seed, 1+3*seed))
		f.Add(cell[:len(cell)-4])
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		sum := encoder.Checksum(body)
		cell := append(slices.Clone(body), byte(sum>>24), byte(sum>>16), byte(sum>>8), byte(sum))
		var ps gts.Points
		if new(encoder.Codec).DecodeCell(cell, &ps) != nil {
			return
		}
		var p gts.Point
		for i := range ps.Len() {
			ps.Get(i, &p)
			require.NotEmpty(t, p.AppendLine(nil, nil))
		}
	})
}
