package retention

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"sync/atomic"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// retryAfter is the longest pause after a pass that failed.
const retryAfter = time.Minute

// EnforcerParts is what an Enforcer works with.
type EnforcerParts struct {
	Rules   *Rules
	Topic   *control.Topic
	Log     log.Log
	Querier *query.Querier
	Deletes *deletes.Publisher
	// Pacer may be nil.
	Pacer  *pace.Pacer
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
	Now     func() time.Time
}

// Enforcer deletes what the rules do not keep. A deployment should run one.
type Enforcer struct {
	config  Config
	rules   *Rules
	topic   *control.Topic
	log     log.Log
	querier *query.Querier
	deletes *deletes.Publisher
	pacer   *pace.Pacer
	logger  *slog.Logger
	metrics metrics
	now     func() time.Time
	// failure is why the last pass failed, or nil.
	failure atomic.Pointer[error]
}

// NewEnforcer returns an Enforcer that does nothing before Run.
func NewEnforcer(c Config, p EnforcerParts) *Enforcer {
	return &Enforcer{
		config:  c,
		rules:   p.Rules,
		topic:   p.Topic,
		log:     p.Log,
		querier: p.Querier,
		deletes: p.Deletes,
		pacer:   p.Pacer,
		logger:  p.Logger,
		metrics: newMetrics(p.Metrics),
		now:     p.Now,
	}
}

// Run enforces the rules at each interval and when they change, until ctx ends.
func (e *Enforcer) Run(ctx context.Context) {
	defer e.failure.Store(nil) // which is for the next leader to find out
	for ctx.Err() == nil {
		changed := e.rules.changed.Changed() // taken first, so that a change during the pass brings another
		pause := e.config.Interval
		if !e.pass(ctx) {
			pause = min(pause, retryAfter)
		}
		select {
		case <-changed:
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
	for _, app := range e.rules.apps() {
		err := e.enforce(ctx, app)
		if ctx.Err() != nil {
			return false
		}
		if err != nil {
			e.logger.Warn("retention will be tried again", "reason", err)
			e.metrics.failures.Inc()
			failure = &err
		}
	}
	e.failure.Store(failure)
	if failure == nil {
		e.metrics.lastPass.Set(float64(e.now().Unix()))
	}
	return failure == nil
}

// enforce makes one pass over an app's series. The pacer's pauses come between reads, so none holds a scanner.
func (e *Enforcer) enforce(ctx context.Context, app string) error {
	ends, err := e.topic.CatchUp(ctx)
	if err != nil {
		return fmt.Errorf("catching up on the rules: %w", err)
	}
	rules := e.rules.of(app)
	return eachClaim(ctx, e.querier.ForApp(app, nil, ends), rules, e.now(), func(c claim) error {
		return e.pacer.Do(ctx, func() error { return e.enforceClaim(ctx, app, rules, c) })
	})
}

// enforceClaim does nothing unless the app still has the rules that made the claim: one that was taken back deletes no more.
func (e *Enforcer) enforceClaim(ctx context.Context, app string, rules appRules, c claim) error {
	ends, err := e.topic.CatchUp(ctx)
	if err != nil {
		return fmt.Errorf("catching up on the rules: %w", err)
	}
	if !maps.Equal(rules, e.rules.of(app)) {
		return nil
	}

	// Each delete leaves a marker, so only the series that have something to delete get one.
	expired := c.expired(e.now())
	ids, err := e.querier.ForAllApps(ends).Occupied(ctx, c.ids, expired)
	if err != nil {
		return fmt.Errorf("looking for expired points: %w", err)
	}
	if err := e.deletes.Publish(ctx, ids, expired); err != nil {
		return fmt.Errorf("deleting expired points: %w", err)
	}
	e.metrics.expired.Add(float64(len(ids)))
	if err := e.unlistIdle(ctx, c.ids); err != nil {
		return fmt.Errorf("unlisting idle series: %w", err)
	}
	return nil
}

// unlistIdle unlists those of some series that are empty and idle. A write to one of those announces it first, which Unlist notices.
func (e *Enforcer) unlistIdle(ctx context.Context, ids []keys.ID) error {
	longAgo := gts.AllTime().Before(e.now().Add(-e.config.Idle).UnixMilli())
	stillIdle := func(ids []keys.ID, ends log.Offsets) ([]keys.ID, error) {
		selection := query.Among(ids)
		selection.Active = longAgo
		return e.querier.ForAllApps(ends).IDs(ctx, selection)
	}

	ends, err := e.log.Ends(ctx)
	if err != nil {
		return err
	}
	idle, err := stillIdle(ids, ends)
	if err != nil {
		return err
	}
	occupied, err := e.querier.ForAllApps(ends).Occupied(ctx, idle, gts.AllTime())
	if err != nil {
		return err
	}
	unlisted, err := e.deletes.Unlist(ctx, keys.Without(idle, occupied), stillIdle)
	e.metrics.unlisted.Add(float64(unlisted))
	return err
}
