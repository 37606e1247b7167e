package otlp

import (
	"errors"
	"fmt"
	"iter"

	"github.com/prometheus/common/model"
	"github.com/prometheus/otlptranslator"
	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"
	metricspb "go.opentelemetry.io/proto/slim/otlp/metrics/v1"

	"github.com/weftdb/weft/pkg/gts"
)

// Metric is what the data points of one metric share.
type Metric struct {
	// Name is the sender's, and Class is Prometheus's, which is empty if all of its data points are rejected.
	Name, Class string
	Type        model.MetricType
	Help, Unit  string
	// Derived says that the sender did not send it: it is target_info.
	Derived bool
}

// DataPoint is the samples that one data point becomes.
type DataPoint struct {
	Metric *Metric
	// Err, which has no kind, says why it is rejected. The fields below then mean nothing.
	Err error
	// Time is in microseconds.
	Time    int64
	Labels  gts.Labels
	Samples []Sample
}

// Sample is a value of one series.
type Sample struct {
	Class string
	// Part is the label le or quantile, which the series has beside those of its data point. It may be zero.
	Part  gts.Label
	Value gts.Value
}

// DataPoints returns the request's data points in order, those of each resource followed by its target_info. Each is valid until the next.
func (r *Request) DataPoints() iter.Seq[*DataPoint] {
	return func(yield func(*DataPoint) bool) {
		for _, resource := range r.message.GetResourceMetrics() {
			t := translator{target: targetOf(resource.GetResource().GetAttributes()), yield: yield}
			if !t.resource(resource) {
				return
			}
		}
	}
}

// translator yields the data points of one resource. Its methods return false once yield has.
type translator struct {
	target target
	yield  func(*DataPoint) bool

	point DataPoint
	times []int64 // of the data points that were not rejected
}

func (t *translator) resource(resource *metricspb.ResourceMetrics) bool {
	for _, scope := range resource.GetScopeMetrics() {
		for _, metric := range scope.GetMetrics() {
			if !t.metric(metric) {
				return false
			}
		}
	}
	return t.target.info(t.times, t.yield)
}

func (t *translator) metric(m *metricspb.Metric) bool {
	metric, err := metricOf(m)
	if err == nil {
		err = t.target.err
	}
	t.point.Metric = metric
	switch data := m.GetData().(type) {
	case *metricspb.Metric_Gauge:
		return translateAll(t, data.Gauge.GetDataPoints(), err, (*DataPoint).addNumber)
	case *metricspb.Metric_Sum:
		return translateAll(t, data.Sum.GetDataPoints(), err, (*DataPoint).addNumber)
	case *metricspb.Metric_Histogram:
		return translateAll(t, data.Histogram.GetDataPoints(), err, (*DataPoint).addHistogram)
	case *metricspb.Metric_ExponentialHistogram:
		return translateAll(t, data.ExponentialHistogram.GetDataPoints(), err, (*DataPoint).addExponential)
	case *metricspb.Metric_Summary:
		return translateAll(t, data.Summary.GetDataPoints(), err, (*DataPoint).addSummary)
	default:
		return true
	}
}

// sentPoint is a data point of any kind, as it was sent.
type sentPoint interface {
	GetAttributes() []*commonpb.KeyValue
	GetTimeUnixNano() uint64
	GetFlags() uint32
}

// translateAll yields the data points of a metric, whose samples come from addSamples. If rejection is not nil, it is the Err of each.
func translateAll[P sentPoint](t *translator, all []P, rejection error, addSamples func(*DataPoint, P) error) bool {
	point := &t.point
	for _, sent := range all {
		point.Err = rejection
		if rejection == nil {
			point.Err = translate(point, sent, t.target.identity, addSamples)
		}
		if point.Err == nil {
			t.times = append(t.times, point.Time)
		}
		if !t.yield(point) {
			return false
		}
	}
	return true
}

func translate[P sentPoint](point *DataPoint, sent P, identity gts.Labels, addSamples func(*DataPoint, P) error) error {
	if sent.GetTimeUnixNano() == 0 {
		return errors.New("a data point has no time")
	}
	labels, err := labelsOf(sent.GetAttributes(), identity)
	if err != nil {
		return err
	}
	point.Time = int64(sent.GetTimeUnixNano() / 1000)
	point.Labels = labels
	point.Samples = point.Samples[:0]
	if err := addSamples(point, sent); err != nil {
		return err
	}
	if isStale(sent) {
		for i := range point.Samples {
			point.Samples[i].Value = gts.Value{Kind: gts.KindDouble, Bits: gts.StaleBits}
		}
	}
	return nil
}

func isStale(sent sentPoint) bool {
	return sent.GetFlags()&uint32(metricspb.DataPointFlags_DATA_POINT_FLAGS_NO_RECORDED_VALUE_MASK) != 0
}

// metricOf names a metric. It returns one even with an error, which says why all of its data points are rejected.
func metricOf(m *metricspb.Metric) (*Metric, error) {
	metric := &Metric{Name: m.GetName(), Help: m.GetDescription(), Type: model.MetricTypeGauge}
	named := otlptranslator.Metric{Name: m.GetName(), Unit: m.GetUnit()}
	temporality := metricspb.AggregationTemporality_AGGREGATION_TEMPORALITY_CUMULATIVE
	switch data := m.GetData().(type) {
	case *metricspb.Metric_Gauge:
		named.Type = otlptranslator.MetricTypeGauge
	case *metricspb.Metric_Sum:
		temporality = data.Sum.GetAggregationTemporality()
		named.Type = otlptranslator.MetricTypeNonMonotonicCounter
		if data.Sum.GetIsMonotonic() {
			named.Type, metric.Type = otlptranslator.MetricTypeMonotonicCounter, model.MetricTypeCounter
		}
	case *metricspb.Metric_Histogram:
		temporality = data.Histogram.GetAggregationTemporality()
		named.Type, metric.Type = otlptranslator.MetricTypeHistogram, model.MetricTypeHistogram
	case *metricspb.Metric_ExponentialHistogram:
		temporality = data.ExponentialHistogram.GetAggregationTemporality()
		named.Type, metric.Type = otlptranslator.MetricTypeExponentialHistogram, model.MetricTypeHistogram
	case *metricspb.Metric_Summary:
		named.Type, metric.Type = otlptranslator.MetricTypeSummary, model.MetricTypeSummary
	}

	if temporality != metricspb.AggregationTemporality_AGGREGATION_TEMPORALITY_CUMULATIVE {
		return metric, errors.New("its temporality is not cumulative; set OTEL_EXPORTER_OTLP_METRICS_TEMPORALITY_PREFERENCE=cumulative")
	}
	if n := len(named.Name) + len(named.Unit); n > gts.MaxClassChars {
		return metric, fmt.Errorf("its name and unit have %d bytes; the limit is %d", n, gts.MaxClassChars)
	}
	namer := otlptranslator.NewMetricNamer("", otlptranslator.UnderscoreEscapingWithSuffixes)
	class, err := namer.Build(named)
	if err != nil || named.Name == "" {
		return metric, errors.New("its name has no letter or digit")
	}
	metric.Class = class
	metric.Unit = new(otlptranslator.UnitNamer).Build(named.Unit)
	return metric, nil
}
