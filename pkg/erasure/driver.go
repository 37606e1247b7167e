package erasure

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/pkg/cells"
	"github.com/weftdb/weft/pkg/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/pace"
	"github.com/weftdb/weft/pkg/receipt"
	"github.com/weftdb/weft/pkg/service"
	"github.com/weftdb/weft/pkg/table"
	"github.com/weftdb/weft/pkg/wait"
)

const (
	// checkSeries is how many series one scan checks or purges.
	checkSeries = 2048
	// parallelPartitions is how many partitions are asked for upkeep at once.
	parallelPartitions = 4
	// A purge flushes every head, and so makes small cells. The next one waits restFactor times as long as it took, within limits.
	// The shorter of the last two counts, so that one which was held up by an outage does not hold up the next.
	restFactor  = 2
	longestRest = time.Hour
)

// Driver sees erasures through. A deployment should run one; a second does no harm.
type Driver struct {
	*Eraser
	pacer    *pace.Pacer
	failures prometheus.Counter
	// lastPurge is how long the last purge took. It belongs to that stage.
	lastPurge time.Duration
}

// NewDriver returns a driver whose own scans and compactions go at the pacer's pace.
func NewDriver(e *Eraser, pacer *pace.Pacer) *Driver {
	factory := promauto.With(e.Metrics)
	for _, state := range receipt.States()[:3] {
		factory.NewGaugeFunc(prometheus.GaugeOpts{
			Name: "weft_erasures_waiting", Help: "Erasures that are not purged yet.", ConstLabels: prometheus.Labels{"state": string(state)},
		}, func() float64 { return float64(len(e.Ledger.Waiting(state))) })
	}
	return &Driver{Eraser: e, pacer: pacer, failures: factory.NewCounter(prometheus.CounterOpts{
		Name: "weft_erasure_retries_total", Help: "Passes over erasures that must be made again.",
	})}
}

// Run works until ctx ends. Each stage takes all the erasures that wait for it in one pass.
func (d *Driver) Run(ctx context.Context) {
	var stages sync.WaitGroup
	defer stages.Wait()
	for state, pass := range map[receipt.State]func(context.Context, []Erasure) error{
		receipt.Requested: d.takeOver, receipt.Hidden: d.remove, receipt.Removed: d.purge,
	} {
		stages.Go(func() {
			var backoff wait.Backoff
			for d.Ledger.changed.Until(ctx, func() bool { return len(d.Ledger.Waiting(state)) > 0 }) == nil && ctx.Err() == nil {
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
		})
	}
}

// takeOver hides the erasures whose Eraser has not.
func (d *Driver) takeOver(ctx context.Context, all []Erasure) error {
	for _, e := range all {
		if time.Since(e.seen) >= takeOverDeadlines*d.Deadline {
			if _, err := d.hide(ctx, e); err != nil {
				return err
			}
		}
	}
	wait.Sleep(ctx, d.Deadline/10)
	return nil
}

// eachPartition calls do for the partitions of some erasures, or with nil for all.
func (d *Driver) eachPartition(ctx context.Context, erasures []Erasure, do func(ctx context.Context, partition int32) error) error {
	concerned := make([]bool, d.Layout.Partitions)
	for _, e := range erasures {
		for _, id := range e.IDs {
			concerned[d.Layout.Partition(id)] = true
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

func (d *Driver) catchAllStragglers(ctx context.Context, all []Erasure) (err error) {
	for i := 0; i < len(all) && err == nil; i++ {
		all[i], err = d.catchStragglers(ctx, all[i])
	}
	return err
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

// purge empties the log first: until the Stores have committed past the deletes, a replay could write the cells again.
// It flushes every partition, as standalone's share their files.
func (d *Driver) purge(ctx context.Context, all []Erasure) error {
	began := time.Now()
	if err := d.catchAllStragglers(ctx, all); err != nil {
		return err
	}
	ends, err := d.settle(ctx, nil, true)
	if err != nil {
		return err
	}
	starts, err := d.Log.Starts(ctx)
	if err != nil {
		return err
	}
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		for partition, end := range ends[topic] {
			if start := starts[topic][partition]; start < end {
				return fault.Unavailable.Errorf("%s partition %d starts at offset %d, not yet at %d", topic, partition, start, end)
			}
		}
	}

	for _, e := range all {
		failure := d.checkRemoved(ctx, &e, ends)
		if failure == nil {
			failure = d.purgeTable(ctx, &e)
		}
		if failure == nil {
			_, failure = d.Ledger.advance(ctx, e, receipt.Purged)
		}
		err = errors.Join(err, failure)
	}
	before := d.lastPurge
	d.lastPurge = time.Since(began)
	wait.Sleep(ctx, min(longestRest, restFactor*min(before, d.lastPurge)))
	return err
}

// purgeTable finds nothing to compact where an earlier erasure of the pass has had the same files compacted.
func (d *Driver) purgeTable(ctx context.Context, e *Erasure) error {
	for ids := range slices.Chunk(d.Layout.Sorted(slices.Clone(e.IDs)), checkSeries) {
		if err := d.pacer.Do(ctx, func() error {
			err := d.Table.Purge(ctx, table.Values, rowsOf(ids, func(id keys.ID) table.Range { return cells.ValueRows(d.Layout, id, e.Span()) }))
			if err != nil || e.Span() != gts.AllTime() {
				return err
			}
			return d.Table.Purge(ctx, table.Meta, d.seriesRows(ids))
		}); err != nil {
			return err
		}
	}
	return nil
}

func (d *Driver) seriesRows(ids []keys.ID) []table.Range {
	return rowsOf(ids, func(id keys.ID) table.Range { return table.Row(d.Layout.SeriesRow(id)) })
}

func rowsOf(ids []keys.ID, rows func(keys.ID) table.Range) []table.Range {
	ranges := make([]table.Range, len(ids))
	for i, id := range ids {
		ranges[i] = rows(id)
	}
	return ranges
}
