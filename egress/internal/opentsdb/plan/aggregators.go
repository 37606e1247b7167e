package plan

import (
	"regexp"
	"strconv"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/pkg/gts"
)

// unmerged is the aggregator that gives one result for each series.
const unmerged = "none"

// aggregator returns what a name reduces with, and what it takes for a series that has a gap.
func aggregator(name string) (compute.Reducer, compute.Gap, error) {
	switch name {
	case "sum":
		return compute.Sum(), compute.GapLinear, nil
	case "avg":
		return compute.Mean(), compute.GapLinear, nil
	case "min":
		return compute.Min(), compute.GapLinear, nil
	case "max":
		return compute.Max(), compute.GapLinear, nil
	case "mult":
		return compute.Product(), compute.GapLinear, nil
	case "dev":
		return compute.Deviation(), compute.GapLinear, nil
	case "median":
		return compute.Median(), compute.GapLinear, nil
	case "diff":
		return compute.Change(), compute.GapLinear, nil
	case "zimsum":
		return compute.Sum(), compute.GapZero, nil
	case "squareSum":
		return compute.SumOfSquares(), compute.GapZero, nil
	case "count":
		return compute.Count(), compute.GapZero, nil
	case "first":
		return compute.First(), compute.GapZero, nil
	case "last":
		return compute.Last(), compute.GapZero, nil
	case "mimmin":
		return compute.Min(), compute.GapNothing, nil
	case "mimmax":
		return compute.Max(), compute.GapNothing, nil
	case "pfsum":
		return compute.Sum(), compute.GapPrevious, nil
	case unmerged:
		return compute.First(), compute.GapNothing, nil
	}
	if reducer, ok := percentile(name); ok {
		return reducer, compute.GapLinear, nil
	}
	return compute.Reducer{}, 0, fault.Invalid.Errorf("No such aggregation function: %q; /api/aggregators lists them", gts.Excerpt(name))
}

var percentileForm = regexp.MustCompile(`^p(50|75|90|95|99|999)$|^ep(50|75|90|95|99|999)(r3|r7)$`)

// percentile reads a name such as p99 or ep999r7.
func percentile(name string) (compute.Reducer, bool) {
	m := percentileForm.FindStringSubmatch(name)
	if m == nil {
		return compute.Reducer{}, false
	}
	percent, _ := strconv.ParseFloat(m[1]+m[2], 64) // the form has only digits there
	if percent == 999 {
		percent = 99.9
	}
	switch m[3] {
	case "r3":
		return compute.Quantile(percent/100, compute.R3), true
	case "r7":
		return compute.Quantile(percent/100, compute.R7), true
	default:
		return compute.Quantile(percent/100, compute.R6), true
	}
}
