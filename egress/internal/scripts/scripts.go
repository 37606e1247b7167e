// Package scripts runs WarpScript on an Egress: for /api/v0/exec, on a schedule, and as the macro of a split.
package scripts

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/warpscript/lib/outside"
	"github.com/weftdb/weft/pkg/warpscript/reference"
)

const (
	// arrivingScripts is how many of the longest scripts may be arriving at once.
	arrivingScripts = 8
	// reservePerPlace times --max-scripts is how many apps can each run one script while the others take every place.
	reservePerPlace = 4
)

// Parts is what scripts work with.
type Parts struct {
	Guard *auth.Guard
	// Topic elects the Egress that runs the schedule.
	Topic   *control.Topic
	Limits  *limits.Limits
	Querier *query.Querier
	Ingress service.Ingress
	Ring    *keys.Ring
	// Memory may be nil.
	Memory  *memory.Pool
	Logger  *slog.Logger
	Metrics prometheus.Registerer
	// Deadline is how long a request waits for its turn to run.
	Deadline time.Duration
	Now      func() time.Time
}

// Scripts is safe for concurrent use.
type Scripts struct {
	guard    *auth.Guard
	maxSize  size.Bytes
	runner   *runner
	access   access
	executor *executor
	// index is made for the first search.
	index func() *reference.Index
	// scheduler is nil without a directory of scheduled scripts.
	scheduler *scheduler
}

// New returns what runs scripts. It needs Run.
func New(c Config, p Parts) *Scripts {
	stored := &storage{guard: p.Guard, querier: p.Querier, ingress: p.Ingress, ring: p.Ring, limits: p.Limits, logger: p.Logger}
	runner := &runner{
		env:      newEnv(&c, stored, p.Ring, p.Logger),
		reach:    &outside.Reach{MacroDir: c.MacroDir, Repositories: c.Repositories, CallDir: c.CallDir, Hosts: c.Hosts},
		places:   gate.NewPlaces(c.MaxRunning, p.Deadline, "too many scripts are running (see --max-scripts); try again shortly"),
		memory:   p.Memory,
		outcomes: newOutcomes(p.Metrics),
		logger:   p.Logger,
	}
	runner.places.Reserve(reservePerPlace * c.MaxRunning)
	access := access{guard: p.Guard, anonymous: c.Anonymous}
	unread := semaphore.NewWeighted(int64(c.MaxSize) * arrivingScripts)
	x := &Scripts{
		guard:    p.Guard,
		maxSize:  c.MaxSize,
		runner:   runner,
		access:   access,
		executor: &executor{runner: runner, access: access, maxSize: c.MaxSize, unread: unread, now: p.Now},
		index:    sync.OnceValue(func() *reference.Index { return reference.NewIndex(runner.env.Library) }),
	}
	if c.ScheduleDir != "" {
		x.scheduler = &scheduler{dir: os.DirFS(c.ScheduleDir), runner: runner, topic: p.Topic, sealer: stored, logger: p.Logger, now: p.Now}
	}
	return x
}

// Mount adds the endpoints.
func (x *Scripts) Mount(mux *api.Mux) {
	mux.Route("exec", x.executor.exec, "/api/v0/exec", "/api/v0/exec/")
	mux.Route("functions", auth.AdmittingParams(x.guard, auth.AnyScope, x.functions), "GET /api/v0/functions")
}

// functions serves the reference of this server's functions, those of its extensions included; or with search, those that match.
func (x *Scripts) functions(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	params := api.AddressParamsOf(r)
	search := params.String("search")
	params.RefuseOthers()
	if err := params.Err(); err != nil {
		return err
	}
	entries, err := x.entries(search)
	if err != nil {
		return fault.Invalid.Errorf("Invalid 'search': %v.", err)
	}
	reply.Start(r, api.JSON)
	return reply.WriteJSON(entries)
}

func (x *Scripts) entries(search string) ([]reference.Entry, error) {
	if search == "" {
		return reference.Entries(x.runner.env.Library), nil
	}
	return x.index().Search(search)
}

// Problems names the scheduled scripts whose last run here has failed, by their files. It quotes nothing that they held.
func (x *Scripts) Problems() []error {
	if x.scheduler == nil {
		return nil
	}
	return x.scheduler.failing.list()
}

// Run runs the scheduled scripts while this is the one Egress that should, until ctx ends, and then ends CALL's programs.
func (x *Scripts) Run(ctx context.Context) error {
	defer x.runner.reach.Close()
	if x.scheduler == nil {
		<-ctx.Done()
		return nil
	}
	return x.scheduler.run(ctx)
}
