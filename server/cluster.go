package server

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/pkg/keys"
)

// openCluster waits for as long as Kafka or HBase is away, so that everything can start in any order.
func (s *Server) openCluster(ctx context.Context, d *deploy.Deployment) (created bool, err error) {
	if d.Ring, err = keys.LoadRing(s.Dir); err != nil {
		return false, err
	}
	d.Table = hbasetable.Open(s.Cluster.HBase, s.Cluster.Name, table.NewMetrics(s.metrics))
	connect := func() error {
		ctx, cancel := d.Within(ctx)
		defer cancel()
		if d.Log == nil {
			l, err := kafkalog.Open(ctx, s.Cluster.Kafka, s.Cluster.Name)
			if err != nil {
				return err
			}
			d.Log = l
		}
		if err := d.Load(ctx); err != nil {
			return err
		}
		return d.WatchLog(ctx)
	}
	var backoff wait.Backoff
	for last := ""; ; last = err.Error() {
		if err = connect(); !errors.Is(err, fault.Unavailable) || !backoff.Sleep(ctx) {
			return false, err
		}
		if s.setProblem(err); err.Error() != last {
			s.Logger.Warn("waiting for Kafka and HBase", "reason", err)
		}
	}
}

// Setup is what Init makes a cluster with.
type Setup struct {
	Cluster
	Partitions int32
	Replicas   int16
	Regions    int
	RowSpan    time.Duration
	Wait       time.Duration
	// EncryptValues is only recorded, for the daemons.
	EncryptValues bool
}

// Register adds the flags.
func (c *Setup) Register(f *pflag.FlagSet) {
	c.Cluster.Register(f)
	registerEncryption(f, &c.EncryptValues)
	f.Int32Var(&c.Partitions, "partitions", 16, "`number` of partitions, which bounds the number of Stores; best a power of two")
	f.Int16Var(&c.Replicas, "replicas", 0, "`number` of replicas of each topic (default: 3, or as many as there are brokers)")
	f.IntVar(&c.Regions, "regions", 16, "`number` of regions into which the values are split at first")
	f.DurationVar(&c.RowSpan, "row-span", defaultRowSpan, "time that one row of the table spans")
	f.DurationVar(&c.Wait, "connect-timeout", time.Minute, "how long to wait for Kafka, and then for HBase")
}

// Validate reports a mistake in the configuration.
func (c *Setup) Validate() error {
	if c.Partitions < 1 || c.Partitions > maxPartitions || c.Regions < 1 || c.Regions > keys.MaxSalts || c.Replicas < 0 {
		return fmt.Errorf("--partitions must be 1 to %d, --regions 1 to %d, and --replicas not negative", maxPartitions, keys.MaxSalts)
	} else if c.RowSpan < 24*time.Hour {
		return errors.New("--row-span must be 24h or more")
	}
	return c.Cluster.Validate()
}

// Init creates the topics, the table and the key ring in dir, as far as they do not exist, and returns the layout.
func Init(ctx context.Context, dir string, c Setup) (keys.Layout, error) {
	if err := c.Validate(); err != nil {
		return keys.Layout{}, err
	}
	var l *kafkalog.Log
	if err := persist(ctx, c.Wait, func(ctx context.Context) (err error) {
		l, err = kafkalog.Create(ctx, c.Kafka, c.Name, c.Partitions, c.Replicas)
		return err
	}); err != nil {
		return keys.Layout{}, err
	}
	defer l.Close()
	t := hbasetable.Open(c.HBase, c.Name, table.NewMetrics(nil))
	defer t.Close()

	d := &deploy.Deployment{Log: l, Table: t}
	err := persist(ctx, c.Wait, func(ctx context.Context) error {
		if err := t.Create(ctx, keys.Layout{Salts: keys.MaxSalts}.SplitKeys(c.Regions)); err != nil {
			return err
		} else if err := ringFor(ctx, d, dir); err != nil {
			return err
		}
		return d.Establish(ctx, c.RowSpan)
	})
	return d.Layout, err
}

// ringFor sets d.Ring to the one in dir. It makes one only for a table that has none yet.
func ringFor(ctx context.Context, d *deploy.Deployment, dir string) (err error) {
	if d.Ring, err = keys.LoadRing(dir); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.Ring = keys.NewRing()
	if err := d.Load(ctx); errors.Is(err, fault.Mismatch) {
		return fault.Mismatch.Errorf("that deployment exists, and %s lacks its %s; copy it there, or choose another --name", dir, keys.RingFile)
	} else if !errors.Is(err, deploy.ErrNoLayout) {
		return err
	} else if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return d.Ring.Save(dir)
}

// persist repeats do, for that long, while it fails in a way that may pass.
func persist(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var backoff wait.Backoff
	var last error
	for {
		err := do(ctx)
		if err != nil && ctx.Err() != nil && last != nil { // says more than that time ran out
			return last
		} else if last = err; !errors.Is(err, fault.Unavailable) || !backoff.Sleep(ctx) {
			return err
		}
	}
}
