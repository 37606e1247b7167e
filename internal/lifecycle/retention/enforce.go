package retention

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// retryAfter is the longest pause after a pass that failed.
	retryAfter = time.Minute
	// settleDeadlines is within how many deadlines a write that has been listed is stored, or has failed.
	settleDeadlines = 6
)

// EnforcerParts is what an Enforcer works with.
type EnforcerParts struct {
	Rules   *Rules
	Topic   *control.Topic
	Querier *query.Querier
	Deletes *deletes.Publisher
	Log     log.Log
	Table   table.Table
	Ring    *keys.Ring
	Layout  keys.Layout
	// Holds and Pacer may be nil.
	Holds  *holds.Holds
	Pacer  *pace.Pacer
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics  prometheus.Registerer
	Deadline time.Duration
	Now      func() time.Time
}

// Enforcer deletes what the rules do not keep. A deployment should run one.
type Enforcer struct {
	config   Config
	rules    *Rules
	holds    *holds.Holds
	topic    *control.Topic
	log      log.Log
	layout   keys.Layout
	querier  *query.Querier
	deletes  *deletes.Publisher
	follower *follower
	pruner   *pruner
	pacer    *pace.Pacer
	logger   *slog.Logger
	metrics  metrics
	now      func() time.Time
	// failure is why the last pass failed, or nil.
	failure atomic.Pointer[error]

	// Only passes use these. An app has progress only if the last pass over it was finished.
	history  history
	progress map[string]*progress
}

// NewEnforcer returns an Enforcer that does nothing before Run.
func NewEnforcer(c Config, p EnforcerParts) *Enforcer {
	return &Enforcer{
		config:   c,
		rules:    p.Rules,
		holds:    p.Holds,
		topic:    p.Topic,
		log:      p.Log,
		layout:   p.Layout,
		querier:  p.Querier,
		deletes:  p.Deletes,
		follower: newFollower(p),
		pruner:   &pruner{log: p.Log, table: p.Table, ring: p.Ring, layout: p.Layout, querier: p.Querier, pacer: p.Pacer},
		pacer:    p.Pacer,
		logger:   p.Logger,
		metrics:  newMetrics(p.Metrics),
		now:      p.Now,
		// An announcement serves for the activity window, which the Ingresses know and which is below Idle.
		history: history{settleAfter: c.Idle + settleDeadlines*p.Deadline},
	}
}

// Run enforces the rules at each interval, when they change and when a hold is lifted, until ctx ends. It may then be called again.
func (e *Enforcer) Run(ctx context.Context) {
	defer e.failure.Store(nil) // which is for the next leader to find out
	e.progress = nil           // another may have led, with other rules

	// A deployment without rules does not pay for following the metadata topic.
	var following sync.WaitGroup
	defer following.Wait()
	following.Go(func() {
		if e.rules.changed.Until(ctx, func() bool { return len(e.rules.apps()) > 0 }) == nil {
			e.follower.run(ctx)
		}
	})

	for ctx.Err() == nil {
		changed := e.rules.changed.Changed() // taken first, so that a change during the pass brings another
		lifted := e.holds.Lifted()
		pause := e.config.Interval
		if !e.pass(ctx) {
			pause = min(pause, retryAfter)
		}
		select {
		case <-changed:
		case <-lifted:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// Problems says why the last pass failed, if it did.
func (e *Enforcer) Problems() []error {
	if failure := e.failure.Load(); failure != nil {
		return []error{fmt.Errorf("retention fails, and is tried again: %w", *failure)}
	}
	return nil
}

// pass enforces the rules of every app, and reports whether that worked for all.
func (e *Enforcer) pass(ctx context.Context) bool {
	var failure *error
	for _, err := range e.enforceAll(ctx) {
		if ctx.Err() != nil {
			return false
		}
		e.logger.Warn("retention will be tried again", "reason", err)
		e.metrics.failures.Inc()
		failure = &err
	}
	e.failure.Store(failure)
	if failure == nil {
		e.metrics.lastPass.Set(float64(e.now().Unix()))
	}
	return failure == nil
}

// enforceAll goes on to the next app after a failure.
func (e *Enforcer) enforceAll(ctx context.Context) (failures []error) {
	if len(e.rules.apps()) == 0 {
		return nil
	}
	ends, err := e.topic.CatchUp(ctx)
	if err != nil {
		return []error{fmt.Errorf("catching up on the rules: %w", err)}
	}
	news := e.follower.take(ctx, ends[log.Metadata])
	now := e.now()
	e.history.add(ends[log.Metadata], news.reach, now)
	work := work{now: now, reclaimed: slices.Collect(maps.Keys(news.reclaimed)), anyReclaimed: news.anyReclaimed}
	work.reach, work.settled = e.history.settle(now)

	before := e.progress
	e.progress = map[string]*progress{}
	for _, app := range e.rules.apps() {
		after, err := e.enforce(ctx, app, &work, before[app])
		switch {
		case err == nil:
			e.progress[app] = after
		case !errors.Is(err, errRulesChanged):
			failures = append(failures, err)
		}
	}
	return failures
}
