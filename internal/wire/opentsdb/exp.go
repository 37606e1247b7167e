package opentsdb

import (
	"cmp"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/pkg/gts"
)

// Exp is a request to /api/query/exp.
type Exp struct {
	Name Text `json:"name,omitempty"`
	Time struct {
		Start       Text `json:"start"`
		End         Text `json:"end"`
		Timezone    Text `json:"timezone,omitempty"`
		Aggregator  Text `json:"aggregator"`
		Downsampler *struct {
			Interval   Text        `json:"interval"`
			Aggregator Text        `json:"aggregator"`
			FillPolicy *fillPolicy `json:"fillPolicy"`
		} `json:"downsampler"`
		Rate        Flag         `json:"rate"`
		RateOptions *RateOptions `json:"rateOptions,omitempty"`
	} `json:"time"`
	Filters     []expFilter  `json:"filters"`
	Metrics     []expMetric  `json:"metrics"`
	Expressions []expression `json:"expressions"`
	Outputs     []output     `json:"outputs"`
}

type expFilter struct {
	ID           Text     `json:"id"`
	Tags         []Filter `json:"tags"`
	ExplicitTags Flag     `json:"explicitTags"`
}

type expMetric struct {
	ID         Text        `json:"id"`
	Metric     Text        `json:"metric"`
	Filter     Text        `json:"filter"`
	Aggregator Text        `json:"aggregator,omitempty"`
	FillPolicy *fillPolicy `json:"fillPolicy"`
}

type expression struct {
	ID   Text `json:"id"`
	Expr Text `json:"expr"`
	Join struct {
		Operator       Text  `json:"operator"`
		UseQueryTags   Flag  `json:"useQueryTags"`
		IncludeAggTags *Flag `json:"includeAggTags"`
	} `json:"join"`
	FillPolicy *fillPolicy `json:"fillPolicy"`

	formula *formula
	join    join
}

type output struct {
	ID    Text `json:"id"`
	Alias Text `json:"alias,omitempty"`
}

type fillPolicy struct {
	Policy Text `json:"policy"`
	Value  Text `json:"value,omitempty"`
}

// value returns what stands in a gap.
func (f *fillPolicy) value() (float64, error) {
	if f == nil {
		return 0, nil
	}
	switch policy := strings.ToLower(string(f.Policy)); policy {
	case "zero":
		return 0, nil
	case "nan", "null", "none":
		return math.NaN(), nil
	case "scalar", "":
		if v, ok := gts.ParseDouble([]byte(cmp.Or(f.Value, "0"))); ok {
			return v, nil
		}
	}
	return 0, invalid("Invalid fill policy %q with value %q: want zero, nan, null, or scalar and a number", gts.Excerpt(string(f.Policy)), gts.Excerpt(string(f.Value)))
}

// Query checks the request, and returns a sub-query for each of its metrics.
func (x *Exp) Query() (*Query, error) {
	q := &Query{Start: x.Time.Start, End: x.Time.End, Timezone: x.Time.Timezone}
	if len(x.Metrics) == 0 || len(x.Expressions)+len(x.Outputs) == 0 {
		return nil, invalid("Missing metrics, or both expressions and outputs")
	} else if n := len(x.Expressions) + len(x.Outputs); n > maxSubQueries {
		return nil, fault.TooLarge.Errorf("The request has %d expressions and outputs; the limit is %d", n, maxSubQueries)
	}
	var downsample Text
	if d := x.Time.Downsampler; d != nil {
		if downsample = d.Interval + "-" + d.Aggregator; d.FillPolicy != nil && !strings.EqualFold(string(d.FillPolicy.Policy), "scalar") {
			downsample += "-" + d.FillPolicy.Policy
		}
	}
	for _, m := range x.Metrics {
		sub := &SubQuery{Metric: m.Metric, Aggregator: cmp.Or(m.Aggregator, x.Time.Aggregator), Downsample: downsample, Rate: x.Time.Rate, RateOptions: x.Time.RateOptions}
		if i := slices.IndexFunc(x.Filters, func(f expFilter) bool { return f.ID == m.Filter }); i >= 0 {
			sub.Filters, sub.ExplicitTags = x.Filters[i].Tags, x.Filters[i].ExplicitTags
		} else if m.Filter != "" {
			return nil, invalid("Metric %q names the filter %q, which is not defined", gts.Excerpt(string(m.ID)), gts.Excerpt(string(m.Filter)))
		}
		q.Queries = append(q.Queries, sub)
	}
	for i := range x.Expressions {
		if err := x.Expressions[i].parse(); err != nil {
			return nil, err
		}
	}
	_, err := x.Evaluate(Evaluation{}, make([][]*Result, len(x.Metrics))) // on nothing, which finds ids that are unknown or go round
	return q, err
}

func (e *expression) parse() (err error) {
	operator := strings.ToLower(string(e.Join.Operator))
	if operator != "" && operator != "union" && operator != "intersection" {
		return invalid("Unrecognized join operator %q: want union or intersection", gts.Excerpt(operator))
	}
	e.join = join{
		intersection: operator == "intersection", tabular: true,
		queryTags: bool(e.Join.UseQueryTags), ignoreAggregated: e.Join.IncludeAggTags != nil && !bool(*e.Join.IncludeAggTags),
	}
	e.formula, err = parseFormula(string(e.Expr))
	return err
}

// variable is what an id stands for. Its results are set once it is done.
type variable struct {
	operand
	expression  *expression
	metrics     []string
	begun, done bool
}

type variables map[Text]*variable

func (vs variables) define(id Text, fill *fillPolicy, v *variable) (err error) {
	if id == "" || vs[id] != nil {
		return invalid("Each metric and expression needs an id of its own; %q is empty or used twice", gts.Excerpt(string(id)))
	}
	vs[id] = v
	v.fill, err = fill.value()
	return err
}

func (vs variables) resolve(e Evaluation, id Text) (v *variable, err error) {
	if v = vs[id]; v == nil {
		return nil, invalid("No metric or expression has the id %q", gts.Excerpt(string(id)))
	} else if v.done {
		return v, nil
	} else if v.begun {
		return nil, invalid("Circular reference: the expression %q depends on itself", gts.Excerpt(string(id)))
	}
	v.begun = true
	var operands []operand
	for _, name := range v.expression.formula.variables {
		used, err := vs.resolve(e, Text(name))
		if err != nil {
			return nil, err
		}
		operands, v.metrics = append(operands, used.operand), append(v.metrics, used.metrics...)
	}
	v.metrics, v.done = slices.Compact(slices.Sorted(slices.Values(v.metrics))), true
	v.results, err = e.combine(operands, v.expression.join, v.expression.formula.term)
	return v, err
}

// ExpReply is the answer to /api/query/exp.
type ExpReply struct {
	request *Exp
	outputs []output
	values  []*variable
}

// Evaluate works out the outputs from the results of each of Query's sub-queries.
func (x *Exp) Evaluate(e Evaluation, results [][]*Result) (*ExpReply, error) {
	vs, reply := variables{}, &ExpReply{request: x, outputs: x.Outputs}
	for i, m := range x.Metrics {
		if err := vs.define(m.ID, m.FillPolicy, &variable{operand: operand{results: results[i]}, metrics: []string{string(m.Metric)}, done: true}); err != nil {
			return nil, err
		}
	}
	for i := range x.Expressions {
		one := &x.Expressions[i]
		if err := vs.define(one.ID, one.FillPolicy, &variable{expression: one}); err != nil {
			return nil, err
		} else if len(x.Outputs) == 0 {
			reply.outputs = append(reply.outputs, output{ID: one.ID})
		}
	}
	for _, o := range reply.outputs {
		v, err := vs.resolve(e, o.ID)
		if err != nil {
			return nil, err
		}
		reply.values = append(reply.values, v)
	}
	return reply, nil
}

// Send writes the reply as JSON: for each output a table, with a row for each time and a column for each result.
func (r *ExpReply) Send(w io.Writer) error {
	text := []byte(`{"outputs":[`)
	for i, v := range r.values {
		if i > 0 {
			text = append(text, ',')
		}
		text = appendJSON(text, r.outputs[i])
		text = append(text[:len(text)-1], `,"dps":[`...)
		columns, meta := v.columns()
		var first, last, rows int64
		if err := compute.Align(columns, func(t int64, values []float64) (err error) {
			if rows++; rows == 1 { // of a single row OpenTSDB gives 0 as the last
				first = t / milli
			} else {
				text, last = append(text, ','), t/milli
			}
			text = gts.AppendLong(append(text, '['), t/milli)
			for _, value := range values {
				text = appendDouble(append(text, ','), value, false)
			}
			if text = append(text, ']'); len(text) >= sendBytes {
				_, err = w.Write(text)
				text = text[:0]
			}
			return err
		}); err != nil {
			return err
		}
		text = appendJSON(append(text, `],"dpsMeta":`...), map[string]int64{"firstTimestamp": first, "lastTimestamp": last, "setCount": rows, "series": int64(len(columns))})
		if len(columns) > 0 {
			text = appendJSON(append(text, `,"meta":`...), meta)
		}
		text = append(text, '}')
	}
	_, err := w.Write(append(appendJSON(append(text, `],"query":`...), r.request), '}'))
	return err
}

func (v *variable) columns() (columns []gts.Points, meta []map[string]any) {
	meta = []map[string]any{{"index": 0, "metrics": []string{"timestamp"}}}
	for i, r := range v.results {
		columns = append(columns, r.Points)
		meta = append(meta, map[string]any{"index": i + 1, "metrics": v.metrics, "commonTags": TagMap(r.Tags), "aggregatedTags": append([]string{}, r.AggregateTags...)})
	}
	return columns, meta
}
