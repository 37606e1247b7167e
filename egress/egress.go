// Package egress answers reads over HTTP. Each protocol has a front under internal/, which reads its requests and
// writes its replies. All of them find series and read points through the server's one query.Querier.
//
//	e := egress.New(config, parts)
//	e.Mount(mux)
//	err := e.Run(ctx)
package egress

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/egress/internal/apply"
	"github.com/weftdb/weft/egress/internal/console"
	"github.com/weftdb/weft/egress/internal/fetch"
	"github.com/weftdb/weft/egress/internal/find"
	"github.com/weftdb/weft/egress/internal/follow"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/egress/internal/opentsdb"
	"github.com/weftdb/weft/egress/internal/plasma"
	"github.com/weftdb/weft/egress/internal/promql"
	"github.com/weftdb/weft/egress/internal/remoteread"
	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/egress/internal/splits"
	"github.com/weftdb/weft/egress/internal/stream"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/query/promengine"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
)

// Parts is what an Egress works with.
type Parts struct {
	Querier *query.Querier
	Guard   *auth.Guard
	Topic   *control.Topic
	// Limits has the switches that scripts turn.
	Limits *limits.Limits
	// Ingress takes what scripts write and delete, and Deletes what OpenTSDB's queries delete.
	Ingress service.Ingress
	Deletes *deletes.Publisher
	Holds   *holds.Holds
	// Log is followed for subscribers.
	Log log.Log
	// Regions says where the rows of a split lie.
	Regions splits.Locator
	Ring    *keys.Ring
	Layout  keys.Layout
	Logger  *slog.Logger
	// Memory may be nil.
	Memory *memory.Pool
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// Deadline is how long a request waits for its turn, or for the log, before it gets 503.
	Deadline time.Duration
	Now      func() time.Time
}

// front serves the endpoints of one protocol.
type front interface{ Mount(*api.Mux) }

// Egress is safe for concurrent use.
type Egress struct {
	fronts  []front
	scripts *scripts.Scripts
}

// New returns an Egress, which needs Run.
func New(c Config, p Parts) *Egress {
	factory := promauto.With(p.Metrics)
	fetched := factory.NewCounter(prometheus.CounterOpts{Name: "weft_egress_points_total", Help: "Points fetched."})
	engine := compute.NewEngine(c.Query, c.Scanners, cmp.Or(c.LongQueries, c.Scanners), p.Now)
	held := prometheus.GaugeOpts{Name: "weft_egress_held_points", Help: "Points that the queries in progress hold in memory."}
	factory.NewGaugeFunc(held, func() float64 { return float64(engine.Held()) })

	reads := func(count int, refusal string) *gate.Reads {
		return &gate.Reads{Places: gate.NewPlaces(count, p.Deadline, refusal+"; try again shortly"), Memory: p.Memory}
	}
	fetches := reads(c.MaxFetches, "too many fetches are in progress (see --max-fetches)")
	searches := reads(c.MaxFetches, "too many searches are in progress (see --max-fetches)")
	// A census never waits for its client, so more of them than cores would only hold more memory.
	censuses := reads(runtime.GOMAXPROCS(0), "too many counts of cardinality are in progress")
	streamer := stream.New(fetches, p.Ring, fetched)
	runner := scripts.New(c.Scripts, scripts.Parts{
		Guard: p.Guard, Topic: p.Topic, Limits: p.Limits, Querier: p.Querier, Ingress: p.Ingress, Ring: p.Ring, Memory: p.Memory,
		Logger: p.Logger, Metrics: p.Metrics, Deadline: p.Deadline, Now: p.Now,
	})
	fronts := []front{
		runner,
		&fetch.Front{Guard: p.Guard, Querier: p.Querier, Searches: searches, Streamer: streamer},
		&find.Front{Guard: p.Guard, Querier: p.Querier, Searches: searches, Censuses: censuses, Now: p.Now},
		&splits.Planner{Guard: p.Guard, Querier: p.Querier, Fetches: fetches, Regions: p.Regions, Ring: p.Ring, Layout: p.Layout, Now: p.Now},
		&splits.Fetcher{Guard: p.Guard, Querier: p.Querier, Streamer: streamer, Scripts: runner, Memory: p.Memory, Ring: p.Ring, Now: p.Now},
		&apply.Front{Scripts: runner, Streamer: streamer, Fetches: fetches, Now: p.Now},
		&follow.Front{
			Guard: p.Guard, Querier: p.Querier, Streamer: streamer, Fetches: fetches, Log: p.Log, Ring: p.Ring, Layout: p.Layout, Deadline: p.Deadline,
		},
		&remoteread.Front{Guard: p.Guard, Querier: p.Querier, Fetches: fetches, Fetched: fetched},
		&promql.Front{
			Guard: p.Guard, Querier: p.Querier, Fetches: fetches, Jobs: engine, Now: p.Now,
			Engine: promengine.New(promengine.Config{Limits: c.Query, Evaluations: c.Scanners}),
		},
		&opentsdb.Front{
			Guard: p.Guard, Querier: p.Querier, Fetches: fetches, Engine: engine, Deletes: p.Deletes, Limits: p.Limits, Ring: p.Ring, Now: p.Now,
			Holds: p.Holds, SkipUnknownValues: c.SkipUnknownValues,
		},
		plasma.New(c.PlasmaBacklog, plasma.Parts{
			Guard: p.Guard, Topic: p.Topic, Querier: p.Querier, Log: p.Log, Ring: p.Ring, Layout: p.Layout,
			Logger: p.Logger, Metrics: p.Metrics, Memory: p.Memory, Deadline: p.Deadline,
		}),
	}
	return &Egress{fronts: fronts, scripts: runner}
}

// Mount adds the endpoints.
func (e *Egress) Mount(mux *api.Mux) {
	for _, f := range e.fronts {
		f.Mount(mux)
	}
	console.Mount(mux)
}

// Problems names the scheduled scripts that are failing.
func (e *Egress) Problems() []error { return e.scripts.Problems() }

// Run runs the scheduled scripts until ctx ends.
func (e *Egress) Run(ctx context.Context) error { return e.scripts.Run(ctx) }
