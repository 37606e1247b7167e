package promengine

import (
	"slices"

	"github.com/prometheus/prometheus/promql"
)

// result is the value of an expression on a grid. Its series are sorted by name, and no two have the same.
type result struct{ series []outcome }

// outcome is a series of a result. It has at least one sample.
type outcome struct {
	name    Name
	samples []promql.FPoint
}

// sortedResult returns that of some series, whose names differ.
func sortedResult(series []outcome) *result {
	sortByText(series, func(o *outcome) Name { return o.name })
	return &result{series: series}
}

// withoutEmpty returns the result of some sorted series, of which some may have no sample.
func withoutEmpty(series []outcome) *result {
	return &result{series: slices.DeleteFunc(series, func(o outcome) bool { return len(o.samples) == 0 })}
}

// names returns, for each series, the name of those of its labels that a filter keeps.
func (r *result) names(filter labelFilter) []Name {
	var n namer
	for _, o := range r.series {
		n.text = o.name.appendKept(n.text, filter)
		n.ends = append(n.ends, len(n.text))
	}
	return n.appendMade(nil)
}
