// Package scripts runs WarpScript on an Egress: for /api/v0/exec, and on a schedule.
package scripts

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strings"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
	"github.com/weftdb/weft/pkg/warpscript/reference"
)

// waitingScripts is how many of the longest scripts may be held beside those that run.
const waitingScripts = 4

// Scripts is safe for concurrent use.
type Scripts struct {
	*Storage
	config  Config
	env     warpscript.Env
	reach   *outside.Reach
	running *semaphore.Weighted
	// texts bounds the bytes of the scripts that have been received.
	texts    *semaphore.Weighted
	outcomes *prometheus.CounterVec
}

// New returns what runs scripts over a storage. It needs Run.
func New(c Config, storage *Storage) *Scripts {
	c.Limits.Loop = c.Limits.Time.Milliseconds()
	x := &Scripts{
		Storage: storage, config: c, running: semaphore.NewWeighted(int64(c.MaxRunning)), texts: semaphore.NewWeighted(int64(c.MaxSize) * int64(c.MaxRunning+waitingScripts)),
		env: warpscript.Env{
			Library: lib.Standard().With(c.Extensions...), Limits: c.Limits, Ceilings: c.ceilings(), Storage: storage, Macros: outside.FindMacro,
			MacroConfig: map[string]string{}, Secret: storage.Ring.Digest("secure scripts", nil), Ident: "weft",
			Log: func(function, text string) { storage.Logger.Info("a script says", "function", function, "text", text) },
		},
		reach: &outside.Reach{MacroDir: c.MacroDir, Repositories: c.Repositories, CallDir: c.CallDir, Hosts: c.Hosts},
		outcomes: promauto.With(storage.Metrics).NewCounterVec(prometheus.CounterOpts{Name: "weft_scripts_total", Help: "Scripts run, by request or by schedule."},
			[]string{"origin", "outcome"}),
	}
	for _, pair := range c.MacroConfig {
		key, value, _ := strings.Cut(pair, "=")
		x.env.MacroConfig[key] = value
	}
	for _, outcome := range []string{"ok", "failed"} { // so that a first failure shows as a rise
		x.outcomes.WithLabelValues("schedule", outcome)
	}
	return x
}

// Mount adds the endpoints.
func (x *Scripts) Mount(mux *api.Mux) {
	mux.Route("exec", x.exec, "/api/v0/exec", "/api/v0/exec/")
	mux.Route("functions", auth.Admitting(x.Guard, auth.AnyScope, x.functions), "GET /api/v0/functions")
}

// functions serves the reference of this server's functions, those of its extensions included.
func (x *Scripts) functions(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	reply.Start(r, api.JSON)
	return reply.WriteJSON(reference.Entries(x.env.Library))
}

// Run runs the scheduled scripts while this is the one Egress that should, until ctx ends, and then ends CALL's programs.
func (x *Scripts) Run(ctx context.Context) error {
	defer x.reach.Close()
	if x.config.ScheduleDir == "" {
		<-ctx.Done()
		return nil
	}
	return x.Guard.Lead(ctx, "schedule", x.runSchedule)
}

// enter waits for a place among the scripts that run.
func (x *Scripts) enter(ctx context.Context) (leave func(), err error) {
	if x.running.Acquire(ctx, 1) != nil {
		return nil, fault.Unavailable.Errorf("too many scripts are running (see --max-scripts); try again shortly")
	}
	return func() { x.running.Release(1) }, nil
}

// note counts how a script has ended, and logs a function's own fault.
func (x *Scripts) note(origin string, err error) {
	outcome := "ok"
	if err != nil {
		outcome = "failed"
	}
	if failure := new(warpscript.Error); errors.As(err, &failure) && failure.Trace != "" {
		x.Logger.Error("a WarpScript function panicked", slog.String("function", failure.Function), slog.String("trace", failure.Trace))
	}
	x.outcomes.WithLabelValues(origin, outcome).Inc()
}
