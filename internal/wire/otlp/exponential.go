package otlp

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"

	"github.com/weftdb/weft/pkg/gts"
)

// defaultZeroThreshold is what Prometheus gives the zero bucket of a histogram that does not say how wide it is.
const defaultZeroThreshold = 1e-128

// addExponential adds a native histogram. Buckets that are finer than the highest schema are merged.
func (p *DataPoint) addExponential(sent *metricspb.ExponentialHistogramDataPoint) error {
	if isStale(sent) {
		p.add(p.Metric.Class, gts.Value{}) // which the caller makes a stale marker
		return nil
	}
	if sent.GetScale() < gts.LowestSchema {
		return fmt.Errorf("a data point has the scale %d; the lowest is %d", sent.GetScale(), gts.LowestSchema)
	}
	h := gts.Histogram{
		Schema:        min(sent.GetScale(), gts.HighestSchema),
		Count:         sent.GetCount(),
		Sum:           sent.GetSum(),
		ZeroCount:     sent.GetZeroCount(),
		ZeroThreshold: cmp.Or(sent.GetZeroThreshold(), defaultZeroThreshold),
	}
	halvings := sent.GetScale() - h.Schema
	var err error
	if h.Positive, err = bucketsOf(sent.GetPositive(), halvings); err != nil {
		return err
	}
	if h.Negative, err = bucketsOf(sent.GetNegative(), halvings); err != nil {
		return err
	}
	value, err := h.Value(nil)
	if err != nil {
		return err
	}
	p.add(p.Metric.Class, value)
	return nil
}

// bucketsOf returns buckets as one span, with their resolution halved that many times.
// OpenTelemetry numbers a bucket by its lower bound, and Prometheus by its upper one.
func bucketsOf(sent *metricspb.ExponentialHistogramDataPoint_Buckets, halvings int32) (gts.Buckets, error) {
	counts := sent.GetBucketCounts()
	if len(counts) == 0 {
		return gts.Buckets{}, nil
	}
	indexOf := func(i int) int64 { return (int64(sent.GetOffset())+int64(i))>>halvings + 1 }
	first, last := indexOf(0), indexOf(len(counts)-1)
	if last > math.MaxInt32 || last-first >= gts.MaxValueBytes {
		return gts.Buckets{}, errors.New("a data point has too many buckets, or one past the highest index")
	}
	merged := make([]uint64, last-first+1)
	for i, count := range counts {
		at := indexOf(i) - first
		sum, err := addCount(int64(merged[at]), count)
		if err != nil {
			return gts.Buckets{}, err
		}
		merged[at] = uint64(sum)
	}
	return gts.Buckets{Spans: []gts.BucketSpan{{Offset: int32(first), Length: uint32(len(merged))}}, Counts: merged}, nil
}
