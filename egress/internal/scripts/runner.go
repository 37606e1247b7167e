package scripts

import (
	"context"
	"errors"
	"log/slog"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
)

// The origins of a script, as the metrics name them.
const (
	byRequest  = "request"
	bySchedule = "schedule"
	bySplit    = "split"
)

// runner is what scripts of every origin share. It is safe for concurrent use.
type runner struct {
	env   *warpscript.Env
	reach *outside.Reach
	// places has one for each script that may run.
	places   *gate.Places
	memory   *memory.Pool
	outcomes *prometheus.CounterVec
	logger   *slog.Logger
}

func newEnv(c *Config, stored warpscript.Storage, ring *keys.Ring, logger *slog.Logger) *warpscript.Env {
	limits := c.Limits
	limits.Loop = limits.Time.Milliseconds()
	macroConfig := map[string]string{}
	for _, pair := range c.MacroConfig {
		key, value, _ := strings.Cut(pair, "=")
		macroConfig[key] = value
	}
	return &warpscript.Env{
		Library:     lib.Standard().With(c.Extensions...),
		Limits:      limits,
		Ceilings:    ceilingsOf(limits, c.Ceiling),
		Storage:     stored,
		Macros:      outside.FindMacro,
		MacroConfig: macroConfig,
		Secret:      ring.Digest("secure scripts", nil),
		Ident:       "weft",
		Log:         func(function, text string) { logger.Info("a script says", "function", function, "text", text) },
	}
}

func newOutcomes(metrics prometheus.Registerer) *prometheus.CounterVec {
	options := prometheus.CounterOpts{Name: "weft_scripts_total", Help: "Scripts run, by request or by schedule."}
	outcomes := promauto.With(metrics).NewCounterVec(options, []string{"origin", "outcome"})
	for _, outcome := range []string{"ok", "failed"} { // so that a first failure shows as a rise
		outcomes.WithLabelValues(bySchedule, outcome)
	}
	return outcomes
}

// newStack returns a stack whose memory counts against an app. The share's lease must be released.
func (r *runner) newStack(ctx context.Context, app string, caller outside.Caller) (*warpscript.Stack, *share) {
	held := &share{lease: r.memory.Lease(ctx, app)}
	s := warpscript.NewStack(held.lease.Attach(audit.Sharing(ctx)), r.env)
	s.Budget = held
	r.reach.Attach(s, caller)
	return s, held
}

// countOutcome counts how a script has ended, and logs a function's own fault.
func (r *runner) countOutcome(origin string, err error) {
	if err == nil {
		r.outcomes.WithLabelValues(origin, "ok").Inc()
		return
	}
	var failure *warpscript.Error
	if errors.As(err, &failure) && failure.Trace != "" {
		r.logger.Error("a WarpScript function panicked", "function", failure.Function, "trace", failure.Trace)
	}
	r.outcomes.WithLabelValues(origin, "failed").Inc()
}

// addCapabilities gives a stack the capabilities of some tokens. It must be called inside Stack.Do.
func addCapabilities(s *warpscript.Stack, tokens []string) {
	for _, token := range tokens {
		s.Push(token)
		s.Apply(s.Env.Library.Lookup("CAPADD"))
	}
}
