// Package hbasetable is the table of a cluster, in HBase.
//
// gohbase finds regions and keeps the connections. It has no batch call, no coprocessor call and
// no way to resume a scan safely, so the requests are built here.
package hbasetable

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"
	"github.com/tsuna/gohbase"

	"github.com/weftdb/weft/internal/storage/table"
)

// Config says how to reach HBase.
type Config struct {
	ZooKeeper []string
	Root      string
	User      string
	Timeout   time.Duration
}

// Register adds the configuration's flags.
func (c *Config) Register(f *pflag.FlagSet) {
	f.StringSliceVar(&c.ZooKeeper, "zookeeper", nil, "HBase's ZooKeeper servers, as `host:port,...`")
	f.StringVar(&c.Root, "zookeeper-root", "/hbase", "HBase's `znode` in ZooKeeper")
	f.StringVar(&c.User, "hbase-user", "weft", "user `name` given to HBase")
	f.DurationVar(&c.Timeout, "hbase-timeout", 30*time.Second, "time allowed for one call to HBase")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if len(c.ZooKeeper) == 0 {
		return errors.New("--zookeeper is not set; weft init records it in the directory given by --dir")
	}
	if c.Timeout <= 0 {
		return errors.New("--hbase-timeout must be positive")
	}
	return nil
}

func (c *Config) quorum() string { return strings.Join(c.ZooKeeper, ",") }

func (c *Config) options() []gohbase.Option {
	return []gohbase.Option{
		gohbase.ZookeeperRoot(c.Root),
		gohbase.EffectiveUser(c.User),
		gohbase.ZookeeperTimeout(10 * time.Second),
		gohbase.RegionLookupTimeout(10 * time.Second),
		gohbase.RegionReadTimeout(2 * c.Timeout),
	}
}

// Table implements table.Table.
type Table struct {
	config Config
	name   []byte
	client gohbase.Client
	// master connects at its first call. gohbase has no way to close it.
	master  gohbase.AdminClient
	metrics *table.Metrics
	// noBulkDelete is set once a region server has said that it lacks the coprocessor.
	noBulkDelete atomic.Bool

	// mu guards boundaries: the sorted keys at which regions were seen to end. The slice is replaced, never changed.
	mu         sync.Mutex
	boundaries [][]byte
}

// Open returns a table that Create made. It connects at the first call.
func Open(c Config, name string, metrics *table.Metrics) *Table {
	return &Table{
		config: c, name: []byte(name), metrics: metrics,
		client: gohbase.NewClient(c.quorum(), c.options()...),
		master: gohbase.NewAdminClient(c.quorum(), c.options()...),
	}
}

// Sync implements table.Table. Every mutation is synced before it is acknowledged.
func (*Table) Sync(context.Context) error { return nil }

// Close implements table.Table.
func (t *Table) Close() error {
	t.client.Close()
	return nil
}

// RouteLogs sends to logger what gohbase logs. That library uses the logrus logger of the whole
// process, so this is for a main function to call. Its errors are mostly retries, and those that
// matter come back from calls, so they are logged at debug level.
func RouteLogs(logger *slog.Logger) {
	logrus.SetOutput(io.Discard)
	logrus.AddHook(logHook{logger})
}

type logHook struct{ logger *slog.Logger }

func (logHook) Levels() []logrus.Level { return logrus.AllLevels }

func (h logHook) Fire(e *logrus.Entry) error {
	level := slog.LevelDebug
	if e.Level <= logrus.FatalLevel {
		level = slog.LevelError
	}
	h.logger.Log(context.Background(), level, "gohbase: "+e.Message, "error", e.Data["err"])
	return nil
}
