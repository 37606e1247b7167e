package prom

import (
	"math"
	"slices"

	"github.com/prometheus/prometheus/model/histogram"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// HistogramOf sets h to a stored histogram as Prometheus is given it: with no hint of whether its counter was reset.
// A hint speaks of the sample that its writer sent before, which a delete or a late point may have replaced by another,
// so the reader must compare the two, as it must at the start of each of Prometheus's own chunks.
func HistogramOf(stored []byte, h *gts.Histogram) error {
	if err := h.Decode(stored); err != nil {
		return fault.Corrupt.Errorf("a stored histogram is damaged: %w", err)
	}
	if h.Reset != gts.ResetGauge {
		h.Reset = gts.ResetUnknown
	}
	return nil
}

// FloatHistogram returns a histogram in the form that Prometheus computes with, in new memory.
func FloatHistogram(h *gts.Histogram) *histogram.FloatHistogram {
	count := func(stored uint64) float64 {
		if h.Float {
			return math.Float64frombits(stored)
		}
		return float64(stored)
	}
	counts := func(b gts.Buckets) []float64 {
		converted := make([]float64, len(b.Counts))
		for i, stored := range b.Counts {
			converted[i] = count(stored)
		}
		return converted
	}
	return &histogram.FloatHistogram{
		CounterResetHint: histogram.CounterResetHint(h.Reset), Schema: h.Schema, CustomValues: boundsOf(h),
		Count: count(h.Count), Sum: h.Sum, ZeroCount: count(h.ZeroCount), ZeroThreshold: h.ZeroThreshold,
		PositiveSpans: spansOf(h.Positive), PositiveBuckets: counts(h.Positive),
		NegativeSpans: spansOf(h.Negative), NegativeBuckets: counts(h.Negative),
	}
}

// integerHistogram is FloatHistogram for the form that has integer counts, as h must.
func integerHistogram(h *gts.Histogram) *histogram.Histogram {
	return &histogram.Histogram{
		CounterResetHint: histogram.CounterResetHint(h.Reset), Schema: h.Schema, CustomValues: boundsOf(h),
		Count: h.Count, Sum: h.Sum, ZeroCount: h.ZeroCount, ZeroThreshold: h.ZeroThreshold,
		PositiveSpans: spansOf(h.Positive), PositiveBuckets: deltasOf(h.Positive.Counts),
		NegativeSpans: spansOf(h.Negative), NegativeBuckets: deltasOf(h.Negative.Counts),
	}
}

// boundsOf returns nil if there are none, as Prometheus requires.
func boundsOf(h *gts.Histogram) []float64 {
	if len(h.Bounds) == 0 {
		return nil
	}
	return slices.Clone(h.Bounds)
}

func spansOf(b gts.Buckets) []histogram.Span {
	spans := make([]histogram.Span, len(b.Spans))
	for i, span := range b.Spans {
		spans[i] = histogram.Span(span)
	}
	return spans
}

// deltasOf returns how much each count is greater than the one before.
func deltasOf(counts []uint64) []int64 {
	deltas := make([]int64, len(counts))
	var before uint64
	for i, count := range counts {
		deltas[i] = int64(count - before)
		before = count
	}
	return deltas
}
