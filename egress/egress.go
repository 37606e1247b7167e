// Package egress answers reads over HTTP.
//
// A read takes the log's end offsets, asks a Directory that has caught up to them for the series,
// then the Stores that have caught up for the heads, and only then scans the table: a flush in
// between shows a point twice, which merging undoes, and never not at all.
package egress

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/spf13/pflag"
	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/egress/internal/console"
	"github.com/weftdb/weft/egress/internal/plasma"
	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/egress/internal/tsdb"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// Config tunes an Egress.
type Config struct {
	Scanners   int
	MaxFetches int
	Query      compute.Limits
	// LongQueries is how many workers the queries that have run for a while share. With 0 it is Scanners.
	LongQueries       int
	SkipUnknownValues bool
	PlasmaBacklog     size.Bytes
	Scripts           scripts.Config
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{Scanners: query.DefaultScanners(), MaxFetches: 128, PlasmaBacklog: 256 * size.MiB, Query: compute.DefaultLimits(), Scripts: scripts.DefaultConfig()}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.IntVar(&c.Scanners, "scanners", c.Scanners, "`number` of table scans at work at once, four per core unless set")
	f.IntVar(&c.MaxFetches, "max-fetches", c.MaxFetches, "`number` of fetches in progress at once; others wait, and get 503 at the deadline")
	f.IntVar(&c.LongQueries, "long-query-workers", c.LongQueries, "`number` of workers for queries past their first 100 ms (default: half the cores in standalone, else --scanners)")
	f.BoolVar(&c.SkipUnknownValues, "opentsdb-skip-unknown-values", false, "let an OpenTSDB filter list tag values that no series has")
	f.Var(&c.PlasmaBacklog, "plasma-backlog", "how much of the log is held for subscribers; one that falls further behind is cut off")
	c.Query.Register(f)
	c.Scripts.Register(f)
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.Scanners < 1 || c.MaxFetches < 1 || c.LongQueries < 0 {
		return errors.New("--scanners, --max-fetches and --long-query-workers must be 1 or more")
	}
	return errors.Join(c.Query.Validate(), c.Scripts.Validate())
}

// Egress is safe for concurrent use.
type Egress struct {
	*deploy.Deployment
	config    Config
	engine    *compute.Engine
	guard     *auth.Guard
	querier   *query.Querier
	directory service.Directory
	store     service.Store
	scanners  *semaphore.Weighted
	fetches   *semaphore.Weighted
	// These keep their memory from one fetch to the next.
	readers, buffers sync.Pool
	points           prometheus.Counter
}

// New returns an Egress.
func New(d *deploy.Deployment, c Config, guard *auth.Guard, querier *query.Querier, directory service.Directory, store service.Store) *Egress {
	engine := compute.NewEngine(c.Query, c.Scanners, cmp.Or(c.LongQueries, c.Scanners))
	promauto.With(d.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_egress_held_points", Help: "Points that the queries in progress hold in memory."},
		func() float64 { return float64(engine.Held()) })
	return &Egress{
		querier: querier, config: c, engine: engine,
		readers:    sync.Pool{New: func() any { return &cells.Reader{Table: d.Table, Layout: d.Layout, Meter: &d.Read} }},
		buffers:    sync.Pool{New: func() any { return new(buffer) }},
		Deployment: d, guard: guard, directory: directory, store: store,
		scanners: semaphore.NewWeighted(int64(c.Scanners)), fetches: semaphore.NewWeighted(int64(c.MaxFetches)),
		points: promauto.With(d.Metrics).NewCounter(prometheus.CounterOpts{Name: "weft_egress_points_total", Help: "Points fetched."}),
	}
}

// Mount adds the endpoints, and returns what must run beside them. Scripts write through the mux's own.
func (e *Egress) Mount(mux *api.Mux, ingress service.Ingress) (run func(context.Context) error) {
	roles := &service.Roles{Deployment: e.Deployment, Directory: e.directory, Store: e.store}
	x := scripts.New(e.config.Scripts, &scripts.Storage{Roles: roles, Guard: e.guard, Readers: &e.readers, Scanners: e.scanners, Ingress: ingress})
	x.Mount(mux)
	mux.Route("fetch", e.fetch, "/api/v0/fetch")
	mux.Route("splits", e.splits, "/api/v0/splits")
	mux.Route("sfetch", func(reply *api.Reply, r *http.Request) error { return e.sfetch(x, reply, r) }, "/api/v0/sfetch")
	mux.Route("find", e.find, "/api/v0/find")
	mux.Route("complete", e.complete, "/api/v0/complete")
	mux.Route("remote-read", e.remoteRead, "POST /api/v1/read")
	plasma.Mount(mux, roles, e.guard, e.config.PlasmaBacklog)
	mux.Route("cardinality", e.cardinality, "/api/v0/cardinality")
	(&tsdb.Endpoints{
		Querier: e.querier, Roles: roles, Guard: e.guard, Engine: e.engine, Readers: &e.readers, Enter: e.enter, SkipUnknownValues: e.config.SkipUnknownValues,
	}).Mount(mux)
	console.Mount(mux)
	return x.Run
}

func tokenOf(r *http.Request, p *api.Params) string {
	return cmp.Or(auth.TokenOf(r), p.String("token"))
}

// admit checks the token, and unless the caller settles for what is at hand, takes the end offsets.
func (e *Egress) admit(r *http.Request, p *api.Params) (*auth.Caller, error) {
	if err := p.Err(); err != nil { // the token may be in what could not be read
		return nil, err
	}
	return e.admitToken(r.Context(), tokenOf(r, p), isEventual(p))
}

func (e *Egress) admitToken(ctx context.Context, token string, eventual bool) (*auth.Caller, error) {
	if eventual {
		return e.guard.AdmitAtHand(token, auth.Read)
	}
	return e.guard.Admit(ctx, token, auth.Read)
}

func isEventual(p *api.Params) bool {
	consistency := p.String("consistency")
	if consistency != "" && consistency != "strong" && consistency != "eventual" {
		p.Fail("Invalid parameter consistency='%s': want strong or eventual.", gts.Excerpt(consistency))
	}
	return consistency == "eventual"
}
