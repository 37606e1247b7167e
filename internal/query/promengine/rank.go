package promengine

import (
	"math"
	"slices"

	"github.com/prometheus/prometheus/promql/parser"
)

// mostRanked is the largest topk or bottomk whose operand is thinned out. A larger one would leave out too little to pay for it.
const mostRanked = 1000

// ranking is a topk or a bottomk.
type ranking struct {
	places int
	// sign is -1 for a bottomk.
	sign     float64
	grouping labelFilter
}

// rankingOf returns an aggregation as a ranking, or nil if it is none with a fixed number of places.
func rankingOf(a *parser.AggregateExpr) *ranking {
	places, isFixed := a.Param.(*parser.NumberLiteral)
	if !isFixed || !(places.Val >= 1 && places.Val <= mostRanked) {
		return nil
	}
	r := &ranking{places: int(places.Val), sign: 1}
	switch a.Op {
	case parser.BOTTOMK:
		r.sign = -1
	case parser.TOPK:
	default:
		return nil
	}
	// The engine may also leave out the metric's name. Finer groups than its own keep more series, which does no harm.
	r.grouping = func(key string) bool { return slices.Contains(a.Grouping, key) != a.Without }
	return r
}

// thin leaves out of a result the series that, at each of their steps, have no more than the places before them
// already have. Prometheus's engine would pass over those, so it ranks the others as it would all, ties included.
func (r *ranking) thin(operand *result) {
	// leaders has, by group and time, the best values so far, the worst first.
	leaders := map[Name]map[int64][]float64{}
	var group []byte
	operand.series = slices.DeleteFunc(operand.series, func(o outcome) bool {
		group = o.name.appendKept(group[:0], r.grouping)
		byTime := leaders[Name(group)]
		if byTime == nil {
			byTime = map[int64][]float64{}
			leaders[Name(group)] = byTime
		}
		contends := false
		for _, sample := range o.samples {
			best, v := byTime[sample.T], r.sign*sample.F
			isFull := len(best) == r.places
			if isFull && !(v > best[0]) {
				continue
			}
			contends = true
			if math.IsNaN(v) { // which holds a place only until a number comes
				continue
			}
			if isFull {
				best = slices.Delete(best, 0, 1)
			}
			at, _ := slices.BinarySearch(best, v)
			byTime[sample.T] = slices.Insert(best, at, v)
		}
		return !contends
	})
}
