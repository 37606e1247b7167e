package erasure

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/erasure/restores"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/keys"
)

// deletePolls is how often in each --purge-deletes-within the Driver looks for deletes that are due.
const deletePolls = 20

// DriverParts is what a Driver's stages work with.
type DriverParts struct {
	Topic     *control.Topic
	Ledger    *Ledger
	Blocks    *Blocks
	Hider     *Hider
	Frames    *restores.Frames
	Querier   *query.Querier
	Deletes   *deletes.Publisher
	Directory service.Directory
	Store     service.Store
	Log       log.Log
	Table     table.Table
	Ring      *keys.Ring
	Layout    keys.Layout
	// Holds may be nil.
	Holds *holds.Holds
	// SharedLogFiles says that the log's partitions leave the disk only together, so that a purge must empty them all.
	SharedLogFiles bool
	// Pacer, which may be nil, paces the Driver's own scans of cells and its compactions.
	Pacer  *pace.Pacer
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics  prometheus.Registerer
	Deadline time.Duration
	Now      func() time.Time
}

// Driver sees erasures through, and purges what plain deletes have removed. A deployment should run one; a second does no harm.
type Driver struct {
	topic   *control.Topic
	ledger  *Ledger
	logger  *slog.Logger
	retries prometheus.Counter
	// poll is the longest that a stage waits for an erasure before it looks again.
	poll    time.Duration
	stages  []stage
	settler *settler
}

// stage takes erasures from one state to the next.
type stage struct {
	from receipt.State
	// pass takes all the erasures that wait in that state. It may change them, and is called again after an error.
	pass func(context.Context, []Erasure) error
	// always says that it has work even when no erasure waits.
	always bool
}

// NewDriver returns a Driver that does nothing before Run.
func NewDriver(c Config, p DriverParts) *Driver {
	factory := promauto.With(p.Metrics)
	for _, state := range receipt.UnfinishedStates() {
		factory.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "weft_erasures_waiting", Help: "Erasures that are not purged yet.",
			ConstLabels: prometheus.Labels{"state": string(state)},
		}, func() float64 { return float64(len(p.Ledger.Waiting(state))) })
	}
	retries := factory.NewCounter(prometheus.CounterOpts{
		Name: "weft_erasure_retries_total", Help: "Passes over erasures that must be made again.",
	})
	return &Driver{
		topic:   p.Topic,
		ledger:  p.Ledger,
		logger:  p.Logger,
		retries: retries,
		poll:    c.PurgeDeletesWithin / deletePolls,
		stages:  newStages(c, p),
		settler: newSettler(p),
	}
}

func newSettler(p DriverParts) *settler {
	return &settler{topic: p.Topic, log: p.Log, layout: p.Layout, store: p.Store, directory: p.Directory, sharedFiles: p.SharedLogFiles}
}

func newStages(c Config, p DriverParts) []stage {
	settler := newSettler(p)
	stragglers := &stragglers{topic: p.Topic, ledger: p.Ledger, blocks: p.Blocks, querier: p.Querier, deletes: p.Deletes}
	names := storedNames{table: p.Table, ring: p.Ring, layout: p.Layout}
	verifier := &verifier{
		ledger: p.Ledger, table: p.Table, layout: p.Layout, names: names, store: p.Store, deletes: p.Deletes, pacer: p.Pacer,
	}
	reapplier := &reapplier{
		topic: p.Topic, ledger: p.Ledger, hider: p.Hider, querier: p.Querier,
		log: p.Log, ring: p.Ring, layout: p.Layout, deadline: p.Deadline,
	}

	takeover := &takeover{
		topic: p.Topic, ledger: p.Ledger, hider: p.Hider, reapplier: reapplier, frames: p.Frames, querier: p.Querier,
		ring: p.Ring, deadline: p.Deadline, now: p.Now,
	}
	remover := &remover{ledger: p.Ledger, stragglers: stragglers, settler: settler, verifier: verifier}
	purger := &purger{
		ledger: p.Ledger, stragglers: stragglers, settler: settler, verifier: verifier, names: names, querier: p.Querier,
		holds: p.Holds, table: p.Table, layout: p.Layout, pacer: p.Pacer, deletesWithin: c.PurgeDeletesWithin, now: p.Now,
	}
	return []stage{
		{from: receipt.Requested, pass: takeover.pass},
		{from: receipt.Hidden, pass: remover.pass},
		{from: receipt.Removed, pass: purger.pass, always: true},
	}
}

// Run works until ctx ends. The stages run side by side, so that a purge of hours does not hold up a removal.
// It may be called again once it has returned.
func (d *Driver) Run(ctx context.Context) {
	var running sync.WaitGroup
	for _, s := range d.stages {
		running.Go(func() { d.runStage(ctx, s) })
	}
	running.Wait()
}

// EmptyLog returns once the data and metadata topics hold no record from before the call.
func (d *Driver) EmptyLog(ctx context.Context) error {
	_, err := d.settler.emptyLog(ctx, d.settler.allPartitions())
	return err
}

func (d *Driver) runStage(ctx context.Context, s stage) {
	var backoff wait.Backoff
	for {
		waiting := d.ledger.awaitUnpurged(ctx, d.poll, func(e *Erasure) bool { return e.State == s.from })
		if ctx.Err() != nil {
			return
		}
		if !waiting && !s.always {
			continue
		}
		err := d.pass(ctx, s)
		if err == nil {
			backoff = wait.Backoff{}
			continue
		}
		if !backoff.Sleep(ctx) {
			return
		}
		d.retries.Inc()
		d.logger.Warn("erasures stay in their state for now", "state", s.from, "reason", err)
	}
}

// pass catches up first, so that the stage has every series of its erasures, and none that another Driver has taken further.
func (d *Driver) pass(ctx context.Context, s stage) error {
	if _, err := d.topic.CatchUp(ctx); err != nil {
		return fmt.Errorf("catching up on the control topic: %w", err)
	}
	return s.pass(ctx, d.ledger.Waiting(s.from))
}
