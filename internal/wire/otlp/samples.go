package otlp

import (
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/prometheus/common/model"
	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"

	"github.com/weftdb/weft/pkg/gts"
)

// maxParts bounds the explicit bounds or the quantiles of a data point, each of which is a series.
const maxParts = 4096

func (p *DataPoint) add(class string, value gts.Value) {
	p.Samples = append(p.Samples, Sample{Class: class, Value: value})
}

// addPart adds the sample of a bucket or a quantile.
func (p *DataPoint) addPart(class, key string, at float64, value gts.Value) {
	part := gts.Label{Key: key, Value: strconv.FormatFloat(at, 'f', -1, 64)}
	p.Samples = append(p.Samples, Sample{Class: class, Part: part, Value: value})
}

func (p *DataPoint) addNumber(sent *metricspb.NumberDataPoint) error {
	if sent.GetValue() == nil && !isStale(sent) {
		return errors.New("a data point has no value")
	}
	value := gts.Double(sent.GetAsDouble())
	if integer, ok := sent.GetValue().(*metricspb.NumberDataPoint_AsInt); ok {
		value = gts.Long(integer.AsInt)
	}
	p.add(p.Metric.Class, value)
	return nil
}

func (p *DataPoint) addHistogram(sent *metricspb.HistogramDataPoint) error {
	bounds, counts := sent.GetExplicitBounds(), sent.GetBucketCounts()
	if len(bounds) > maxParts {
		return fmt.Errorf("a data point has %d bounds; the limit is %d", len(bounds), maxParts)
	}
	total, err := addCount(0, sent.GetCount())
	if err != nil {
		return err
	}
	if sent.Sum != nil {
		p.add(p.Metric.Class+"_sum", gts.Double(sent.GetSum()))
	}
	p.add(p.Metric.Class+"_count", gts.Long(total))

	bucket := p.Metric.Class + "_bucket"
	var upToBound int64
	for i, bound := range bounds[:min(len(bounds), len(counts))] {
		upToBound, err = addCount(upToBound, counts[i])
		if err != nil {
			return err
		}
		if !math.IsInf(bound, 1) {
			p.addPart(bucket, model.BucketLabel, bound, gts.Long(upToBound))
		}
	}
	p.addPart(bucket, model.BucketLabel, math.Inf(1), gts.Long(total))
	return nil
}

func (p *DataPoint) addSummary(sent *metricspb.SummaryDataPoint) error {
	quantiles := sent.GetQuantileValues()
	if len(quantiles) > maxParts {
		return fmt.Errorf("a data point has %d quantiles; the limit is %d", len(quantiles), maxParts)
	}
	total, err := addCount(0, sent.GetCount())
	if err != nil {
		return err
	}
	p.add(p.Metric.Class+"_sum", gts.Double(sent.GetSum()))
	p.add(p.Metric.Class+"_count", gts.Long(total))
	for _, q := range quantiles {
		p.addPart(p.Metric.Class, model.QuantileLabel, q.GetQuantile(), gts.Double(q.GetValue()))
	}
	return nil
}

// addCount adds a count to a sum that is not negative.
func addCount(sum int64, count uint64) (int64, error) {
	if count > uint64(math.MaxInt64-sum) {
		return 0, errors.New("a count does not fit in a signed 64-bit integer")
	}
	return sum + int64(count), nil
}
