// Package deploytest makes deployments in memory, for the tests of one role.
package deploytest

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log/locallog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/pebbletable"
	"github.com/weftdb/weft/pkg/keys"
)

// New returns an empty deployment that is closed when the test ends.
func New(tb testing.TB, partitions int32) *deploy.Deployment {
	return open(tb, vfs.NewMem(), "", partitions)
}

// OnDisk is New for more than should be held in memory.
func OnDisk(tb testing.TB, partitions int32) *deploy.Deployment {
	return open(tb, vfs.Default, tb.TempDir(), partitions)
}

func open(tb testing.TB, fs vfs.FS, dir string, partitions int32) *deploy.Deployment {
	logger := slog.New(slog.NewTextHandler(tb.Output(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	l, err := locallog.Open(locallog.Options{FS: fs, Dir: fs.PathJoin(dir, "log"), Partitions: partitions})
	require.NoError(tb, err)
	t, err := pebbletable.Open(fs, fs.PathJoin(dir, "table"), table.NewMetrics(nil), logger)
	require.NoError(tb, err)
	tb.Cleanup(func() {
		require.NoError(tb, t.Close())
		require.NoError(tb, l.Close())
	})
	d := &deploy.Deployment{Log: l, Table: t, Ring: keys.NewRing(), Logger: logger, Deadline: time.Minute}
	require.NoError(tb, d.Establish(tb.Context(), 24*time.Hour))
	return d
}

// Run runs a role until stop is called or the test ends.
func Run(tb testing.TB, run func(context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- run(ctx) }()
	stop = sync.OnceFunc(func() {
		cancel()
		require.NoError(tb, <-ended)
	})
	tb.Cleanup(stop)
	return stop
}

// WithoutCheckpoints returns a table that drops Weft's own state, as if its writer died just before.
func WithoutCheckpoints(t table.Table) table.Table { return forgetful{t} }

type forgetful struct{ table.Table }

func (f forgetful) Put(ctx context.Context, family table.Family, cells []table.Cell) error {
	if len(cells) > 0 && cells[0].Row[0] == keys.KindState {
		return nil
	}
	return f.Table.Put(ctx, family, cells)
}
