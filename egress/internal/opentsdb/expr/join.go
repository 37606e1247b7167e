package expr

import (
	"context"
	"math"
	"slices"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/pkg/gts"
)

// Evaluation is what expressions need of the job that they are part of.
type Evaluation struct {
	Context context.Context
	Job     *compute.Job
}

// hold accounts for points that an expression makes.
func (e Evaluation) hold(points int) error {
	if err := e.Job.Hold(points); err != nil {
		return err
	}
	return e.Context.Err()
}

// operand is the results that one variable stands for.
type operand struct {
	results []*plan.Result
	// fill is its value in a gap of a result. Where it has no result at all, it is 0.
	fill float64
}

// join says which results of some operands belong together.
type join struct {
	// intersection leaves out tags that some operand lacks.
	intersection bool
	// queryTags compares only the tags that the sub-queries filter on, and ignoreAggregated leaves the aggregated keys out.
	queryTags, ignoreAggregated bool
	// tabular gives every result a value at each time at which any has one.
	tabular bool
}

// keyOf returns what a result is paired by. An aggregated key comes after the tags, with no value.
func (j join) keyOf(r *plan.Result) gts.Labels {
	key := slices.Clone(r.Tags)
	if j.queryTags {
		key = slices.DeleteFunc(key, func(l gts.Label) bool { return !slices.Contains(r.Plan.TagKeys, l.Key) })
	}
	if j.ignoreAggregated {
		return key
	}
	for _, aggregated := range r.AggregateTags {
		key = append(key, gts.Label{Key: aggregated})
	}
	return key
}

// pair returns rows, sorted by tags, that have for each operand a result or nil.
func (j join) pair(operands []operand) (rows [][]*plan.Result, err error) {
	type entry struct {
		key     gts.Labels
		operand int
		result  *plan.Result
	}
	var entries []entry
	for i, o := range operands {
		for _, r := range o.results {
			entries = append(entries, entry{key: j.keyOf(r), operand: i, result: r})
		}
	}
	slices.SortStableFunc(entries, func(a, b entry) int { return plan.CompareTags(a.key, b.key) })
	for i, e := range entries {
		switch {
		case i == 0 || plan.CompareTags(entries[i-1].key, e.key) != 0:
			rows = append(rows, make([]*plan.Result, len(operands)))
		case entries[i-1].operand == e.operand:
			return nil, fault.Invalid.Errorf("Two results of %q have the same tags, so they cannot be paired with another's",
				gts.Excerpt(e.result.Metric))
		}
		rows[len(rows)-1][e.operand] = e.result
	}
	if j.intersection {
		rows = slices.DeleteFunc(rows, func(row []*plan.Result) bool { return slices.Contains(row, nil) })
		if len(rows) == 0 && len(entries) > 0 {
			return nil, fault.Invalid.Errorf("No intersections found: no tags are common to the results of all the expression's ids")
		}
	}
	return rows, nil
}

// combine pairs the operands' results by tags and their points by time. Each result is named after the first operand that it has.
func (e Evaluation) combine(operands []operand, j join, t term) (results []*plan.Result, err error) {
	rows, err := j.pair(operands)
	if err != nil {
		return nil, err
	}
	together := 1
	if j.tabular {
		together = max(1, len(rows))
	}
	for some := range slices.Chunk(rows, together) {
		more, err := e.combineRows(some, operands, t)
		if err != nil {
			return nil, err
		}
		results = append(results, more...)
	}
	return results, nil
}

// combineRows gives each row a result, with a value at each time at which any of the rows has one.
func (e Evaluation) combineRows(rows [][]*plan.Result, operands []operand, t term) ([]*plan.Result, error) {
	n := len(operands)
	results := make([]*plan.Result, len(rows))
	columns := make([]gts.Points, len(rows)*n)
	for i, row := range rows {
		for k, r := range slices.Backward(row) {
			if r != nil {
				columns[i*n+k] = r.Points
				results[i] = new(*r)
			}
		}
		results[i].Points = gts.Points{}
	}
	return results, compute.Align(columns, func(at int64, all []float64) error {
		for i, row := range rows {
			values := all[i*n:][:n]
			for k, v := range values {
				switch {
				case row[k] == nil:
					values[k] = 0
				case math.IsNaN(v):
					values[k] = operands[k].fill
				}
			}
			compute.AppendFloat(&results[i].Points, at, t(values))
		}
		return e.hold(len(rows))
	})
}
