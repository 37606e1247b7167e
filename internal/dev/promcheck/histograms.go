package promcheck

import (
	"math"
	"math/rand/v2"

	"github.com/prometheus/common/model"
	"github.com/prometheus/prometheus/model/histogram"
	"github.com/prometheus/prometheus/promql"

	"github.com/weftdb/weft/pkg/gts"
)

// The sorts of series that histograms gives, beside a plain counter.
const (
	floatCounts = 1 + iota
	gaugeHistogram
	customBounds
	amongFloats
)

// histograms gives a counter that gains buckets, and now and then starts again with another schema. Its hints are true as it is written.
func histograms(r *rand.Rand, sort int) func() gts.Value {
	var counts []uint64
	var sum float64
	var schema int32
	return func() gts.Value {
		if sort == amongFloats && r.IntN(20) == 0 {
			return gts.Long(r.Int64N(100))
		}
		h := gts.Histogram{Float: sort == floatCounts, Reset: gts.ResetNo}
		if r.IntN(30) == 0 {
			counts, sum, schema = nil, 0, r.Int32N(2)
			h.Reset = gts.ResetYes
		}
		if len(counts) == 0 || (len(counts) < 5 && r.IntN(4) == 0) {
			counts = append(counts, 0)
		}
		for i := range counts {
			counts[i] += r.Uint64N(5)
			h.Count += counts[i]
			h.Positive.Counts = append(h.Positive.Counts, storedCount(counts[i], h.Float))
		}
		sum += r.Float64()
		h.Count, h.Sum, h.Schema = storedCount(h.Count, h.Float), sum, schema
		h.Positive.Spans = []gts.BucketSpan{{Offset: 1, Length: uint32(len(counts))}}
		switch sort {
		case gaugeHistogram:
			h.Reset = gts.ResetGauge
		case customBounds:
			h.Schema, h.Bounds = gts.CustomSchema, []float64{0.1, 1, 2.5, 5, 10}
		}
		if r.IntN(100) == 0 {
			h = gts.Histogram{Sum: math.Float64frombits(gts.StaleBits)}
		}
		v, err := h.Value(nil)
		if err != nil {
			panic(err)
		}
		return v
	}
}

func storedCount(count uint64, float bool) uint64 {
	if float {
		return math.Float64bits(float64(count))
	}
	return count
}

// histogramForPrometheus converts one that histograms gave. Of the hints only that of a gauge outlives deletes and late points.
func histogramForPrometheus(v gts.Value) *histogram.FloatHistogram {
	var h gts.Histogram
	if err := h.Decode(v.Bytes); err != nil {
		panic(err)
	}
	converted := &histogram.FloatHistogram{Schema: h.Schema, Sum: h.Sum, CustomValues: h.Bounds}
	if h.Reset == gts.ResetGauge {
		converted.CounterResetHint = histogram.GaugeType
	}
	for _, span := range h.Positive.Spans {
		converted.PositiveSpans = append(converted.PositiveSpans, histogram.Span(span))
	}
	for _, stored := range h.Positive.Counts {
		count := float64(stored)
		if h.Float {
			count = math.Float64frombits(stored)
		}
		converted.PositiveBuckets = append(converted.PositiveBuckets, count)
		converted.Count += count
	}
	return converted
}

// numbersOf returns what an answer shows of a histogram: its count, its sum, and the bounds and count of each bucket that is not empty.
func numbersOf(p promql.HPoint) []promql.FPoint {
	numbers := []float64{p.H.Count, p.H.Sum}
	for buckets := p.H.AllBucketIterator(); buckets.Next(); {
		if b := buckets.At(); b.Count != 0 {
			numbers = append(numbers, b.Lower, b.Upper, b.Count)
		}
	}
	return allAt(p.T, numbers)
}

// shownNumbers is numbersOf for one that was read from an answer.
func shownNumbers(p model.SampleHistogramPair) []promql.FPoint {
	numbers := []float64{float64(p.Histogram.Count), float64(p.Histogram.Sum)}
	for _, b := range p.Histogram.Buckets {
		numbers = append(numbers, float64(b.Lower), float64(b.Upper), float64(b.Count))
	}
	return allAt(int64(p.Timestamp), numbers)
}

func allAt(t int64, numbers []float64) (points []promql.FPoint) {
	for _, v := range numbers {
		points = append(points, promql.FPoint{T: t, F: v})
	}
	return points
}
