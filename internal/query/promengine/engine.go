// Package promengine evaluates PromQL over a query.View.
//
// Prometheus's parser reads the query, and its engine is the engine of record. Before that runs, the parts of the query that read
// many points to make few are *pushed down*: a selector, a function of a range of one, and a sum, mean, count or extreme of either.
// They are computed on every core as the blocks are read. So are, from their results, arithmetic, comparisons and more such aggregations.
// The engine gets what comes of that in place of the points.
//
//	result, err := engine.Evaluate(ctx, promengine.Source{View: view, Job: job, Lease: lease}, request)
package promengine

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/storage"
	"github.com/prometheus/prometheus/util/annotations"

	"github.com/weftdb/weft/internal/base/fair"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
)

// Version is the release of Prometheus whose language and engine these are.
const Version = "3.16.0"

// subqueryStep is that of a subquery which gives none: Prometheus's default evaluation interval.
const subqueryStep = time.Minute

// Config says how an Engine works.
type Config struct {
	// Limits are those of the jobs that it will be given.
	Limits compute.Limits
	// Evaluations is how many queries of one app Prometheus's engine runs at once. Each takes one core.
	Evaluations int
	// Language turns on what Prometheus calls experimental.
	Language parser.Options
	// NoPushdown leaves all the work to Prometheus's engine, to compare with.
	NoPushdown bool
}

// Engine is safe for concurrent use.
type Engine struct {
	config      Config
	parser      parser.Parser
	ofRecord    *promql.Engine
	evaluations *fair.Slots
	// sliders holds *slider, which keep their memory from one batch to the next.
	sliders sync.Pool
}

// New returns an engine.
func New(c Config) *Engine {
	p := parser.NewParser(c.Language)
	ofRecord := promql.NewEngine(promql.EngineOpts{
		Logger:                   slog.New(slog.DiscardHandler), // it would quote queries, which name series
		MaxSamples:               int(c.Limits.Points),
		Timeout:                  c.Limits.Timeout,
		NoStepSubqueryIntervalFn: func(int64) int64 { return subqueryStep.Milliseconds() },
		EnableAtModifier:         true,
		EnableNegativeOffset:     true,
		Parser:                   p,
	})
	e := &Engine{config: c, parser: p, ofRecord: ofRecord, evaluations: fair.NewSlots(c.Evaluations)}
	e.sliders.New = func() any { return new(slider) }
	return e
}

// Source is what one request reads, and what it counts against.
type Source struct {
	View query.View
	// Job counts its series and its points.
	Job *compute.Job
	// Lease is grown by all else that it takes.
	Lease *memory.Lease
}

// Request is a query and the times to evaluate it at.
type Request struct {
	Query      string
	Start, End time.Time
	// Step is 0 for an instant query, at Start, and otherwise a millisecond or more.
	Step time.Duration
	// Lookback is how old the sample of a plain selector may be. 0 means five minutes.
	Lookback time.Duration
}

// Result is the value of a query, with the warnings and the hints that go with it.
type Result struct {
	Value       parser.Value
	Annotations annotations.Annotations
}

// Evaluate fails with fault.Invalid if the query is none, with fault.Unprocessable if it has no value on these series,
// and with fault.TooLarge past a limit.
func (e *Engine) Evaluate(ctx context.Context, source Source, r Request) (Result, error) {
	read := e.newReader(source)
	if err := checkSize(ctx, &read.compiler, r.Query); err != nil {
		return Result{}, err
	}
	raw := &rawStorage{reader: read}
	parsed, err := e.parse(ctx, raw, r)
	if err != nil {
		return Result{}, err
	}
	statement := parsed.Statement().(*parser.EvalStmt)

	plan := &planner{reader: read, lookback: statement.LookbackDelta.Milliseconds(), pushes: !e.config.NoPushdown, limit: e.config.Limits.Points}
	value, err := plan.run(ctx, statement)
	if err != nil || value != nil {
		return Result{Value: value, Annotations: plan.notes}, err
	}
	if err := plan.reserve(ctx, plan.engineSamples); err != nil {
		return Result{}, err
	}
	raw.reserve = func(ctx context.Context, perStep int) error { return plan.reserve(ctx, int64(perStep)*plan.mostSteps) }

	app := source.View.App()
	if err := e.evaluations.Acquire(ctx, app); err != nil {
		return Result{}, err
	}
	defer e.evaluations.Release(app)
	outcome := parsed.Exec(ctx) // it is not closed, which would give the result's memory to other queries
	if outcome.Err != nil {
		return Result{}, e.explain(outcome.Err, raw)
	}
	return Result{Value: outcome.Value, Annotations: plan.notes.Merge(outcome.Warnings)}, nil
}

func (e *Engine) parse(ctx context.Context, over storage.Queryable, r Request) (parsed promql.Query, err error) {
	options := promql.NewPrometheusQueryOpts(false, r.Lookback, nil)
	if r.Step == 0 {
		parsed, err = e.ofRecord.NewInstantQuery(ctx, over, options, r.Query, r.Start)
	} else {
		parsed, err = e.ofRecord.NewRangeQuery(ctx, over, options, r.Query, r.Start, r.End, r.Step)
	}
	if err != nil {
		return nil, badParameter("query", err)
	}
	return parsed, nil
}

// explain gives a failure of Prometheus's engine its kind.
func (e *Engine) explain(err error, raw *rawStorage) error {
	switch {
	case raw.failure != nil:
		return raw.failure
	case errors.As(err, new(promql.ErrTooManySamples)):
		return compute.TooManyPoints(e.config.Limits.Points)
	}
	return fault.Unprocessable.Errorf("%w", err)
}

// Format returns a query laid out as Prometheus does it. It grows the lease by what parsing takes.
func (e *Engine) Format(ctx context.Context, lease *memory.Lease, text string) (string, error) {
	if err := checkSize(ctx, &e.newReader(Source{Lease: lease}).compiler, text); err != nil {
		return "", err
	}
	expression, err := e.parser.ParseExpr(text)
	if err != nil {
		return "", badParameter("query", err)
	}
	return expression.Pretty(0), nil
}

func badParameter(name string, cause error) error {
	return fault.Invalid.Errorf("invalid parameter %q: %w", name, cause)
}
