package opentsdb

import (
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// sendBytes is how much of a reply is put together before it is written.
const sendBytes = 64 << 10

// Result is one group's answer.
type Result struct {
	Plan   *Plan
	Metric string
	// Tags has the keys with one value in the group, and AggregateTags those with several.
	Tags          gts.Labels
	AggregateTags []string
	Members       []*record.Series
	Annotations   []Annotation
	Points        gts.Points
}

// Results names what the engine made of the groups. One without a member gives none.
func (p *Plan) Results(series []*record.Series, computed []compute.Result) (results []*Result) {
	for _, c := range computed {
		if len(c.Members) == 0 {
			continue
		}
		r := &Result{Plan: p, Metric: series[c.Members[0]].Class, Points: c.Points, Members: make([]*record.Series, len(c.Members))}
		values, varies := map[string]string{}, map[string]bool{}
		for i, member := range c.Members {
			r.Members[i] = series[member]
			for j, l := range series[member].Labels {
				if before := r.Members[max(0, i-1)].Labels; i > 0 && j < len(before) && before[j] == l {
					continue
				} else if value, seen := values[l.Key]; !seen {
					values[l.Key] = l.Value
				} else if value != l.Value {
					varies[l.Key] = true
				}
			}
		}
		for _, key := range slices.Sorted(maps.Keys(values)) {
			if varies[key] {
				r.AggregateTags = append(r.AggregateTags, key)
			} else {
				r.Tags = append(r.Tags, gts.Label{Key: key, Value: values[key]})
			}
		}
		results = append(results, r)
	}
	return results
}

// TagMap returns tags as replies hold them.
func TagMap(tags gts.Labels) map[string]string {
	m := make(map[string]string, len(tags))
	for _, l := range tags {
		m[l.Key] = l.Value
	}
	return m
}

// Reply is the answer to /api/query and /api/query/gexp.
type Reply struct {
	*Query
	Results []*Result
	// Arrays asks for points as [time,value] instead of "time":value.
	Arrays  bool
	Global  []Annotation
	Summary any
}

// Check refuses a reply with a value that JSON cannot hold.
func (r *Reply) Check() error {
	for _, result := range r.Results {
		for i, t := range result.Points.Times {
			if math.IsInf(compute.Float(&result.Points, i), 0) {
				return invalid("Got Infinity for %q at %d", result.Metric, t/second)
			}
		}
	}
	return nil
}

// Send writes it as JSON.
func (r *Reply) Send(w io.Writer) (err error) {
	text, separator := []byte("["), ""
	for _, result := range r.Results {
		text, separator = r.appendHead(append(text, separator...), result), ","
		for left := result.Points; err == nil; {
			if text, left = r.appendPoints(text, left, result.Plan.nulls); len(text) >= sendBytes {
				_, err = w.Write(text)
				text = text[:0]
			}
			if left.Len() == 0 {
				break
			}
		}
		if text = append(text, r.brackets()[1], '}'); err != nil {
			return err
		}
	}
	if r.ShowSummary {
		text = appendJSON(append(text, separator...), map[string]any{"statsSummary": r.Summary})
	}
	_, err = w.Write(append(text, ']'))
	return err
}

func (r *Reply) brackets() string {
	if r.Arrays {
		return "[]"
	}
	return "{}"
}

func appendJSON(dst []byte, v any) []byte {
	text, _ := json.Marshal(v) // fails only for types that are not given
	return append(dst, text...)
}

func (r *Reply) appendHead(dst []byte, result *Result) []byte {
	head := struct {
		Metric            string            `json:"metric"`
		Tags              map[string]string `json:"tags"`
		AggregateTags     []string          `json:"aggregateTags"`
		Query             any               `json:"query,omitempty"`
		TSUIDs            []string          `json:"tsuids,omitempty"`
		Annotations       []Annotation      `json:"annotations,omitempty"`
		GlobalAnnotations []Annotation      `json:"globalAnnotations,omitempty"`
	}{result.Metric, TagMap(result.Tags), append([]string{}, result.AggregateTags...), nil, nil, result.Annotations, r.Global}
	if r.ShowQuery {
		head.Query = result.Plan.shown(result.Plan.index)
	}
	if r.ShowTSUIDs {
		for _, s := range result.Members {
			head.TSUIDs = append(head.TSUIDs, TSUID(s.ID))
		}
		slices.Sort(head.TSUIDs)
	}
	dst = appendJSON(dst, head)
	return append(append(dst[:len(dst)-1], `,"dps":`...), r.brackets()[0])
}

// appendPoints appends points until it is time to write, and returns those left. Of the points under one key it keeps the last.
func (r *Reply) appendPoints(dst []byte, ps gts.Points, nulls bool) ([]byte, gts.Points) {
	unit, i := second, 0
	if r.MsResolution {
		unit = milli
	}
	for ; i < ps.Len() && len(dst) < sendBytes; i++ {
		key, last := ps.Times[i]/unit, i == ps.Len()-1
		if !last && ps.Times[i+1] < (key+1)*unit {
			continue
		} else if r.Arrays {
			dst = append(appendValue(append(gts.AppendLong(append(dst, '['), key), ','), &ps, i, nulls), ']')
		} else {
			dst = appendValue(append(gts.AppendLong(append(dst, '"'), key), '"', ':'), &ps, i, nulls)
		}
		if !last {
			dst = append(dst, ',')
		}
	}
	return dst, ps.Slice(i, ps.Len())
}

func appendValue(dst []byte, ps *gts.Points, i int, nulls bool) []byte {
	if ps.Shapes[i].Kind() == gts.KindLong {
		return gts.AppendLong(dst, int64(ps.Values[i]))
	}
	return appendDouble(dst, compute.Float(ps, i), nulls)
}

func appendDouble(dst []byte, v float64, nulls bool) []byte {
	if nulls && math.IsNaN(v) {
		return append(dst, "null"...)
	} else if math.IsNaN(v) || math.IsInf(v, 0) {
		return append(gts.AppendDouble(append(dst, '"'), v), '"')
	}
	return gts.AppendDouble(dst, v)
}
