package promengine

import (
	"errors"
	"math"
	"slices"
	"sync"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/schema"
	"github.com/prometheus/prometheus/util/kahansum"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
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

// fold aggregates rows as their batches are done. It takes them in the order of the batches, so that a sum is the same in every run.
// add is safe for concurrent use.
type fold struct {
	op     parser.ItemType
	series []*record.Series
	keeps  func(key string) bool
	job    *compute.Job
	// groupOf has the index of each series' group, and firsts the first series of each group.
	groupOf, firsts []int

	// mu guards the fields below it.
	mu     sync.Mutex
	groups []group
	// early holds the rows of the batches that were done before their turn, which is next's.
	early map[int][]row
	next  int
}

// group has a total for each step, from first on, at which any of its series has a value.
type group struct {
	first  int64
	totals []total
}

type total struct {
	count               int
	value, compensation float64
}

// newFold returns one for series of whose labels the rows have those that inputKeeps accepts, or all if it is nil.
func newFold(a *parser.AggregateExpr, series []*record.Series, inputKeeps func(string) bool, job *compute.Job) *fold {
	keeps := func(key string) bool {
		if a.Without {
			return !schema.IsMetadataLabel(key) && !slices.Contains(a.Grouping, key)
		}
		return slices.Contains(a.Grouping, key) && (inputKeeps == nil || inputKeeps(key))
	}
	f := &fold{op: a.Op, series: series, keeps: keeps, job: job, early: map[int][]row{}}
	f.groupOf, f.firsts = groupsOf(series, keeps)
	f.groups = make([]group, len(f.firsts))
	return f
}

// groupsOf sorts series out by the labels whose keys keep accepts. It returns the index of each one's group, and each group's first series.
func groupsOf(series []*record.Series, keep func(key string) bool) (groupOf, firsts []int) {
	const separator = 0xff // which is no part of UTF-8
	groupOf = make([]int, len(series))
	byKey := map[string]int{}
	var n namer
	var key []byte
	for i, s := range series {
		key = key[:0]
		for _, l := range n.kept(s, keep) {
			key = append(append(key, l.Key...), separator)
			key = append(append(key, l.Value...), separator)
		}
		index, known := byKey[string(key)]
		if !known {
			index = len(firsts)
			byKey[string(key)] = index
			firsts = append(firsts, i)
		}
		groupOf[i] = index
	}
	return groupOf, firsts
}

// add takes the rows of a batch, and has the job count what the fold holds.
func (f *fold) add(batch int, rows []row) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.early[batch] = rows
	more := 0
	for _, r := range rows {
		more += len(r.values)
	}
	for due, done := f.early[f.next]; done; due, done = f.early[f.next] {
		delete(f.early, f.next)
		f.next++
		for _, r := range due {
			g := &f.groups[f.groupOf[r.series]]
			more += g.cover(r.values[len(r.values)-1].step, r.values[0].step) - len(r.values)
			if err := g.add(f.op, r.values); err != nil {
				return err
			}
		}
	}
	return f.job.Hold(more)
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

// result returns a series for each group, which may be empty. Every batch must have been added.
func (f *fold) result(steps grid) promql.Matrix {
	result := make(promql.Matrix, len(f.groups))
	var n namer
	for i, g := range f.groups {
		if len(g.totals) == 0 {
			continue
		}
		samples := make([]promql.FPoint, 0, len(g.totals))
		for j, t := range g.totals {
			if t.count > 0 {
				samples = append(samples, promql.FPoint{T: steps.at(g.first + int64(j)), F: t.result(f.op)})
			}
		}
		result[i] = promql.Series{Metric: n.name(f.series[f.firsts[i]], f.keeps), Floats: samples}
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
