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
	f.Int16Var(&c.Replicas, "replicas", 0,
		"`number` of replicas of each topic; of a deployment that exists it changes only the record (default: 3, or as many as there are brokers)")
	f.IntVar(&c.Regions, "regions", 16, "`number` of regions into which the values are split at first")
	f.DurationVar(&c.RowSpan, "row-span", defaultRowSpan, "time that one row of the table spans")
	f.DurationVar(&c.Wait, "connect-timeout", time.Minute, "how long to wait for Kafka, and then for HBase")
}

// Validate reports a mistake in the configuration.
func (c *Setup) Validate() error {
	if c.Partitions < 1 || c.Partitions > maxPartitions || c.Regions < 1 || c.Regions > keys.MaxSalts || c.Replicas < 0 {
		return fmt.Errorf("--partitions must be 1 to %d, --regions 1 to %d, and --replicas not negative", maxPartitions, keys.MaxSalts)
	}
	if c.RowSpan < 24*time.Hour {
		return errors.New("--row-span must be 24h or more")
	}
	return c.Cluster.Validate()
}

// Shape is how a deployment's log is laid out. Replicas is 0 in standalone.
type Shape struct {
	Partitions int32
	Replicas   int16
}

// Init creates the topics, the table and the key ring in dir, as far as they do not exist. It refuses topics that have a flaw.
func Init(ctx context.Context, dir string, c Setup) (Shape, error) {
	if err := c.Validate(); err != nil {
		return Shape{}, err
	}
	l, err := createTopics(ctx, c.Wait, c.Cluster, c.Partitions, c.Replicas)
	if err != nil {
		return Shape{}, err
	}
	defer l.Close()
	err = retryFor(ctx, c.Wait, func(ctx context.Context) error {
		flaws, err := l.Flaws(ctx)
		return errors.Join(append(flaws, err)...)
	})
	if err != nil {
		return Shape{}, err
	}
	t := hbasetable.Open(c.HBase, c.Name, table.NewMetrics(nil))
	defer t.Close()

	d := &deploy.Deployment{Log: l, Table: t}
	err = retryFor(ctx, c.Wait, func(ctx context.Context) error {
		if err := t.Create(ctx, keys.Layout{Salts: keys.MaxSalts}.SplitKeys(c.Regions)); err != nil {
			return err
		}
		if err := ringFor(ctx, d, dir); err != nil {
			return err
		}
		if err := d.Establish(ctx, c.RowSpan); err != nil {
			return err
		}
		return settleReplicas(ctx, d, l, c.Replicas)
	})
	return Shape{Partitions: d.Layout.Partitions, Replicas: d.Replicas}, err
}

// createTopics is kafkalog.Create, and waits that long for Kafka.
func createTopics(ctx context.Context, limit time.Duration, c Cluster, partitions int32, replicas int16) (*kafkalog.Log, error) {
	var l *kafkalog.Log
	err := retryFor(ctx, limit, func(ctx context.Context) (err error) {
		l, err = kafkalog.Create(ctx, c.Kafka, c.Name, partitions, replicas)
		return err
	})
	return l, err
}

// ringFor sets d.Ring to the one in dir. It makes one only for a table that has none yet.
func ringFor(ctx context.Context, d *deploy.Deployment, dir string) (err error) {
	d.Ring, err = keys.LoadRing(dir)
	if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	d.Ring = keys.NewRing()
	err = d.Load(ctx)
	if errors.Is(err, fault.Mismatch) {
		return fault.Mismatch.Errorf("that deployment exists, and %s lacks its %s; copy it there, or choose another --name", dir, keys.RingFile)
	}
	if !errors.Is(err, deploy.ErrNoLayout) {
		return err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return d.Ring.Save(dir)
}

// retryFor repeats do, for that long, while it fails in a way that may pass.
func retryFor(ctx context.Context, limit time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	var last error
	return wait.Retry(ctx, isUnavailable, func() error {
		err := do(ctx)
		if err != nil && ctx.Err() != nil && last != nil {
			return last // which says more than that time ran out
		}
		last = err
		return err
	})
}
