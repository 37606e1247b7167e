package promengine

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/util/kahansum"
)

// largestSummand is so low that no number of series can add up to an infinity.
const largestSummand = 1e290

// errMayOverflow says that a sum may depend on the order of its series, which is another in a fold than in Prometheus's engine.
var errMayOverflow = errors.New("a sum may overflow")

// canFold reports whether an aggregation can take its series one at a time.
func canFold(a *parser.AggregateExpr) bool {
	switch a.Op {
	case parser.SUM, parser.AVG, parser.MIN, parser.MAX, parser.COUNT, parser.GROUP:
		return true
	}
	return false
}

// groupingOf returns the filter of the labels by which an aggregation groups series that have those which another keeps.
func groupingOf(a *parser.AggregateExpr, input labelFilter) labelFilter {
	if a.Without {
		return func(key string) bool { return isNoMetadata(key) && !slices.Contains(a.Grouping, key) }
	}
	return func(key string) bool { return slices.Contains(a.Grouping, key) && input.keeps(key) }
}

// fold aggregates rows as their batches are done. It takes them in the order of the batches, so that a sum is the same in every run.
// add is safe for concurrent use.
type fold struct {
	op     parser.ItemType
	reader *reader

	// mu guards the fields below it.
	mu      sync.Mutex
	groups  []group
	groupOf map[Name]int
	// early holds the batches that were done before their turn, which is next's.
	early map[int]*doneBatch
	next  int
}

// doneBatch is the rows of one, and the name of each series' group.
type doneBatch struct {
	slider *slider
	names  []Name
}

// group has a total for each step, from first on, at which any of its series has a value.
type group struct {
	name   Name
	first  int64
	totals []total
}

type total struct {
	count               int
	value, compensation float64
}

func newFold(op parser.ItemType, r *reader) *fold {
	return &fold{op: op, reader: r, groupOf: map[Name]int{}, early: map[int]*doneBatch{}}
}

// add takes over the slider of a batch, and has the job count what the fold holds.
func (f *fold) add(batch *roster, s *slider) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.early[batch.number] = &doneBatch{slider: s, names: batch.names}
	more := len(s.values)
	for due := f.early[f.next]; due != nil; due = f.early[f.next] {
		delete(f.early, f.next)
		f.next++
		for _, r := range due.slider.rows {
			totals, err := f.addRow(due.names[r.series], r.values)
			if err != nil {
				return err
			}
			more += totals - len(r.values)
		}
		f.reader.sliders.Put(due.slider)
	}
	return f.reader.Job.Hold(more)
}

// addRow adds the values of a row to the group of a name, and returns how many totals that has taken.
func (f *fold) addRow(n Name, values []stepValue) (totals int, err error) {
	index, known := f.groupOf[n]
	if !known {
		index = len(f.groups)
		f.groupOf[n] = index
		f.groups = append(f.groups, group{name: n})
	}
	g := &f.groups[index]
	totals = g.cover(values[len(values)-1].step, values[0].step)
	return totals, g.add(f.op, values)
}

// foldResult aggregates what has been computed already. It returns nil if only Prometheus's engine can.
func (r *reader) foldResult(a *parser.AggregateExpr, operand *result, steps grid) (*result, error) {
	f := newFold(a.Op, r)
	var values []stepValue
	for i, group := range operand.names(groupingOf(a, nil)) {
		values = values[:0]
		for _, sample := range slices.Backward(operand.series[i].samples) {
			values = append(values, stepValue{step: steps.indexBy(sample.T), value: sample.F})
		}
		totals, err := f.addRow(group, values)
		if errors.Is(err, errMayOverflow) {
			return nil, nil
		}
		if err := r.Job.Hold(totals); err != nil {
			return nil, err
		}
	}
	return sortedResult(f.outcomes(steps)), nil
}

// cover has totals for the steps from first to last, and returns how many it has added.
func (g *group) cover(first, last int64) int {
	had := len(g.totals)
	if had == 0 {
		g.first = first
	}
	if first < g.first {
		g.totals = slices.Concat(make([]total, g.first-first), g.totals)
		g.first = first
	}
	if short := last - g.first + 1 - int64(len(g.totals)); short > 0 {
		g.totals = append(g.totals, make([]total, short)...)
	}
	return len(g.totals) - had
}

// add takes in the values of a row, whose steps are covered. A NaN is an extreme only where there is nothing else.
func (g *group) add(op parser.ItemType, values []stepValue) error {
	for _, v := range values {
		t := &g.totals[v.step-g.first]
		t.count++
		switch {
		case op == parser.SUM || op == parser.AVG:
			if size := math.Abs(v.value); size > largestSummand && !math.IsInf(size, 1) {
				return errMayOverflow
			}
			t.value, t.compensation = kahansum.Inc(v.value, t.value, t.compensation)
		case t.count == 1, math.IsNaN(t.value), op == parser.MAX && v.value > t.value, op == parser.MIN && v.value < t.value:
			t.value = v.value
		}
	}
	return nil
}

// outcomes returns a series for each group. Every batch must have been added.
func (f *fold) outcomes(steps grid) []outcome {
	result := make([]outcome, len(f.groups))
	for i, g := range f.groups {
		samples := make([]promql.FPoint, 0, len(g.totals))
		for j, t := range g.totals {
			if t.count > 0 {
				samples = append(samples, promql.FPoint{T: steps.at(g.first + int64(j)), F: t.result(f.op)})
			}
		}
		result[i] = outcome{name: g.name, samples: samples}
		f.groups[i] = group{}
	}
	return result
}

func (t total) result(op parser.ItemType) float64 {
	count := float64(t.count)
	switch op {
	case parser.SUM:
		return t.value + t.compensation
	case parser.AVG:
		return t.value/count + t.compensation/count
	case parser.COUNT:
		return count
	case parser.GROUP:
		return 1
	}
	return t.value
}
