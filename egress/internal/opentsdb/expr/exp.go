// Package expr works out OpenTSDB's expressions from the results of their sub-queries: the arithmetic of /api/query/exp,
// and the functions of /api/query/gexp.
package expr

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// Exp is a request to /api/query/exp.
type Exp struct {
	Name opentsdb.Text `json:"name,omitempty"`
	Time struct {
		Start       opentsdb.Text `json:"start"`
		End         opentsdb.Text `json:"end"`
		Timezone    opentsdb.Text `json:"timezone,omitempty"`
		Aggregator  opentsdb.Text `json:"aggregator"`
		Downsampler *struct {
			Interval   opentsdb.Text `json:"interval"`
			Aggregator opentsdb.Text `json:"aggregator"`
			FillPolicy *fillPolicy   `json:"fillPolicy"`
		} `json:"downsampler"`
		Rate        opentsdb.Flag         `json:"rate"`
		RateOptions *opentsdb.RateOptions `json:"rateOptions,omitempty"`
	} `json:"time"`
	Filters     []expFilter  `json:"filters"`
	Metrics     []expMetric  `json:"metrics"`
	Expressions []expression `json:"expressions"`
	Outputs     []output     `json:"outputs"`
}

type expFilter struct {
	ID           opentsdb.Text     `json:"id"`
	Tags         []opentsdb.Filter `json:"tags"`
	ExplicitTags opentsdb.Flag     `json:"explicitTags"`
}

type expMetric struct {
	ID         opentsdb.Text `json:"id"`
	Metric     opentsdb.Text `json:"metric"`
	Filter     opentsdb.Text `json:"filter"`
	Aggregator opentsdb.Text `json:"aggregator,omitempty"`
	FillPolicy *fillPolicy   `json:"fillPolicy"`
}

type expression struct {
	ID   opentsdb.Text `json:"id"`
	Expr opentsdb.Text `json:"expr"`
	Join struct {
		Operator       opentsdb.Text  `json:"operator"`
		UseQueryTags   opentsdb.Flag  `json:"useQueryTags"`
		IncludeAggTags *opentsdb.Flag `json:"includeAggTags"`
	} `json:"join"`
	FillPolicy *fillPolicy `json:"fillPolicy"`

	formula *formula
	join    join
}

type output struct {
	ID    opentsdb.Text `json:"id"`
	Alias opentsdb.Text `json:"alias,omitempty"`
}

type fillPolicy struct {
	Policy opentsdb.Text `json:"policy"`
	Value  opentsdb.Text `json:"value,omitempty"`
}

// value returns what stands in a gap.
func (f *fillPolicy) value() (float64, error) {
	if f == nil {
		return 0, nil
	}
	switch strings.ToLower(string(f.Policy)) {
	case "zero":
		return 0, nil
	case "nan", "null", "none":
		return math.NaN(), nil
	case "scalar", "":
		if v, ok := gts.ParseDouble([]byte(cmp.Or(f.Value, "0"))); ok {
			return v, nil
		}
	}
	return 0, fault.Invalid.Errorf("Invalid fill policy %q with value %q: want zero, nan, null, or scalar and a number",
		gts.Excerpt(string(f.Policy)), gts.Excerpt(string(f.Value)))
}

// Query checks the request, and returns a sub-query for each of its metrics.
func (x *Exp) Query() (*opentsdb.Query, error) {
	wanted := len(x.Expressions) + len(x.Outputs)
	if len(x.Metrics) == 0 || wanted == 0 {
		return nil, fault.Invalid.Errorf("Missing metrics, or both expressions and outputs")
	}
	if wanted > plan.MaxSubQueries {
		return nil, fault.TooLarge.Errorf("The request has %d expressions and outputs; the limit is %d", wanted, plan.MaxSubQueries)
	}
	q := &opentsdb.Query{Start: x.Time.Start, End: x.Time.End, Timezone: x.Time.Timezone}
	for _, m := range x.Metrics {
		sub, err := x.subQueryOf(&m)
		if err != nil {
			return nil, err
		}
		q.Queries = append(q.Queries, sub)
	}
	for i := range x.Expressions {
		if err := x.Expressions[i].parse(); err != nil {
			return nil, err
		}
	}
	// To evaluate on nothing finds the ids that are unknown or go round.
	_, err := x.Evaluate(Evaluation{}, make([][]*plan.Result, len(x.Metrics)))
	return q, err
}

func (x *Exp) subQueryOf(m *expMetric) (*opentsdb.SubQuery, error) {
	sub := &opentsdb.SubQuery{
		Metric:      m.Metric,
		Aggregator:  cmp.Or(m.Aggregator, x.Time.Aggregator),
		Downsample:  x.downsample(),
		Rate:        x.Time.Rate,
		RateOptions: x.Time.RateOptions,
	}
	i := slices.IndexFunc(x.Filters, func(f expFilter) bool { return f.ID == m.Filter })
	switch {
	case i >= 0:
		sub.Filters = x.Filters[i].Tags
		sub.ExplicitTags = x.Filters[i].ExplicitTags
	case m.Filter != "":
		const undefined = "Metric %q names the filter %q, which is not defined"
		return nil, fault.Invalid.Errorf(undefined, gts.Excerpt(string(m.ID)), gts.Excerpt(string(m.Filter)))
	}
	return sub, nil
}

// downsample returns the downsampler as /api/query writes it.
func (x *Exp) downsample() opentsdb.Text {
	d := x.Time.Downsampler
	if d == nil {
		return ""
	}
	text := d.Interval + "-" + d.Aggregator
	if d.FillPolicy != nil && !strings.EqualFold(string(d.FillPolicy.Policy), "scalar") {
		text += "-" + d.FillPolicy.Policy
	}
	return text
}

func (e *expression) parse() (err error) {
	operator := strings.ToLower(string(e.Join.Operator))
	if operator != "" && operator != "union" && operator != "intersection" {
		return fault.Invalid.Errorf("Unrecognized join operator %q: want union or intersection", gts.Excerpt(operator))
	}
	e.join = join{
		intersection: operator == "intersection", tabular: true,
		queryTags: bool(e.Join.UseQueryTags), ignoreAggregated: e.Join.IncludeAggTags != nil && !bool(*e.Join.IncludeAggTags),
	}
	e.formula, err = parseFormula(string(e.Expr))
	return err
}
