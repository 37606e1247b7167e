// Package directory knows which series exist.
//
// A Directory holds all of them in memory, or those of its shard: it reads the checkpoints, scans family m, and
// follows the metadata topic from there. For each partition one Directory also writes family m
// and advances the checkpoint.
//
// Call Run once. The other methods are safe for concurrent use.
package directory

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

// Config tunes a Directory.
type Config struct {
	CheckpointInterval time.Duration
	TrimDelay          time.Duration
	Shard              service.Shard
}

// DefaultConfig returns the defaults.
func DefaultConfig() Config {
	return Config{CheckpointInterval: 30 * time.Second, TrimDelay: 15 * time.Minute, Shard: service.Shard{Of: 1}}
}

// Register adds flags whose defaults are the current values.
func (c *Config) Register(f *pflag.FlagSet) {
	f.DurationVar(&c.CheckpointInterval, "checkpoint-interval", c.CheckpointInterval, "how often a Directory writes changed series to the table")
	f.DurationVar(&c.TrimDelay, "metadata-trim-delay", c.TrimDelay, "how long written metadata stays in the log; must exceed a Directory's start time")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if c.CheckpointInterval < time.Millisecond || c.TrimDelay < 0 {
		return errors.New("--checkpoint-interval must be 1ms or more, and --metadata-trim-delay not negative")
	}
	return nil
}

// Directory implements service.Directory.
type Directory struct {
	*deploy.Deployment
	config  Config
	owned   *log.Owned[*writer]
	changed wait.Signal
	loads   prometheus.Counter
	visited prometheus.Counter

	mu      sync.Mutex
	state   *replica // nil while loading
	failure error
}

// New returns a Directory that answers once Run has loaded the series.
func New(d *deploy.Deployment, c Config) *Directory {
	dir := &Directory{Deployment: d, config: c}
	dir.owned = log.NewOwned(dir.own)
	dir.owned.Only = c.Shard.Holds
	factory := promauto.With(d.Metrics)
	dir.loads = factory.NewCounter(prometheus.CounterOpts{Name: "weft_directory_loads_total", Help: "Times that the series were read from the table."})
	dir.visited = factory.NewCounter(prometheus.CounterOpts{Name: "weft_directory_visited_series_total", Help: "Series that selectors were tested against."})
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_directory_series", Help: "Listed series."}, func() (n float64) {
		for _, p := range dir.Status() {
			n += float64(p.Series)
		}
		return n
	})
	return dir
}

// Run keeps the series up to date, and takes a share of the writing, until ctx ends.
func (d *Directory) Run(ctx context.Context) error {
	if d.config.Shard.Of > d.Layout.Partitions {
		return fault.Mismatch.Errorf("--shard %v needs as many partitions, and there are %d", d.config.Shard, d.Layout.Partitions)
	}
	// The writers need the series for their last checkpoint, so those outlive them.
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	var tasks sync.WaitGroup
	defer tasks.Wait()
	defer stop()
	tasks.Go(func() {
		wait.Restart(following, func() error { return d.follow(following) }, func(err error) {
			d.Logger.Error("the Directory cannot follow the metadata topic", "error", err)
		})
	})
	tasks.Go(func() {
		for wait.Sleep(following, d.config.CheckpointInterval) {
			if err := d.checkpointAll(following); err != nil && following.Err() == nil {
				d.Logger.Error("the Directory cannot write a checkpoint", "error", err)
			}
		}
	})
	// Each shard has a group of its own, whose members pass over the partitions that are not in it.
	group := service.RoleDirectory
	if shard := d.config.Shard; shard.Of > 1 {
		group += fmt.Sprintf("-%d-of-%d", shard.Index+1, shard.Of)
	}
	return d.owned.Run(ctx, d.Log, group, log.Metadata)
}

// follow goes on with the series at hand if it can. Once the log has been trimmed past them it loads them again.
func (d *Directory) follow(ctx context.Context) (err error) {
	s, _ := d.current()
	if s == nil {
		if s, err = d.load(ctx); err != nil {
			d.set(nil, err)
			return err
		}
	}
	d.set(s, nil)
	err = s.progress.Follow(ctx, d.Log, s.offsets(), s.apply)
	if errors.Is(err, log.ErrOutOfRange) {
		d.set(nil, err)
		s.retire()
	} else {
		d.set(s, err)
	}
	return err
}

func (d *Directory) set(s *replica, failure error) {
	d.mu.Lock()
	d.state, d.failure = s, failure
	d.mu.Unlock()
	d.changed.Notify()
}

// current returns the series at hand, if any, and what keeps them from being up to date.
func (d *Directory) current() (*replica, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure != nil {
		return d.state, fault.Unavailable.Errorf("the Directory is stopped: %w", d.failure)
	} else if d.state == nil {
		return nil, fault.Unavailable.Errorf("the Directory is loading the series")
	}
	return d.state, nil
}

// caughtUp returns series that reflect the metadata partitions up to ends, waiting until the deadline.
func (d *Directory) caughtUp(ctx context.Context, ends []int64) (s *replica, err error) {
	ctx, cancel := d.Within(ctx)
	defer cancel()
	for {
		if d.changed.Until(ctx, func() bool { s, err = d.current(); return s != nil }) != nil {
			return nil, err
		}
		if err = s.await(ctx, ends); err == nil || s.retired.Err() == nil {
			return s, err
		}
	}
}

// Ready returns nil once the series that existed at the start are known.
func (d *Directory) Ready() error {
	s, err := d.current()
	if err != nil {
		return err
	}
	for partition, end := range s.loadedEnds {
		if s.progress.Applied(int32(partition)) < end {
			return fault.Unavailable.Errorf("the Directory is replaying the metadata topic")
		}
	}
	return nil
}

// Partitions returns the partitions whose series it writes, and a channel that closes when they change.
func (d *Directory) Partitions() ([]int32, <-chan struct{}) { return d.owned.Partitions() }

// Status describes the partitions of its shard, or none while loading.
func (d *Directory) Status() (all []*proto.PartitionStatus) {
	s, _ := d.current()
	if s == nil {
		return nil
	}
	s.mu.RLock()
	defer s.mu.RUnlock()
	for i, p := range s.partitions {
		if !d.config.Shard.Holds(int32(i)) {
			continue
		}
		all = append(all, &proto.PartitionStatus{Partition: int32(i), Applied: p.applied, Committed: p.committed, Series: p.series})
	}
	return all
}
