package plan

import (
	"io"
	"math"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// SendBytes is how much of a reply is put together before it is written.
const SendBytes = 64 << 10

// Reply is the answer to /api/query and /api/query/gexp.
type Reply struct {
	Query   *opentsdb.Query
	Results []*Result
	// Arrays asks for points as [time,value] instead of "time":value.
	Arrays  bool
	Global  []opentsdb.Annotation
	Summary any
}

// Check refuses a reply with a value that JSON cannot hold.
func (r *Reply) Check() error {
	for _, result := range r.Results {
		for i, t := range result.Points.Times {
			if math.IsInf(compute.Float(&result.Points, i), 0) {
				return fault.Invalid.Errorf("Got Infinity for %q at %d", result.Metric, t/opentsdb.Second)
			}
		}
	}
	return nil
}

// Send writes it as JSON.
func (r *Reply) Send(w io.Writer) error {
	opening, closing := "{", "}"
	if r.Arrays {
		opening, closing = "[", "]"
	}
	text := []byte("[")
	separator := ""
	for _, result := range r.Results {
		text = append(text, separator...)
		separator = ","
		text = r.appendHead(text, result)
		text = append(text, opening...)
		left := result.Points
		for {
			text, left = r.appendPoints(text, left, result.Plan.nulls)
			if len(text) < SendBytes {
				break
			}
			if _, err := w.Write(text); err != nil {
				return err
			}
			text = text[:0]
		}
		text = append(text, closing...)
		text = append(text, '}')
	}
	if r.Query.ShowSummary {
		text = append(text, separator...)
		text = opentsdb.AppendJSON(text, map[string]any{"statsSummary": r.Summary})
	}
	_, err := w.Write(append(text, ']'))
	return err
}

// appendHead appends a result's object up to where its points begin.
func (r *Reply) appendHead(dst []byte, result *Result) []byte {
	dst = opentsdb.AppendString(append(dst, `{"metric":`...), result.Metric)
	dst = opentsdb.AppendTags(append(dst, `,"tags":`...), result.Tags)
	dst = append(dst, `,"aggregateTags":[`...)
	for i, key := range result.AggregateTags {
		if i > 0 {
			dst = append(dst, ',')
		}
		dst = opentsdb.AppendString(dst, key)
	}
	dst = append(dst, ']')
	if r.Query.ShowQuery {
		dst = opentsdb.AppendJSON(append(dst, `,"query":`...), result.Plan.shown())
	}
	if bool(r.Query.ShowTSUIDs) && len(result.Members) > 0 {
		dst = opentsdb.AppendJSON(append(dst, `,"tsuids":`...), sortedTSUIDs(result))
	}
	if len(result.Annotations) > 0 {
		dst = opentsdb.AppendJSON(append(dst, `,"annotations":`...), result.Annotations)
	}
	if len(r.Global) > 0 {
		dst = opentsdb.AppendJSON(append(dst, `,"globalAnnotations":`...), r.Global)
	}
	return append(dst, `,"dps":`...)
}

func sortedTSUIDs(result *Result) []string {
	var tsuids []string
	for _, s := range result.Members {
		tsuids = append(tsuids, opentsdb.TSUID(s.ID))
	}
	slices.Sort(tsuids)
	return tsuids
}

// appendPoints appends points until dst has SendBytes, and returns those left. Of the points under one key it keeps the last.
func (r *Reply) appendPoints(dst []byte, ps gts.Points, nulls bool) ([]byte, gts.Points) {
	unit := opentsdb.Second
	if r.Query.MsResolution {
		unit = opentsdb.Milli
	}
	i := 0
	for ; i < ps.Len() && len(dst) < SendBytes; i++ {
		key := ps.Times[i] / unit
		last := i == ps.Len()-1
		if !last && ps.Times[i+1] < (key+1)*unit {
			continue
		}
		if r.Arrays {
			dst = gts.AppendLong(append(dst, '['), key)
			dst = appendValue(append(dst, ','), &ps, i, nulls)
			dst = append(dst, ']')
		} else {
			dst = gts.AppendLong(append(dst, '"'), key)
			dst = appendValue(append(dst, '"', ':'), &ps, i, nulls)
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
	return opentsdb.AppendDouble(dst, compute.Float(ps, i), nulls)
}

// shown returns the sub-query as showQuery repeats it.
func (p *Plan) shown() map[string]any {
	s := p.asked
	filters := []map[string]any{}
	tags := map[opentsdb.Text]opentsdb.Text{}
	for _, f := range s.Filters {
		filters = append(filters, map[string]any{"tagk": f.Tagk, "filter": f.Filter, "group_by": f.GroupBy, "type": f.Type})
		if f.GroupBy {
			tags[f.Tagk] = f.Type + "(" + f.Filter + ")"
		}
	}
	return map[string]any{
		"aggregator": s.Aggregator, "metric": orNull(s.Metric), "tsuids": s.TSUIDs, "downsample": orNull(s.Downsample), "rate": s.Rate,
		"rateOptions": s.RateOptions, "explicitTags": s.ExplicitTags, "filters": filters, "tags": tags, "index": p.index,
	}
}

func orNull(t opentsdb.Text) any {
	if t == "" {
		return nil
	}
	return t
}
