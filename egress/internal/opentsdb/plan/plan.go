// Package plan says what an OpenTSDB query means: which series each sub-query takes, how they are grouped, what package
// compute is to make of them, and how its results are named and sent. It reads nothing itself.
package plan

import (
	"math"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// MaxSubQueries bounds the sub-queries of one request, expressions included.
const MaxSubQueries = 1000

// Plan is a sub-query that has been checked.
type Plan struct {
	Compute compute.Plan
	// Selection finds at least the sub-query's series, and Takes has the last word on each.
	Selection query.Selection
	// TagKeys is those that a series must have, sorted.
	TagKeys []string

	asked   *opentsdb.SubQuery
	index   int // among the request's sub-queries
	groupBy []string
	// nulls says that NaN is sent as null.
	nulls bool
}

// All checks a query, and returns a plan for each of its sub-queries.
func All(q *opentsdb.Query, now time.Time) ([]*Plan, error) {
	dateZone, err := opentsdb.Zone(q.Timezone, time.Local)
	if err != nil {
		return nil, err
	}
	bucketZone := dateZone
	if q.Timezone == "" {
		bucketZone = time.UTC
	}
	span, err := opentsdb.ParseRange(q.Start, q.End, dateZone, now)
	if err != nil {
		return nil, err
	}
	if len(q.Queries) == 0 || slices.Contains(q.Queries, nil) {
		return nil, fault.Invalid.Errorf("Missing queries: give m=aggregator:metric, or queries in the body")
	}
	if len(q.Queries) > MaxSubQueries {
		return nil, fault.TooLarge.Errorf("The request has %d sub-queries; the limit is %d", len(q.Queries), MaxSubQueries)
	}
	plans := make([]*Plan, len(q.Queries))
	for i, sub := range q.Queries {
		p := &Plan{asked: sub, index: i, Compute: compute.Plan{Range: span, Window: windowOf(span, 0), WideWaves: true}}
		if err := p.planSeries(); err != nil {
			return nil, err
		}
		if err := p.planValues(bool(q.UseCalendar), bucketZone); err != nil {
			return nil, err
		}
		plans[i] = p
	}
	return plans, nil
}

// planSeries sets Selection, TagKeys and groupBy.
func (p *Plan) planSeries() error {
	sub := p.asked
	if len(sub.TSUIDs) > 0 {
		ids, err := opentsdb.ParseTSUIDs(sub.TSUIDs)
		p.Selection = query.Among(ids)
		return err
	}
	if sub.Metric == "" {
		return fault.Invalid.Errorf("Missing the metric or tsuids, provide at least one")
	}
	if len(sub.Filters) > gts.MaxMatchers {
		return fault.TooLarge.Errorf("A sub-query has %d filters; the limit is %d", len(sub.Filters), gts.MaxMatchers)
	}
	selector := gts.Selector{Class: gts.Matcher{Value: string(sub.Metric)}}
	for _, f := range sub.Filters {
		m, err := matcherOf(&f)
		if err != nil {
			return err
		}
		if !takesAll(&f) {
			selector.Matchers = append(selector.Matchers, m)
		}
		p.TagKeys = append(p.TagKeys, m.Key)
		if f.GroupBy {
			p.groupBy = append(p.groupBy, m.Key)
		}
	}
	p.Selection = query.Matching(selector)
	slices.Sort(p.groupBy)
	slices.Sort(p.TagKeys)
	p.TagKeys = slices.Compact(p.TagKeys)
	return nil
}

// planValues sets the aggregator, the rate and the downsample.
func (p *Plan) planValues(calendar bool, zone *time.Location) error {
	sub := p.asked
	if sub.Aggregator == "" {
		return fault.Invalid.Errorf("Missing the aggregation function")
	}
	reducer, gap, err := aggregator(string(sub.Aggregator))
	if err != nil {
		return err
	}
	p.Compute.Reducer = reducer
	p.Compute.Gap = gap
	if sub.Rate {
		p.Compute.Rate = rateOf(sub.RateOptions)
		p.Compute.Gap = compute.GapPrevious
	}
	if sub.Downsample == "" {
		return nil
	}
	return p.planDownsample(string(sub.Downsample), calendar, zone)
}

func rateOf(o *opentsdb.RateOptions) *compute.Rate {
	if o == nil {
		return &compute.Rate{Max: math.MaxInt64}
	}
	return &compute.Rate{Counter: bool(o.Counter), DropFalls: bool(o.DropResets), Max: int64(o.CounterMax), Reset: int64(o.ResetValue)}
}
