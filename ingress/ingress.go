// Package ingress takes writes and deletes over HTTP and publishes them to the log.
//
// A request is parsed and checked whole before any of it is published. Its series are then
// announced unless known to be listed, and its points go out as one record per partition,
// stamped with how far this Ingress had followed that partition's metadata.
//
// Call Run once, and Mount to serve.
package ingress

import (
	"context"
	"errors"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// Config tunes an Ingress.
type Config struct {
	MaxRequest     size.Bytes
	Buffer         size.Bytes
	Spool          size.Bytes
	SpoolDir       string
	NameCache      size.Bytes
	ActivityWindow time.Duration
	OpenTSDB       opentsdb.Rules
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{
		MaxRequest: 8 * size.GiB, Buffer: 256 * size.MiB, Spool: 32 * size.GiB, NameCache: 256 * size.MiB, ActivityWindow: 10 * time.Minute,
		OpenTSDB: opentsdb.DefaultRules(),
	}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.Var(&c.MaxRequest, "max-request", "size of the largest write, after gunzip")
	f.Var(&c.Buffer, "write-buffer", "memory for writes in progress; past it they get 503")
	f.Var(&c.Spool, "spool-size", "disk for large writes in progress; past it they get 503")
	f.StringVar(&c.SpoolDir, "spool-dir", c.SpoolDir, "`directory` where large writes wait, encrypted, while they are checked (default: --dir)")
	f.Var(&c.NameCache, "name-cache", "memory for the series seen lately; one that does not fit is parsed and announced again")
	f.DurationVar(&c.ActivityWindow, "activity-window", c.ActivityWindow, "how far a series' last activity may lag behind its last write")
	c.OpenTSDB.Register(f)
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.Buffer < 2*chunkBytes {
		return errors.New("--write-buffer must be 8MiB or more")
	} else if c.MaxRequest < 1 || c.ActivityWindow < 0 || c.ActivityWindow > time.Hour {
		return errors.New("--max-request must be positive, and --activity-window 0 to 1h")
	}
	return c.OpenTSDB.Validate()
}

// Surroundings is what tells an Ingress how much to take.
type Surroundings struct {
	Limits  *limits.Limits
	Querier *query.Querier
	// Ingresses returns how many share each app's rate.
	Ingresses func() int
	// KeepsUp fails if the Stores are too far behind those end offsets for more to be taken.
	KeepsUp func(ctx context.Context, dataEnds []int64) error
}

// Ingress is safe for concurrent use.
type Ingress struct {
	*deploy.Deployment
	config Config
	guard  *auth.Guard
	Surroundings
	roles                 *service.Roles
	ledger                *erasure.Ledger
	blocks                *erasure.Blocks
	listed                *listed
	names                 names
	chunks, influxReaders sync.Pool
	usages                sync.Map // of *usage, by app
	memory                budget
	disk                  budget

	points, blockedPoints, limited, announced, deleted prometheus.Counter
}

// New returns an Ingress that shares an Eraser's view of the deployment: its roles, tokens, receipts and blocks.
func New(c Config, roles *service.Roles, guard *auth.Guard, ledger *erasure.Ledger, blocks *erasure.Blocks, s Surroundings) *Ingress {
	d := roles.Deployment
	in := &Ingress{
		Deployment: d, config: c, guard: guard, Surroundings: s, roles: roles, ledger: ledger, blocks: blocks, listed: newListed(d, blocks),
		memory: budget{flag: "--write-buffer", limit: c.Buffer}, disk: budget{flag: "--spool-size", limit: c.Spool},
	}
	in.names.limit, in.names.byKey = int(c.NameCache), map[string]*name{}
	in.chunks.New = func() any { return &chunk{partitions: make([]part, d.Layout.Partitions)} }
	in.influxReaders.New = func() any { return new(influxBuffers) }
	factory := promauto.With(d.Metrics)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: "weft_ingress_" + name + "_total", Help: help})
	}
	in.points = counter("points", "Points acknowledged.")
	in.blockedPoints = counter("blocked_points", "Points dropped because an erasure blocks them.")
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_blocks", Help: "Blocks in force."}, func() float64 { return float64(in.blocks.Len()) })
	in.limited = counter("limited_requests", "Requests refused, wholly or in part, for an app's limits.")
	in.announced = counter("announced_series", "Series announced, as new or as still active.")
	in.deleted = counter("deleted_series", "Series deleted, whole or in part.")
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_ingress_buffered_bytes", Help: "Memory held by writes in progress."},
		func() float64 { return float64(in.memory.used.Load()) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_ingress_spooled_bytes", Help: "Disk held by writes in progress."},
		func() float64 { return float64(in.disk.used.Load()) })
	return in
}

// Run follows the metadata topic until ctx ends.
func (in *Ingress) Run(ctx context.Context) error {
	in.listed.run(ctx)
	return nil
}

// Ready returns nil once it follows the metadata topic.
func (in *Ingress) Ready() error { return in.listed.ready() }

// Mount adds the endpoints.
func (in *Ingress) Mount(mux *api.Mux) {
	handlers := map[string]api.Handler{
		"influx": in.influxWrite, "influx-query": in.influxQuery, "influx-ping": influxPing, "remote-write": in.remoteWrite,
		"update": in.update, "meta": in.meta, "delete": in.delete, "restore": auth.Admitting(in.guard, auth.Admin, in.restore),
		"opentsdb-put": opentsdb.Handle(in.put, http.MethodPost), "opentsdb-lines": opentsdb.Handle(in.putLines, http.MethodPost),
		"opentsdb-assign":     opentsdb.Handle(in.assign, http.MethodGet, http.MethodPost),
		"opentsdb-annotation": opentsdb.Handle(in.annotation, http.MethodGet, http.MethodPost, http.MethodPut, http.MethodDelete),
		"opentsdb-bulk":       opentsdb.Handle(in.annotation, http.MethodPost, http.MethodPut, http.MethodDelete),
	}
	for _, routes := range []map[string][]string{api.WriteRoutes(), opentsdb.WriteRoutes()} {
		for name, patterns := range routes {
			mux.Route(name, handlers[name], patterns...)
		}
	}
}
