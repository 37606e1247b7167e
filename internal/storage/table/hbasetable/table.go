// Package hbasetable is the table of a cluster, in HBase.
//
// gohbase has no batch call, no coprocessor call and no way to resume a scan safely, so the requests are built here.
// Package route takes them to their servers, and may repeat any of them.
package hbasetable

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"

	"github.com/sirupsen/logrus"
	"github.com/spf13/pflag"
	"github.com/tsuna/gohbase/zk"
	"google.golang.org/protobuf/proto"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable/route"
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

// silence is how long a server may say nothing before its connection is given up, and its regions are looked up again.
const silence = 4 * time.Second

// router is the methods of *route.Router that a Table uses.
type router interface {
	ToRegion(ctx context.Context, row []byte, c route.Call) (proto.Message, *route.Region, error)
	ToMaster(ctx context.Context, method string, request, like proto.Message) (proto.Message, error)
	ToAdmin(ctx context.Context, server, method string, request proto.Message) (proto.Message, error)
	Find(ctx context.Context, row []byte) (*route.Region, error)
	Cached(row []byte) *route.Region
	Close()
}

// Table implements table.Table.
type Table struct {
	config  Config
	name    string
	router  router
	metrics *table.Metrics
	// noBulkDelete is set once a region server has said that it lacks the coprocessor.
	noBulkDelete atomic.Bool
	health       health
}

// Open returns a table that Create made. It connects at the first call.
func Open(c Config, name string, metrics *table.Metrics) *Table {
	zooKeeper := zk.NewClient(strings.Join(c.ZooKeeper, ","), silence)
	routing := route.Config{ZooKeeper: zooKeeper, Root: c.Root, Table: name, User: c.User, Silence: silence}
	return &Table{config: c, name: name, metrics: metrics, router: route.New(routing)}
}

// Sync implements table.Table. Every mutation is synced before it is acknowledged.
func (*Table) Sync(context.Context) error { return nil }

// Close implements table.Table.
func (t *Table) Close() error {
	t.router.Close()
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
