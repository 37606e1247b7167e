// Package compute reduces series as they are read: it downsamples each, takes its rate, and merges
// the members of a group. It knows nothing of HTTP, of storage, or of any query language.
//
// A column is a sorted gts.Points that holds only longs and doubles. The kernels (Reducer, Grid,
// Merge, Align) work on columns and can be used alone. An Engine runs them in parallel, within limits:
//
//	job, ctx := engine.Begin(ctx, app, lease)
//	defer job.End()
//	results, err := job.Run(ctx, plan, source, groups)
package compute

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/fair"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
)

const (
	// turn is how long a job counts as brief, and how long a worker keeps its place while others wait.
	turn = 100 * time.Millisecond
	// turnAlone is how long a job counts as brief while there is no other.
	turnAlone = time.Second
	// pointBytes is what a point of a column takes, with the room that the column has to grow.
	pointBytes = 24
	// leaseStep is the least by which a job's lease grows.
	leaseStep = 256 << 10
)

// Limits bound one job.
type Limits struct {
	Timeout        time.Duration
	Series, Points int64
}

// DefaultLimits returns the defaults.
func DefaultLimits() Limits { return Limits{Timeout: time.Minute, Series: 500_000, Points: 20_000_000} }

// Register adds flags whose defaults are the current values.
func (l *Limits) Register(f *pflag.FlagSet) {
	f.DurationVar(&l.Timeout, "query-timeout", l.Timeout, "how long a query may run")
	f.Int64Var(&l.Series, "query-max-series", l.Series, "`number` of series that a query may match")
	f.Int64Var(&l.Points, "query-max-points", l.Points, "`number` of points that a query may hold in memory, after downsampling")
}

// Validate reports a mistake in the limits.
func (l *Limits) Validate() error {
	if l.Timeout <= 0 || l.Series < 1 || l.Points < 1 {
		return errors.New("--query-timeout, --query-max-series and --query-max-points must be positive")
	}
	return nil
}

// Engine is safe for concurrent use.
type Engine struct {
	limits  Limits
	workers int
	now     func() time.Time
	// Jobs past their first turn work in a pool of their own, so that they hold up neither brief ones nor other work.
	brief, long *fair.Slots
	jobs, held  atomic.Int64
}

// NewEngine returns an engine in which one app has that many workers for brief jobs, and for long ones.
func NewEngine(limits Limits, brief, long int, now func() time.Time) *Engine {
	return &Engine{
		limits:  limits,
		workers: brief,
		now:     now,
		brief:   fair.NewSlots(brief),
		long:    fair.NewSlots(long),
	}
}

// Held returns how many points its jobs hold.
func (e *Engine) Held() int64 { return e.held.Load() }

// Job is one query's share of an engine. It is safe for concurrent use.
type Job struct {
	engine             *Engine
	app                string
	lease              *memory.Lease
	began              time.Time
	cancel             context.CancelFunc
	held, series, read atomic.Int64
	// covered is the part of the lease that is for points. Others grow it too.
	covered atomic.Int64
}

// Begin starts a job of an app, which must be ended. The context ends at the timeout, with a cause that names it.
// The job grows the lease to cover the most points that it has held.
func (e *Engine) Begin(ctx context.Context, app string, lease *memory.Lease) (*Job, context.Context) {
	const tooLong = "the query ran past the limit of %v (--query-timeout); ask for fewer series or a shorter range"
	ctx, cancel := context.WithTimeoutCause(ctx, e.limits.Timeout, fault.TooLarge.Errorf(tooLong, e.limits.Timeout))
	e.jobs.Add(1)
	return &Job{engine: e, app: app, lease: lease, began: e.now(), cancel: cancel}, ctx
}

// End gives back all that the job holds. It must be called once.
func (j *Job) End() {
	j.cancel()
	j.engine.jobs.Add(-1)
	j.engine.held.Add(-j.held.Swap(0))
}

// Totals returns how many series the job has matched and how many points it has read, and how long it has run.
func (j *Job) Totals() (series, points int64, took time.Duration) {
	return j.series.Load(), j.read.Load(), j.age()
}

func (j *Job) age() time.Duration { return j.engine.now().Sub(j.began) }

func (j *Job) isBrief() bool {
	age := j.age()
	return age <= turn || (age <= turnAlone && j.engine.jobs.Load() == 1)
}

// Match counts series against the limit.
func (j *Job) Match(series int) error {
	limit := j.engine.limits.Series
	if j.series.Add(int64(series)) > limit {
		return fault.TooLarge.Errorf("the query matches more than the limit of %d series (--query-max-series); add a filter", limit)
	}
	return nil
}

// Hold counts points against the limit and the server's memory, or with a negative number gives them back.
// It does not wait for memory, since a worker holds what other jobs need in order to finish.
func (j *Job) Hold(points int) error {
	mine := j.held.Add(int64(points))
	j.engine.held.Add(int64(points))
	limit := j.engine.limits.Points
	switch {
	case points <= 0:
		return nil
	case mine > limit:
		return TooManyPoints(limit)
	}
	short := mine*pointBytes - j.covered.Load()
	if short <= 0 {
		return nil
	}
	if err := j.lease.GrowNow(short + leaseStep); err != nil {
		return err
	}
	j.covered.Add(short + leaseStep)
	return nil
}

// TooManyPoints returns the error of a query that holds more than that limit.
func TooManyPoints(limit int64) error {
	return fault.TooLarge.Errorf("the query holds more than the limit of %d points (--query-max-points); "+
		"downsample it, or ask for fewer series or a shorter range", limit)
}
