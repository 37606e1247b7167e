package opentsdb

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Plan is a sub-query that has been checked.
type Plan struct {
	*SubQuery
	Compute compute.Plan
	// Selector finds the series, unless there are IDs, and Takes has the last word on each.
	Selector gts.Selector
	IDs      []keys.ID

	index   int
	nulls   bool
	tagKeys []string // that a series must have, sorted
	groupBy []string
}

// Plans checks the query, and returns a plan for each sub-query.
func (q *Query) Plans(now time.Time) ([]*Plan, error) {
	dates, err := Zone(q.Timezone, time.Local)
	if err != nil {
		return nil, err
	}
	buckets, _ := Zone(q.Timezone, time.UTC)
	span, err := parseRange(q.Start, q.End, dates, now)
	if err != nil {
		return nil, err
	} else if len(q.Queries) == 0 || slices.Contains(q.Queries, nil) {
		return nil, invalid("Missing queries: give m=aggregator:metric, or queries in the body")
	} else if len(q.Queries) > maxSubQueries {
		return nil, fault.TooLarge.Errorf("The request has %d sub-queries; the limit is %d", len(q.Queries), maxSubQueries)
	}
	plans := make([]*Plan, len(q.Queries))
	for i, sub := range q.Queries {
		p := &Plan{SubQuery: sub, index: i, Compute: compute.Plan{Range: span, Window: windowOf(span, 0)}}
		if err := cmp.Or(p.planSeries(), p.planValues(bool(q.UseCalendar), buckets)); err != nil {
			return nil, err
		}
		plans[i] = p
	}
	return plans, nil
}

func (p *Plan) planSeries() (err error) {
	if len(p.TSUIDs) > 0 {
		p.IDs, err = ParseTSUIDs(p.TSUIDs)
		return err
	} else if p.Metric == "" {
		return invalid("Missing the metric or tsuids, provide at least one")
	} else if len(p.Filters) > gts.MaxMatchers {
		return fault.TooLarge.Errorf("A sub-query has %d filters; the limit is %d", len(p.Filters), gts.MaxMatchers)
	}
	p.Selector.Class.Value = string(p.Metric)
	for _, f := range p.Filters {
		m, err := f.matcher()
		if err != nil {
			return err
		} else if !f.takesAll() {
			p.Selector.Matchers = append(p.Selector.Matchers, m)
		}
		if p.tagKeys = append(p.tagKeys, m.Key); f.GroupBy {
			p.groupBy = append(p.groupBy, m.Key)
		}
	}
	slices.Sort(p.groupBy)
	p.tagKeys = slices.Compact(slices.Sorted(slices.Values(p.tagKeys)))
	return nil
}

func (p *Plan) planValues(calendar bool, zone *time.Location) (err error) {
	c := &p.Compute
	if p.Aggregator == "" {
		return invalid("Missing the aggregation function")
	} else if c.Reducer, c.Gap, err = aggregator(string(p.Aggregator)); err != nil {
		return err
	}
	if p.Rate {
		o := cmp.Or(p.RateOptions, &RateOptions{CounterMax: math.MaxInt64})
		c.Rate = &compute.Rate{Counter: bool(o.Counter), DropFalls: bool(o.DropResets), Max: int64(o.CounterMax), Reset: int64(o.ResetValue)}
		c.Gap = compute.GapPrevious
	}
	if p.Downsample != "" {
		var fill string
		fill, err = downsample(c, string(p.Downsample), calendar, zone)
		p.nulls = fill == "null"
	}
	return err
}

// Takes reports whether a series that the selector or the ids gave belongs to the sub-query. Attributes are not tags.
func (p *Plan) Takes(s *record.Series) bool {
	for _, key := range p.tagKeys {
		if _, ok := s.Labels.Get(key); !ok {
			return false
		}
	}
	return !bool(p.ExplicitTags) || len(p.tagKeys) == 0 || len(p.tagKeys) == len(s.Labels)
}

// Unseen returns the names that the sub-query needs to exist, and that none of its series shows to.
func (p *Plan) Unseen(series []*record.Series) map[NameKind][]string {
	unseen := map[NameKind][]string{}
	if len(p.IDs) > 0 {
		return nil
	} else if len(series) == 0 {
		unseen[Metrics], unseen[TagKeys] = []string{string(p.Metric)}, p.tagKeys
	}
	for _, f := range p.Filters {
		if strings.EqualFold(string(f.Type), "literal_or") {
			seen := map[string]bool{}
			for _, s := range series {
				value, _ := s.Labels.Get(string(f.Tagk))
				seen[value] = true
			}
			unseen[TagValues] = append(unseen[TagValues], slices.DeleteFunc(f.literals(), func(value string) bool { return seen[value] })...)
		}
	}
	return unseen
}

// CompareSeries orders series by metric, then by tags.
func CompareSeries(a, b *record.Series) int {
	return cmp.Or(strings.Compare(a.Class, b.Class), compareTags(a.Labels, b.Labels))
}

func compareTags(a, b gts.Labels) int {
	return slices.CompareFunc(a, b, func(a, b gts.Label) int {
		if a.Key != b.Key {
			return strings.Compare(a.Key, b.Key)
		}
		return strings.Compare(a.Value, b.Value)
	})
}

// Group sorts the series, and returns the indexes of each group's.
func (p *Plan) Group(series []*record.Series) (groups [][]int) {
	slices.SortFunc(series, CompareSeries)
	byValues, names := map[string]int{}, []string{}
	var name []byte
	for i, s := range series {
		name = name[:0]
		for _, key := range p.groupBy {
			value, _ := s.Labels.Get(key)
			name = append(append(name, strings.ReplaceAll(value, "\x00", "\x00\x01")...), 0, 0)
		}
		if p.Aggregator == unmerged {
			groups = append(groups, []int{i})
		} else if at, known := byValues[string(name)]; known {
			groups[at] = append(groups[at], i)
		} else {
			byValues[string(name)], names, groups = len(groups), append(names, string(name)), append(groups, []int{i})
		}
	}
	if p.Aggregator == unmerged {
		return groups
	}
	slices.Sort(names)
	sorted := make([][]int, len(groups))
	for i, name := range names {
		sorted[i] = groups[byValues[name]]
	}
	return sorted
}
