// Package directory knows which series exist.
//
// A Directory answers for all of them, or those of its shard, but keeps in memory only those that have recent points or that
// queries have needed of late. It recalls the others from the table: by the periods in which they have points, by id, or all.
//
// It starts by reading the checkpoints, and follows the metadata topic from there, keeping the records aside while it reads
// family m. For each partition one Directory that has loaded also writes family m, advances the checkpoint and trims the topic.
//
// Call Run once. The other methods are safe for concurrent use. No mutex is held during a call to the log or the table.
package directory

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Parts is what a Directory works with.
type Parts struct {
	Log log.Log
	// LogKeepsLast says that a trim leaves the last record of a partition.
	LogKeepsLast bool
	Table        table.Table
	Ring         *keys.Ring
	Layout       keys.Layout
	// Watch is told how far the log has reached before the table takes a cell from there. It may be nil.
	Watch *deploy.Watch
	// Memory counts the series, and bounds what searches hold. It may be nil.
	Memory *memory.Pool
	Logger *slog.Logger
	// Metrics may be nil.
	Metrics prometheus.Registerer
	// Deadline bounds each of these: the wait to catch up with a query, running its patterns, and a trim.
	Deadline time.Duration
	// Now is the clock by which the delays of Config pass, and points are recent.
	Now func() time.Time
}

// Directory implements service.Directory.
type Directory struct {
	shard    service.Shard
	layout   keys.Layout
	log      log.Log
	memory   *memory.Pool
	deadline time.Duration

	follower     *follower
	checkpointer *checkpointer
	visited      prometheus.Counter
}

// New returns a Directory that answers once Run has loaded the series.
func New(c Config, p Parts) *Directory {
	metrics := newMetrics(p.Metrics)
	follower := &follower{
		loader: loader{
			log: p.Log, table: p.Table, ring: p.Ring, layout: p.Layout, logger: p.Logger,
			shard: c.Shard, fewCells: int(c.IndexCache / cellBytes), holders: newHolders(p.Memory), metrics: metrics, now: p.Now,
		},
		log:       p.Log,
		logger:    p.Logger,
		deadline:  p.Deadline,
		feedBytes: feedBytes,
	}
	d := &Directory{
		shard:        c.Shard,
		layout:       p.Layout,
		log:          p.Log,
		memory:       p.Memory,
		deadline:     p.Deadline,
		follower:     follower,
		checkpointer: newCheckpointer(c, p, follower),
		visited:      metrics.visited,
	}
	promauto.With(p.Metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_directory_series", Help: "Series in memory."}, d.countSeries)
	return d
}

// Run keeps the series up to date, and takes a share of the writing, until ctx ends. Its goroutines end before it returns.
func (d *Directory) Run(ctx context.Context) error {
	if d.shard.Of > d.layout.Partitions {
		return fault.Mismatch.Errorf("--shard %v needs as many partitions, and there are %d", d.shard, d.layout.Partitions)
	}
	// Handing a partition over writes its series a last time, so these tasks outlive ctx until that is done.
	background, stop := context.WithCancel(context.WithoutCancel(ctx))
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer stop()
	tasks.Go(func() { d.follower.run(background) })
	tasks.Go(func() { d.checkpointer.run(background) })

	// It could write no partition while it loads, and erasures would wait for it. So the others keep them until then.
	if !d.follower.awaitLoad(ctx) {
		return nil
	}
	return d.checkpointer.owned.Run(ctx, d.log, groupOf(d.shard), log.Metadata)
}

// groupOf names the group of a shard's Directories. Its members pass over the partitions that are not in the shard.
func groupOf(shard service.Shard) string {
	if shard.Of <= 1 {
		return service.RoleDirectory
	}
	return fmt.Sprintf("%s-%d-of-%d", service.RoleDirectory, shard.Index+1, shard.Of)
}

// Ready returns nil once the series that existed at the start are known.
func (d *Directory) Ready() error {
	r, err := d.follower.current()
	if err != nil {
		return err
	}
	if r.isReplaying() {
		return fault.Unavailable.Errorf("the Directory is replaying the metadata topic")
	}
	return nil
}

// Checkpoint implements service.Directory.
func (d *Directory) Checkpoint(ctx context.Context, partition int32) error {
	return d.checkpointer.checkpoint(ctx, partition)
}

// Partitions returns the partitions whose series it writes, and a channel that closes when they change.
func (d *Directory) Partitions() ([]int32, <-chan struct{}) { return d.checkpointer.owned.Partitions() }

// Status describes the partitions of its shard, or none while loading.
func (d *Directory) Status() []*proto.PartitionStatus {
	r := d.follower.atHand()
	if r == nil {
		return nil
	}
	return r.status(d.shard)
}

func (d *Directory) countSeries() float64 {
	var count int64
	for _, p := range d.Status() {
		count += p.Series
	}
	return float64(count)
}
