package promengine

import (
	"cmp"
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
	computed, err := p.compute(ctx, s.Expr, g, p.pushes)
	if err != nil || computed == nil {
		return nil, err
	}
	whole, err := p.reader.matrixOf(ctx, computed)
	if err != nil || s.Interval != 0 {
		return whole, err
	}
	vector := make(promql.Vector, len(whole))
	for i, series := range whole {
		vector[i] = promql.Sample{Metric: series.Metric, T: g.first, F: series.Floats[0].F}
	}
	return vector, nil
}

// compute returns the value of an expression if it can be pushed down whole. Otherwise it puts in it the results of the parts that can,
// and returns nil. Without pushes none can.
func (p *planner) compute(ctx context.Context, e parser.Expr, g grid, pushes bool) (*result, error) {
	if pushes && g.steps > 0 {
		if pushed, err := p.pushDown(ctx, e, g); pushed != nil || err != nil {
			return pushed, err
		}
	}
	switch e := e.(type) {
	case *parser.ParenExpr:
		return p.compute(ctx, e.Expr, g, pushes)
	case *parser.BinaryExpr:
		return p.computeBinary(ctx, e, g, pushes)
	case *parser.AggregateExpr:
		return p.computeAggregation(ctx, e, g, pushes)
	}
	return nil, p.rewriteParts(ctx, e, g, pushes)
}

func (p *planner) computeBinary(ctx context.Context, e *parser.BinaryExpr, g grid, pushes bool) (*result, error) {
	left, err := p.compute(ctx, e.LHS, g, pushes)
	if err != nil {
		return nil, err
	}
	right, err := p.compute(ctx, e.RHS, g, pushes)
	if err != nil {
		return nil, err
	}
	if combined := combine(e, left, right); combined != nil {
		return combined, ctx.Err()
	}
	if err := p.replace(ctx, &e.LHS, left, g); err != nil {
		return nil, err
	}
	return nil, p.replace(ctx, &e.RHS, right, g)
}

func (p *planner) computeAggregation(ctx context.Context, e *parser.AggregateExpr, g grid, pushes bool) (*result, error) {
	operand, err := p.compute(ctx, e.Expr, g, pushes)
	if err != nil {
		return nil, err
	}
	if operand != nil && canFold(e) {
		if folded, err := p.reader.foldResult(e, operand, g); folded != nil || err != nil {
			return folded, cmp.Or(err, ctx.Err())
		}
	}
	if ranked := rankingOf(e); operand != nil && ranked != nil {
		ranked.thin(operand)
	}
	if err := p.replace(ctx, &e.Expr, operand, g); err != nil {
		return nil, err
	}
	return nil, p.rewrite(ctx, &e.Param, g, pushes)
}

// rewrite replaces an expression by its result if it can be pushed down, and otherwise does so with its parts.
func (p *planner) rewrite(ctx context.Context, e *parser.Expr, g grid, pushes bool) error {
	computed, err := p.compute(ctx, *e, g, pushes)
	if err != nil {
		return err
	}
	return p.replace(ctx, e, computed, g)
}

// replace puts in the place of an expression a selector that gives the engine its result, unless that is nil.
func (p *planner) replace(ctx context.Context, e *parser.Expr, computed *result, g grid) error {
	if computed == nil {
		return nil
	}
	matrix, err := p.reader.matrixOf(ctx, computed)
	if err != nil {
		return err
	}
	p.engineSamples += int64(matrix.TotalSamples())
	*e = &parser.VectorSelector{Series: endedAtGaps(matrix, g), PosRange: (*e).PositionRange()}
	return nil
}

// rewriteParts is compute for an expression that is always left to the engine.
func (p *planner) rewriteParts(ctx context.Context, e parser.Expr, g grid, pushes bool) error {
	var parts []*parser.Expr
	switch e := e.(type) {
	case *parser.UnaryExpr:
		parts = append(parts, &e.Expr)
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
		if err := p.rewrite(ctx, part, g, pushes); err != nil {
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

// pushDown returns the value of a window or of an aggregation of one, or nil if the expression is neither or is left to the engine.
func (p *planner) pushDown(ctx context.Context, e parser.Expr, g grid) (*result, error) {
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
	return pushed.run(ctx)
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
