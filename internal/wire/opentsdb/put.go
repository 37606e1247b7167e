package opentsdb

import (
	"fmt"

	"github.com/weftdb/weft/pkg/gts"
)

// Datapoint is a point as /api/put takes it.
type Datapoint struct {
	Metric    Text            `json:"metric"`
	Timestamp Integer         `json:"timestamp"`
	Value     Text            `json:"value"`
	Tags      map[string]Text `json:"tags"`
}

// Point checks all but the names. The reasons are worded as clients expect them in details.
func (d *Datapoint) Point() (p gts.Point, refusal *Refusal) {
	switch {
	case d.Metric == "":
		return p, Illegal("Metric name was empty")
	case d.Timestamp <= 0:
		return p, Illegal("Invalid timestamp")
	case d.Value == "":
		return p, Illegal("Empty value")
	case len(d.Tags) == 0:
		return p, Illegal("Missing tags")
	}
	p.Value, refusal = ParseValue([]byte(d.Value))
	if refusal != nil {
		return p, refusal
	}
	p.Time, refusal = TimeOf(int64(d.Timestamp))
	return p, refusal
}

// Labels returns the tags.
func (d *Datapoint) Labels() gts.Labels {
	pairs := make([]gts.Label, 0, len(d.Tags))
	for key, value := range d.Tags {
		pairs = append(pairs, gts.Label{Key: key, Value: string(value)})
	}
	return gts.NewLabels(pairs...)
}

// DatapointOf returns a number as a client would have sent it. Its time is in seconds if that is exact.
func DatapointOf(series *gts.Series, p *gts.Point) *Datapoint {
	d := &Datapoint{Metric: Text(series.Class), Value: Text(p.Value.AppendText(nil)), Tags: map[string]Text{}}
	d.Timestamp = Integer(p.Time / 1e3)
	if p.Time%1e6 == 0 && p.Time/1e6 < firstMillis {
		d.Timestamp = Integer(p.Time / 1e6)
	}
	for _, l := range series.Labels {
		d.Tags[l.Key] = Text(l.Value)
	}
	return d
}

// PutError is a point that /api/put did not store.
type PutError struct {
	Datapoint *Datapoint `json:"datapoint"`
	Error     string     `json:"error"`
}

// Detail returns the refusal as /api/put?details words it.
func (r *Refusal) Detail() string {
	switch r.Class {
	case "unknown metric":
		return "Unknown metric"
	case "invalid value":
		return "Unable to parse value to a number"
	}
	return r.Reason
}

// PutFailure is the error of a put that has bad points and did not ask for details.
func PutFailure(status, failed int, first PutError) any {
	details := fmt.Sprintf("%d were not stored; the first is of metric %q: %s. Add ?details to see them all.",
		failed, gts.Excerpt(string(first.Datapoint.Metric)), first.Error)
	return map[string]any{"error": map[string]any{"code": status, "message": "One or more data points had errors", "details": details}}
}
