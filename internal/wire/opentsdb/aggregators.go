package opentsdb

import (
	"regexp"
	"strings"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/pkg/gts"
)

// unmerged is the aggregator that gives one result for each series.
const unmerged = "none"

// Aggregators returns the name of each.
func Aggregators() []string {
	names := strings.Fields("avg count dev diff first last max median mimmax mimmin min mult none pfsum squareSum sum zimsum")
	for _, p := range []string{"p50", "p75", "p90", "p95", "p99", "p999"} {
		names = append(names, p, "e"+p+"r3", "e"+p+"r7")
	}
	return names
}

var percentileForm = regexp.MustCompile(`^p(50|75|90|95|99|999)$|^ep(50|75|90|95|99|999)(r3|r7)$`)

// aggregator returns what a name reduces with, and what it takes for a series that has a gap.
func aggregator(name string) (compute.Reducer, compute.Gap, error) {
	if m := percentileForm.FindStringSubmatch(name); m != nil {
		percent := map[string]float64{"50": 50, "75": 75, "90": 90, "95": 95, "99": 99, "999": 99.9}[m[1]+m[2]]
		return compute.Quantile(percent/100, map[string]compute.Estimator{"": compute.R6, "r3": compute.R3, "r7": compute.R7}[m[3]]), compute.GapLinear, nil
	}
	a, known := map[string]struct {
		reducer func() compute.Reducer
		gap     compute.Gap
	}{
		"sum": {compute.Sum, compute.GapLinear}, "avg": {compute.Mean, compute.GapLinear}, "min": {compute.Min, compute.GapLinear},
		"max": {compute.Max, compute.GapLinear}, "mult": {compute.Product, compute.GapLinear}, "dev": {compute.Deviation, compute.GapLinear},
		"median": {compute.Median, compute.GapLinear}, "diff": {compute.Change, compute.GapLinear},
		"zimsum": {compute.Sum, compute.GapZero}, "squareSum": {compute.SumOfSquares, compute.GapZero}, "count": {compute.Count, compute.GapZero},
		"first": {compute.First, compute.GapZero}, "last": {compute.Last, compute.GapZero},
		"mimmin": {compute.Min, compute.GapNothing}, "mimmax": {compute.Max, compute.GapNothing},
		"pfsum": {compute.Sum, compute.GapPrevious}, unmerged: {compute.First, compute.GapNothing},
	}[name]
	if !known {
		return compute.Reducer{}, 0, invalid("No such aggregation function: %q; /api/aggregators lists them", gts.Excerpt(name))
	}
	return a.reducer(), a.gap, nil
}
