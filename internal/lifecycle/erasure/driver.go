package erasure

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/spf13/pflag"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/base/pace"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/storage/log"
)

const (
	// checkSeries is how many series one scan checks or purges.
	checkSeries = 2048
	// parallelPartitions is how many partitions are asked for upkeep at once.
	parallelPartitions = 4
)

// Config tunes a Driver.
type Config struct{ PurgeDeletesWithin time.Duration }

// DefaultConfig returns the defaults.
func DefaultConfig() Config { return Config{PurgeDeletesWithin: 24 * time.Hour} }

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.PurgeDeletesWithin, "purge-deletes-within", c.PurgeDeletesWithin,
		"time within which what deletes and retention removed leaves the table's files; the purge begins after half of it")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.PurgeDeletesWithin < 100*time.Millisecond {
		return errors.New("--purge-deletes-within must be 100ms or more")
	}
	return nil
}

// Driver sees erasures through, and purges what plain deletes have removed. A deployment should run one; a second does no harm.
type Driver struct {
	*Eraser
	config   Config
	pacer    *pace.Pacer
	failures prometheus.Counter
	// lastPurge is how long the last purge took. It belongs to that stage.
	lastPurge time.Duration
}

// NewDriver returns a driver whose own scans and compactions go at the pacer's pace.
func NewDriver(e *Eraser, c Config, pacer *pace.Pacer) *Driver {
	factory := promauto.With(e.Metrics)
	for _, state := range receipt.States()[:3] {
		factory.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "weft_erasures_waiting", Help: "Erasures that are not purged yet.", ConstLabels: prometheus.Labels{"state": string(state)},
		}, func() float64 { return float64(len(e.Ledger.Waiting(state))) })
	}
	return &Driver{Eraser: e, config: c, pacer: pacer, failures: factory.NewCounter(prometheus.CounterOpts{
		Name: "weft_erasure_retries_total", Help: "Passes over erasures that must be made again.",
	})}
}

// Run works until ctx ends. Each stage takes all the erasures that wait for it in one pass.
func (d *Driver) Run(ctx context.Context) {
	var stages sync.WaitGroup
	stages.Go(func() { d.runStage(ctx, receipt.Requested, d.takeOver) })
	stages.Go(func() { d.runStage(ctx, receipt.Hidden, d.remove) })
	stages.Go(func() { d.runStage(ctx, receipt.Removed, d.purge) })
	stages.Wait()
}

// runStage makes a pass whenever erasures are in a state. The last stage makes some without any, for plain deletes.
func (d *Driver) runStage(ctx context.Context, state receipt.State, pass func(context.Context, []Erasure) error) {
	var backoff wait.Backoff
	for {
		idle, cancel := context.WithTimeout(ctx, d.config.PurgeDeletesWithin/deletePolls)
		_ = d.Ledger.changed.Until(idle, func() bool { return d.Ledger.anyWaiting(state) }) // looked at again below
		cancel()
		if ctx.Err() != nil {
			return
		}
		if state != receipt.Removed && !d.Ledger.anyWaiting(state) {
			continue
		}
		_, err := d.Guard.CatchUp(ctx)
		if err == nil {
			err = pass(ctx, d.Ledger.Waiting(state))
		}
		if err == nil {
			backoff = wait.Backoff{}
		} else if backoff.Sleep(ctx) {
			d.failures.Inc()
			d.Logger.Warn("erasures stay in their state for now", "state", state, "reason", err)
		}
	}
}

// eachPartition calls do for the partitions of some erasures, or with nil for all.
func (d *Driver) eachPartition(ctx context.Context, erasures []Erasure, do func(ctx context.Context, partition int32) error) error {
	concerned := make([]bool, d.Layout.Partitions)
	for _, e := range erasures {
		for _, t := range e.targets(d.Layout) {
			for _, id := range t.IDs {
				concerned[d.Layout.Partition(id)] = true
			}
		}
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelPartitions)
	for partition := range d.Layout.Partitions {
		if concerned[partition] || erasures == nil {
			group.Go(func() error { return do(ctx, partition) })
		}
	}
	return group.Wait()
}

// settle has the Stores sweep and the Directories write, and returns the end offsets that they have passed.
func (d *Driver) settle(ctx context.Context, erasures []Erasure, flush bool) (log.Offsets, error) {
	ends, err := d.Guard.CatchUp(ctx)
	if err == nil && flush {
		err = d.Log.Cut(ctx)
	}
	if err != nil {
		return ends, err
	}
	return ends, d.eachPartition(ctx, erasures, func(ctx context.Context, partition int32) error {
		if err := d.Store.Upkeep(ctx, service.Upkeep{Partition: partition, Flush: flush}); err != nil {
			return err
		}
		return d.Directory.Checkpoint(ctx, partition)
	})
}

func (d *Driver) catchAllStragglers(ctx context.Context, all []Erasure) error {
	for i := range all {
		if err := d.catchStragglers(ctx, &all[i]); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) remove(ctx context.Context, all []Erasure) error {
	if len(all) == 0 {
		return nil
	}
	if err := d.catchAllStragglers(ctx, all); err != nil {
		return err
	}
	ends, err := d.settle(ctx, all, false)
	if err != nil {
		return err
	}
	for _, e := range all { // one that fails must not hold up the others
		failure := d.checkRemoved(ctx, &e, ends)
		if failure == nil {
			_, failure = d.Ledger.advance(ctx, e, receipt.Removed)
		}
		err = errors.Join(err, failure)
	}
	return err
}
