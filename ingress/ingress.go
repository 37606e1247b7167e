// Package ingress is the role that takes writes and deletes, and publishes them to the log.
//
// A front for each protocol parses a request into the one Appender, which checks all of it before it publishes any.
// The request's series are then announced unless they are known to be listed, and its points go out as one record for each
// partition, stamped with how far this Ingress had followed that partition's metadata. This package only wires those together.
//
// Call Run once. Mount serves clients over HTTP, and the methods of service.StreamingIngress serve the server's own writes.
package ingress

import (
	"context"
	"io"
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/ingress/internal/blocks"
	"github.com/weftdb/weft/ingress/internal/influxdb"
	"github.com/weftdb/weft/ingress/internal/otlp"
	"github.com/weftdb/weft/ingress/internal/remotewrite"
	"github.com/weftdb/weft/ingress/internal/restore"
	"github.com/weftdb/weft/ingress/internal/tsdb"
	"github.com/weftdb/weft/ingress/internal/warp10"
	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Blocks is the blocks that are in force. *erasure.Blocks implements it.
type Blocks = blocks.InForce

// Restorer reads a backup into a sink.
type Restorer = func(ctx context.Context, body io.Reader, sink backup.Sink, options backup.Options) (contract.RestoreOutcome, error)

// Parts is what an Ingress uses.
type Parts struct {
	Log    log.Log
	Ring   *keys.Ring
	Layout keys.Layout
	// Format may be nil.
	Format *format.InUse
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// Memory, which may be nil, counts the writes in progress and the cache of names.
	Memory *memory.Pool
	// Deadline bounds the publishing of a request, or of each chunk of a large one.
	Deadline time.Duration
	Now      func() time.Time

	// Topic is the control topic that Guard, Limits and Blocks follow.
	Topic  *control.Topic
	Guard  *auth.Guard
	Limits *limits.Limits
	Blocks Blocks

	Querier *query.Querier
	Deletes *deletes.Publisher
	// Holds and Trail may be nil.
	Trail   *audit.Trail
	Holds   *holds.Holds
	Restore Restorer
	// Written counts the points that are acknowledged.
	Written *meter.Meter
	// Ingresses returns how many share each app's rate.
	Ingresses func() int
	// KeepsUp fails if the Stores are too far behind those end offsets for more to be taken.
	KeepsUp func(ctx context.Context, dataEnds []int64) error
}

// Ingress is safe for concurrent use.
type Ingress struct {
	appender *appender.Appender
	guard    *auth.Guard

	warp10      *warp10.Front
	influxDB    *influxdb.Front
	openTSDB    *tsdb.Front
	remoteWrite *remotewrite.Front
	otlp        *otlp.Front
	restore     *restore.Front
}

// New returns an Ingress that takes no write before Run.
func New(c Config, p Parts) *Ingress {
	a := appender.New(c.forAppender(), appender.Parts{
		Log:       p.Log,
		Ring:      p.Ring,
		Layout:    p.Layout,
		Format:    p.Format,
		Logger:    p.Logger,
		Metrics:   p.Metrics,
		Memory:    p.Memory,
		Deadline:  p.Deadline,
		Now:       p.Now,
		Querier:   p.Querier,
		Deletes:   p.Deletes,
		Holds:     p.Holds,
		Written:   p.Written,
		Blocks:    p.Blocks,
		LimitOf:   p.Limits.Of,
		CheckOn:   p.Limits.CheckOn,
		CatchUp:   p.Topic.CatchUpPartly,
		Ingresses: p.Ingresses,
		KeepsUp:   p.KeepsUp,
	})
	return &Ingress{
		appender:    a,
		guard:       p.Guard,
		warp10:      &warp10.Front{Appender: a, Guard: p.Guard, Querier: p.Querier, Now: p.Now},
		influxDB:    &influxdb.Front{Appender: a, Guard: p.Guard, Querier: p.Querier, Now: p.Now},
		openTSDB:    &tsdb.Front{Rules: c.OpenTSDB, Appender: a, Guard: p.Guard, Querier: p.Querier, Ring: p.Ring, Now: p.Now},
		remoteWrite: &remotewrite.Front{Appender: a, Guard: p.Guard},
		otlp:        &otlp.Front{Appender: a, Guard: p.Guard},
		restore:     &restore.Front{Appender: a, Trail: p.Trail, Restore: p.Restore},
	}
}

// Run follows the metadata topic until ctx ends. It starts no goroutine.
func (in *Ingress) Run(ctx context.Context) error {
	in.appender.Run(ctx)
	return nil
}

// Ready returns nil once Run follows the metadata topic.
func (in *Ingress) Ready() error { return in.appender.Ready() }

// Far counts the points that were far from now when they came.
func (in *Ingress) Far() *proto.FarPoints { return in.appender.Far().Counted() }
