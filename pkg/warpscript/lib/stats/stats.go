// Package stats is WarpScript's functions of statistics.
package stats

import (
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "stats", Help: "Statistics and outliers", Functions: slices.Concat(
		moments(), scalings(), frequencies(), distributions(), regressions(), outliers(), seasonalOutliers(),
	)}
}

// of starts an example with a series of those values, at the ticks from 0.
func of(values string) string { return "[] [] [] [] [ " + values + " ] MAKEGTS " }

// someNumbers returns a copy of the values of a series, which must be at least one number.
func someNumbers(s *ws.Stack, g *ws.Series) []float64 {
	if g.Len() == 0 {
		s.Failf("expects a series that has points")
	}
	return series.Numbers(s, g)
}
