package expr

import (
	"io"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// ExpReply is the answer to /api/query/exp.
type ExpReply struct {
	request *Exp
	outputs []output
	values  []*variable // of each output
}

// Send writes the reply as JSON: for each output a table, with a row for each time and a column for each result.
func (r *ExpReply) Send(w io.Writer) (err error) {
	text := []byte(`{"outputs":[`)
	for i, v := range r.values {
		if i > 0 {
			text = append(text, ',')
		}
		text = opentsdb.AppendJSON(text, r.outputs[i])
		text, err = appendTable(w, text[:len(text)-1], v)
		if err != nil {
			return err
		}
		text = append(text, '}')
	}
	text = append(text, `],"query":`...)
	text = opentsdb.AppendJSON(text, r.request)
	_, err = w.Write(append(text, '}'))
	return err
}

// appendTable appends an output's rows, and what describes them, as fields of an object. It moves text to w as it grows.
func appendTable(w io.Writer, text []byte, v *variable) ([]byte, error) {
	columns := make([]gts.Points, len(v.value.results))
	for i, result := range v.value.results {
		columns[i] = result.Points
	}
	text = append(text, `,"dps":[`...)
	var first, last, rows int64
	err := compute.Align(columns, func(t int64, values []float64) error {
		millis := t / opentsdb.Milli
		if rows == 0 { // of a single row OpenTSDB gives 0 as the last
			first = millis
		} else {
			last = millis
			text = append(text, ',')
		}
		rows++
		text = appendRow(text, millis, values)
		if len(text) < plan.SendBytes {
			return nil
		}
		_, err := w.Write(text)
		text = text[:0]
		return err
	})
	if err != nil {
		return nil, err
	}
	extent := map[string]int64{"firstTimestamp": first, "lastTimestamp": last, "setCount": rows, "series": int64(len(columns))}
	text = opentsdb.AppendJSON(append(text, `],"dpsMeta":`...), extent)
	if len(columns) > 0 {
		text = opentsdb.AppendJSON(append(text, `,"meta":`...), describeColumns(v))
	}
	return text, nil
}

func appendRow(dst []byte, millis int64, values []float64) []byte {
	dst = gts.AppendLong(append(dst, '['), millis)
	for _, value := range values {
		dst = opentsdb.AppendDouble(append(dst, ','), value, false)
	}
	return append(dst, ']')
}

func describeColumns(v *variable) []map[string]any {
	columns := []map[string]any{{"index": 0, "metrics": []string{"timestamp"}}}
	for i, r := range v.value.results {
		columns = append(columns, map[string]any{
			"index":          i + 1,
			"metrics":        v.metrics,
			"commonTags":     opentsdb.TagMap(r.Tags),
			"aggregatedTags": append([]string{}, r.AggregateTags...),
		})
	}
	return columns
}
