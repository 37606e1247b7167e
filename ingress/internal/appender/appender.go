// Package appender is the one way in which points, attributes and deletes reach the log. It checks names, applies
// blocks and limits, lists series and publishes. A protocol's front only parses into a Write, and words the reply:
//
//	w, err := appender.Open(ctx, caller, appender.Options{Protocol: appender.Prometheus})
//	defer w.Close()
//	for each line {
//		series, known := w.Lookup(text)
//		if !known {
//			series, err = w.Remember(text, class, labels)
//		}
//		w.Add(series, &point)
//		err = w.EndLine(0)
//	}
//	outcome, err := w.Commit()
//
// Nothing is published before Commit. A request that outgrows a chunk waits in a spool until then.
package appender

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/ingress/internal/blocks"
	"github.com/weftdb/weft/ingress/internal/budget"
	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/listing"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/ingress/internal/quota"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/pkg/keys"
)

// MinBuffer is the least Config.Buffer with which a request of any size gets through.
const MinBuffer = 2 * chunk.FullBytes

// Config tunes an Appender. ingress.Config describes the fields.
type Config struct {
	MaxRequest        size.Bytes
	Buffer            size.Bytes
	Spool             size.Bytes
	SpoolDir          string
	NameCache         size.Bytes
	ActivityWindow    time.Duration
	RememberedDeletes int
}

// Parts is what an Appender uses. ingress.Parts describes the fields that it shares.
type Parts struct {
	Log      log.Log
	Ring     *keys.Ring
	Layout   keys.Layout
	Format   *format.InUse
	Logger   *slog.Logger
	Metrics  prometheus.Registerer
	Memory   *memory.Pool
	Deadline time.Duration
	Now      func() time.Time

	Querier *query.Querier
	Deletes *deletes.Publisher
	Holds   *holds.Holds
	Written *meter.Meter
	Blocks  blocks.InForce
	// LimitOf returns the limits of an app.
	LimitOf func(app string) limits.Limit
	// CheckOn refuses an action that is turned off.
	CheckOn func(limits.Action) error
	// CatchUp returns where the log ends now, once Blocks, LimitOf and CheckOn reflect that much of it.
	CatchUp   func(context.Context) (log.Offsets, error)
	Ingresses func() int
	KeepsUp   func(ctx context.Context, dataEnds []int64) error
}

// Appender is safe for concurrent use, and needs Run.
type Appender struct {
	config  Config
	ring    *keys.Ring
	format  *format.InUse
	querier *query.Querier
	deletes *deletes.Publisher
	holds   *holds.Holds
	limitOf func(app string) limits.Limit
	checkOn func(limits.Action) error
	catchUp func(context.Context) (log.Offsets, error)
	keepsUp func(ctx context.Context, dataEnds []int64) error
	written *meter.Meter
	far     *limits.Far
	metrics metrics

	names       *names.Cache
	buffers     sync.Pool // of *buffers
	memory      *budget.Budget
	disk        *budget.Budget
	follower    *listing.Follower
	screen      *blocks.Screen
	rates       *quota.Rates
	seriesLimit *seriesLimit
	publisher   *publisher
}

// New returns an Appender that takes no write before Run.
func New(c Config, p Parts) *Appender {
	buffer := budget.New("--write-buffer", c.Buffer, p.Memory.Holder("writes"))
	disk := budget.New("--spool-size", c.Spool, new(memory.Holder)) // which is no memory
	far := new(limits.Far)
	metrics := newMetrics(p.Metrics, buffer, disk, p.Blocks, far)
	follower := listing.NewFollower(c.RememberedDeletes, listing.Parts{
		Log: p.Log, Ring: p.Ring, Layout: p.Layout, Logger: p.Logger, Blocks: p.Blocks,
	})
	lister := &listing.Lister{
		Follower: follower, Log: p.Log, Ring: p.Ring, Format: p.Format, ActivityWindow: c.ActivityWindow, Announced: metrics.announced,
	}
	return &Appender{
		config:  c,
		ring:    p.Ring,
		format:  p.Format,
		querier: p.Querier,
		deletes: p.Deletes,
		holds:   p.Holds,
		limitOf: p.LimitOf,
		checkOn: p.CheckOn,
		catchUp: p.CatchUp,
		keepsUp: p.KeepsUp,
		written: p.Written,
		far:     far,
		metrics: metrics,

		names:    names.NewCache(p.Ring, int64(c.NameCache), p.Memory.Holder("name_cache")),
		buffers:  sync.Pool{New: func() any { return &buffers{chunk: chunk.New(p.Layout)} }},
		memory:   buffer,
		disk:     disk,
		follower: follower,
		screen: &blocks.Screen{
			Blocks: p.Blocks, Follower: follower, Querier: p.Querier, Layout: p.Layout, CatchUp: p.CatchUp, Dropped: metrics.blocked,
		},
		rates: quota.NewRates(p.Now, p.Ingresses),
		seriesLimit: &seriesLimit{
			follower: follower, querier: p.Querier, quota: quota.NewSeries(p.Now, p.Log, p.Querier), now: p.Now,
		},
		publisher: &publisher{lister: lister, log: p.Log, ring: p.Ring, deadline: p.Deadline, now: p.Now},
	}
}

// Run follows the metadata topic, and lets idle names go, until ctx ends.
func (a *Appender) Run(ctx context.Context) {
	var running sync.WaitGroup
	// A name that has been idle for the window must be announced again anyway.
	running.Go(func() { a.names.Run(ctx, a.config.ActivityWindow) })
	a.follower.Run(ctx)
	running.Wait()
}

// Ready returns nil once Run follows the metadata topic.
func (a *Appender) Ready() error { return a.follower.Ready() }

// MaxRequest returns the size of the largest request. A front, which knows how its protocol counts bytes, refuses a larger one.
func (a *Appender) MaxRequest() int64 { return int64(a.config.MaxRequest) }

// Far returns the count of the points that were far from now when they came.
func (a *Appender) Far() *limits.Far { return a.far }
