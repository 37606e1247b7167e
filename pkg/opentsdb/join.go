package opentsdb

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/compute"
	"github.com/weftdb/weft/pkg/gts"
)

// Evaluation is what expressions need of the job that they are part of.
type Evaluation struct {
	Context context.Context
	Job     *compute.Job
}

// hold accounts for points that an expression makes.
func (e Evaluation) hold(points int) error { return cmp.Or(e.Job.Hold(points), e.Context.Err()) }

// operand is the results that one variable stands for.
type operand struct {
	results []*Result
	// fill is its value where it has none.
	fill float64
}

// join says which results of some operands belong together.
type join struct {
	// intersection leaves out tags that some operand lacks.
	intersection bool
	// queryTags compares only the tags that the sub-queries filter on, and ignoreAggregated leaves the aggregated keys out.
	queryTags, ignoreAggregated bool
}

// keyOf returns what a result is paired by. An aggregated key comes after the tags, with no value.
func (j join) keyOf(r *Result) gts.Labels {
	key := slices.Clone(r.Tags)
	if j.queryTags {
		key = slices.DeleteFunc(key, func(l gts.Label) bool { return !slices.Contains(r.Plan.tagKeys, l.Key) })
	}
	for i := 0; i < len(r.AggregateTags) && !j.ignoreAggregated; i++ {
		key = append(key, gts.Label{Key: r.AggregateTags[i]})
	}
	return key
}

// pair returns rows, sorted by tags, that have for each operand a result or nil.
func (j join) pair(operands []operand) (rows [][]*Result, err error) {
	type entry struct {
		key     gts.Labels
		operand int
		result  *Result
	}
	var entries []entry
	for i, o := range operands {
		for _, r := range o.results {
			entries = append(entries, entry{j.keyOf(r), i, r})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return compareTags(a.key, b.key) })
	for i, e := range entries {
		if i == 0 || compareTags(entries[i-1].key, e.key) != 0 {
			rows = append(rows, make([]*Result, len(operands)))
		} else if entries[i-1].operand == e.operand {
			return nil, invalid("Two results of %q have the same tags, so they cannot be paired with another's", gts.Excerpt(e.result.Metric))
		}
		rows[len(rows)-1][e.operand] = e.result
	}
	if j.intersection {
		rows = slices.DeleteFunc(rows, func(row []*Result) bool { return slices.Contains(row, nil) })
	}
	return rows, nil
}

// combine pairs the operands' results by tags and their points by time. Each result is named after the first operand that it has.
func (e Evaluation) combine(operands []operand, j join, t term) ([]*Result, error) {
	rows, err := j.pair(operands)
	results := make([]*Result, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		columns := make([]gts.Points, len(operands))
		for k, r := range slices.Backward(rows[i]) {
			if r != nil {
				columns[k], results[i] = r.Points, new(*r)
			}
		}
		var out gts.Points
		err = compute.Align(columns, func(at int64, values []float64) error {
			for k, v := range values {
				if math.IsNaN(v) {
					values[k] = operands[k].fill
				}
			}
			compute.AppendFloat(&out, at, t(values))
			return e.hold(1)
		})
		results[i].Points = out
	}
	return results, err
}
