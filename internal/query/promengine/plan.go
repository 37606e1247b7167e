package promengine

import (
	"context"
	"math"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// engineSampleBytes is about what Prometheus's engine takes for each sample that it is given, with the results on the way.
const engineSampleBytes = 48

// planner pushes down what it can of one query, and works out what Prometheus's engine needs for the rest.
type planner struct {
	reader   *reader
	lookback int64
	pushes   bool
	// limit is how many samples the engine may hold.
	limit int64

	notes annotations.Annotations
	// engineSamples is those that the engine gets from the pushdowns or makes for subqueries, and reserved those that the lease covers.
	engineSamples, reserved int64
	// mostSteps is the number of steps in the largest grid.
	mostSteps int64
}

// run returns the query's value if it is pushed down whole. Otherwise it puts the results of the pushdowns in the statement.
func (p *planner) run(ctx context.Context, s *parser.EvalStmt) (parser.Value, error) {
	g := gridOf(s)
	p.mostSteps = g.steps
	whole, err := p.pushDown(ctx, s.Expr, g, p.pushes, nil)
	switch {
	case err != nil:
		return nil, err
	case whole == nil:
		return nil, p.rewriteParts(ctx, s.Expr, g, p.pushes)
	case s.Interval != 0:
		return whole, nil
	}
	vector := make(promql.Vector, len(whole))
	for i, series := range whole {
		vector[i] = promql.Sample{Metric: series.Metric, T: g.first, F: series.Floats[0].F}
	}
	return vector, nil
}

// rewrite replaces an expression by its result if it can be pushed down, and otherwise does so with its parts.
// ranked, unless it is nil, is the ranking whose operand it is.
func (p *planner) rewrite(ctx context.Context, e *parser.Expr, g grid, pushes bool, ranked *ranking) error {
	result, err := p.pushDown(ctx, *e, g, pushes, ranked)
	if err != nil {
		return err
	}
	if result == nil {
		return p.rewriteParts(ctx, *e, g, pushes)
	}
	p.engineSamples += int64(result.TotalSamples())
	*e = &parser.VectorSelector{Series: endedAtGaps(result, g), PosRange: (*e).PositionRange()}
	return nil
}

func (p *planner) rewriteParts(ctx context.Context, e parser.Expr, g grid, pushes bool) error {
	var parts []*parser.Expr
	switch e := e.(type) {
	case *parser.ParenExpr:
		parts = append(parts, &e.Expr)
	case *parser.UnaryExpr:
		parts = append(parts, &e.Expr)
	case *parser.BinaryExpr:
		parts = append(parts, &e.LHS, &e.RHS)
	case *parser.AggregateExpr:
		if ranked := rankingOf(e); ranked != nil {
			return p.rewrite(ctx, &e.Expr, g, pushes, ranked)
		}
		parts = append(parts, &e.Expr, &e.Param)
	case *parser.Call:
		pushes = pushes && !looksAtSelectors(e)
		for i := range e.Args {
			parts = append(parts, &e.Args[i])
		}
	case *parser.StepInvariantExpr:
		pushes = false
		parts = append(parts, &e.Expr)
	case *parser.SubqueryExpr:
		g = g.within(e)
		if g.steps > p.limit {
			const tooMany = "a subquery has %d steps, and the limit is %d (--query-max-points); use a longer step"
			return fault.TooLarge.Errorf(tooMany, g.steps, p.limit)
		}
		p.engineSamples += g.steps
		p.mostSteps = max(p.mostSteps, g.steps)
		pushes = pushes && e.Timestamp == nil
		parts = append(parts, &e.Expr)
	}
	for _, part := range parts {
		if err := p.rewrite(ctx, part, g, pushes, nil); err != nil {
			return err
		}
	}
	return nil
}

// looksAtSelectors reports whether a function takes more from a selector than its values: its matchers, or its samples' own times.
func looksAtSelectors(call *parser.Call) bool {
	switch call.Func.Name {
	case "info":
		return true
	case "absent", "timestamp", "start_timestamp":
		_, isSelector := call.Args[0].(*parser.VectorSelector)
		return isSelector
	}
	return false
}

// pushDown returns the value of an expression on a grid, sorted by labels, or nil if the engine must evaluate it.
// For a ranking it leaves out series that cannot win a place.
func (p *planner) pushDown(ctx context.Context, e parser.Expr, g grid, pushes bool, ranked *ranking) (promql.Matrix, error) {
	if !pushes || g.steps == 0 {
		return nil, nil
	}
	aggregation, isAggregation := e.(*parser.AggregateExpr)
	if isAggregation {
		if !canFold(aggregation) {
			return nil, nil
		}
		e = aggregation.Expr
	}
	w := windowOf(e, g, p.lookback)
	if w == nil {
		return nil, nil
	}
	pushed := &pushdown{reader: p.reader, window: w, aggregation: aggregation, notes: &p.notes}
	result, ok, err := pushed.run(ctx)
	if !ok {
		return nil, err
	}
	if ranked != nil {
		result = ranked.contenders(result)
	}
	return p.reader.matrixOf(ctx, result)
}

// reserve grows the lease for more samples in the engine, which never holds more than its limit.
func (p *planner) reserve(ctx context.Context, samples int64) error {
	samples = min(samples, p.limit-p.reserved)
	p.reserved += samples
	return p.reader.Lease.Grow(ctx, samples*engineSampleBytes)
}

// endedAtGaps returns a result as series from which a selector gets that result. It marks them stale at the first step of each gap.
func endedAtGaps(result promql.Matrix, g grid) []storage.Series {
	stale := math.Float64frombits(gts.StaleBits)
	all := make([]storage.Series, len(result))
	for i, series := range result {
		samples := series.Floats
		hasGaps := samples[0].T+int64(len(samples)-1)*g.step < g.last()
		if hasGaps {
			series.Floats = make([]promql.FPoint, 0, len(samples)+1)
			for j, sample := range samples {
				series.Floats = append(series.Floats, sample)
				if next := sample.T + g.step; j+1 == len(samples) || samples[j+1].T != next {
					series.Floats = append(series.Floats, promql.FPoint{T: next, F: stale})
				}
			}
		}
		all[i] = promql.NewStorageSeries(series)
	}
	return all
}
