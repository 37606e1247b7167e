package otlp

import (
	"slices"
	"time"

	commonpb "go.opentelemetry.io/proto/slim/otlp/common/v1"

	"github.com/weftdb/weft/pkg/gts"
)

// The attributes that identify a resource, and the labels that they become.
const (
	serviceName      = "service.name"
	serviceNamespace = "service.namespace"
	serviceInstance  = "service.instance.id"

	jobLabel      = "job"
	instanceLabel = "instance"
)

// infoStep is the time between the samples of target_info: half of PromQL's lookback, so that a join always finds one.
const infoStep = int64(5 * time.Minute / 2 / time.Microsecond)

// target is a resource as Prometheus sees it.
type target struct {
	// identity is the labels job and instance, which each of its series has.
	identity gts.Labels
	// details is its other attributes, which only target_info has.
	details []*commonpb.KeyValue
	// err says why it has no identity, so that none of its series can be named.
	err error
}

func targetOf(attributes []*commonpb.KeyValue) target {
	var t target
	var identifying []*commonpb.KeyValue
	for _, attribute := range attributes {
		switch attribute.GetKey() {
		case serviceName, serviceNamespace, serviceInstance:
			identifying = append(identifying, attribute)
		default:
			t.details = append(t.details, attribute)
		}
	}
	if t.err = checkSize(identifying); t.err != nil {
		return t
	}

	values := map[string]string{}
	for _, attribute := range slices.Backward(identifying) { // so that the first of a key counts
		values[attribute.GetKey()] = textOf(attribute.GetValue())
	}
	if instance := values[serviceInstance]; instance != "" {
		t.identity = append(t.identity, gts.Label{Key: instanceLabel, Value: instance})
	}
	job, hasName := values[serviceName]
	if namespace, ok := values[serviceNamespace]; ok && hasName {
		job = namespace + "/" + job
	}
	if job != "" {
		t.identity = append(t.identity, gts.Label{Key: jobLabel, Value: job})
	}
	return t
}

// info returns the data points of target_info for a target whose own have some times, which it sorts.
// There are none if the target has no details, or neither a job nor an instance to join them by.
func (t *target) info(times []int64, yield func(*DataPoint) bool) bool {
	if len(t.details) == 0 || len(times) == 0 {
		return true
	}
	metric := &Metric{Name: "target_info", Class: "target_info", Type: "gauge", Help: "Target metadata", Derived: true}
	labels, err := labelsOf(t.details, t.identity)
	if err != nil {
		return len(t.identity) == 0 || yield(&DataPoint{Metric: metric, Err: err})
	}
	_, hasJob := labels.Get(jobLabel)
	_, hasInstance := labels.Get(instanceLabel)
	if !hasJob && !hasInstance {
		return true
	}
	point := DataPoint{Metric: metric, Labels: labels, Samples: []Sample{{Class: metric.Class, Value: gts.Long(1)}}}
	for _, point.Time = range infoTimes(times) {
		if !yield(&point) {
			return false
		}
	}
	return true
}

// infoTimes returns, in the memory of times, the steps from the first of them in which any lies, and the last of them.
// Prometheus also fills the empty steps, of which two data points can span millions.
func infoTimes(times []int64) []int64 {
	slices.Sort(times)
	first, last := times[0], times[len(times)-1]
	for i, t := range times {
		times[i] = t - (t-first)%infoStep
	}
	return slices.Compact(append(times, last))
}
