package promengine

import "github.com/prometheus/prometheus/promql/parser"

// grid is the times at which an expression is evaluated, in milliseconds.
type grid struct {
	first, step int64
	steps       int64
}

func gridOf(s *parser.EvalStmt) grid {
	return gridUpTo(s.Start.UnixMilli(), s.End.UnixMilli(), max(1, s.Interval.Milliseconds()))
}

func gridUpTo(first, end, step int64) grid {
	g := grid{first: first, step: step}
	g.steps = max(0, g.indexBy(end)+1)
	return g
}

func (g grid) at(index int64) int64 { return g.first + index*g.step }

func (g grid) last() int64 { return g.at(g.steps - 1) }

// indexBy returns the index of the last step that is not after a time, were there steps without end on both sides.
func (g grid) indexBy(t int64) int64 {
	index := (t - g.first) / g.step
	if g.at(index) > t {
		index--
	}
	return index
}

// within returns the grid of a subquery that is evaluated on g: the multiples of its step that lie in any of its ranges.
func (g grid) within(subquery *parser.SubqueryExpr) grid {
	if subquery.Timestamp != nil {
		g = grid{first: *subquery.Timestamp, step: 1, steps: 1}
	}
	multiples := grid{step: subqueryStep.Milliseconds()}
	if subquery.Step != 0 {
		multiples.step = max(1, subquery.Step.Milliseconds())
	}
	offset := subquery.OriginalOffset.Milliseconds()
	before := g.first - offset - subquery.Range.Milliseconds()
	return gridUpTo(multiples.at(multiples.indexBy(before)+1), g.last()-offset, multiples.step)
}
