package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/history"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/table/pebbletable"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/server"
)

// doomedDisk is a file system whose power goes at its nth change. Before that one call may fail, or the disk fill up for a while.
// The server goes on unawares; what counts is the image taken at that moment, without some or all of the unsynced bytes.
type doomedDisk struct {
	*vfs.MemFS
	crashAt, failAt, fullFrom, fullTo int64
	keep                              vfs.CrashCloneCfg

	changes      atomic.Int64
	once         sync.Once
	opened, dead atomic.Bool
	image        *vfs.MemFS
	crashed      chan struct{}
}

func (d *doomedDisk) crash() {
	d.once.Do(func() {
		d.dead.Store(true)
		d.image = d.CrashClone(d.keep)
		close(d.crashed)
	})
}

func (d *doomedDisk) inject(op errorfs.Op) error {
	if op.Kind.ReadOrWrite() != errorfs.OpIsWrite || op.Kind == errorfs.OpFileClose {
		return nil
	}
	switch n := d.changes.Add(1); {
	case n >= d.crashAt:
		d.crash()
	case n == d.failAt && op.Kind == errorfs.OpFileSync && filepath.Base(op.Path) == "table",
		n == d.failAt && !d.opened.Load() && strings.Contains(op.Path, "/table"):
		d.crash() // Pebble panics when it cannot sync its directory, and may after it has failed to open
	case n == d.failAt:
		return syscall.EIO
	case n >= d.fullFrom && n < d.fullTo && (op.Kind == errorfs.OpCreate || op.Kind == errorfs.OpFileWrite):
		return syscall.ENOSPC
	}
	return nil
}

// Handle makes Pebble's last words a crash, and keeps it from ending the test's own process.
func (d *doomedDisk) Handle(context.Context, slog.Record) error {
	d.crash()
	select {}
}

func (*doomedDisk) Enabled(_ context.Context, level slog.Level) bool {
	return level == pebbletable.LevelFatal
}
func (d *doomedDisk) WithAttrs([]slog.Attr) slog.Handler { return d }
func (d *doomedDisk) WithGroup(string) slog.Handler      { return d }

// crashing is one standalone deployment through many lives.
type crashing struct {
	*testing.T
	config server.Config
	target suite.Target
	image  *vfs.MemFS
}

func newCrashing(t *testing.T) *crashing {
	c := &crashing{T: t, config: server.DefaultConfig(service.RoleStandalone), image: vfs.NewCrashableMem()}
	c.config.Dir, c.config.Listen, c.config.Deadline, c.config.Drain = t.TempDir(), "127.0.0.1:0", 2*time.Second, 0
	store := &c.config.Store
	store.FlushAge, store.FlushSize, store.CommitInterval = 60*time.Millisecond, 40, 30*time.Millisecond
	store.PackDeltas, store.ResweepAfter, store.SweepShare = 2, 100*time.Millisecond, 1
	c.config.Directory.CheckpointInterval, c.config.Directory.TrimDelay = 30*time.Millisecond, 0
	c.target.Ring = keys.NewRing()
	require.NoError(t, c.target.Ring.Save(c.config.Dir))
	require.NoError(t, c.image.MkdirAll(c.config.Dir, 0o700))
	for dir := c.config.Dir; dir != "/"; dir = filepath.Dir(dir) {
		require.NoError(t, must(c.image.OpenDir(filepath.Dir(dir)))(t).Sync())
	}
	return c
}

// live runs the server on a disk, and calls use if it gets ready.
func (c *crashing) live(disk *doomedDisk, use func()) {
	disk.MemFS, disk.crashed = c.image, make(chan struct{})
	started, ended := make(chan string, 1), make(chan error, 1)
	s := &server.Server{
		Config: c.config, Logger: slog.New(disk), FS: errorfs.Wrap(disk.MemFS, errorfs.InjectorFunc(disk.inject)),
		Wrap:    func(*deploy.Deployment) { disk.opened.Store(true) },
		Started: func(info server.Info) { started <- info.URL },
	}
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	go func() { ended <- s.Run(ctx) }()
	select {
	case url := <-started:
		c.target.Readers, c.target.Writers = []string{url}, []string{url}
		use()
	case <-disk.crashed:
	case err := <-ended:
		changes := disk.changes.Load()
		require.True(c, (disk.failAt > 0 && changes >= disk.failAt) || (disk.fullTo > 0 && changes >= disk.fullFrom), "it does not start: %v", err)
	}
	disk.crash()
	c.image = disk.image
	require.NoError(c, os.Remove(filepath.Join(c.config.Dir, "lock"))) // which the dead server may hold for good
}

func TestStandaloneCrashPoints(t *testing.T) {
	const seeds, lives = 20, 50
	var acknowledged, reads atomic.Int64
	t.Run("seeds", func(t *testing.T) {
		for seed := range seeds {
			t.Run(fmt.Sprint(seed), func(t *testing.T) {
				t.Parallel()
				c, r := newCrashing(t), gtstest.Rand(seed)
				w := history.NewWorkload(t, &c.target)
				for life := range lives {
					disk := &doomedDisk{crashAt: 1 + r.Int64N(400), keep: vfs.CrashCloneCfg{UnsyncedDataPercent: gtstest.Pick(r, 0, 0, 50, 100), RNG: gtstest.Rand(life)}}
					switch at := 1 + r.Int64N(disk.crashAt); r.IntN(4) {
					case 0:
						disk.failAt = at
					case 1:
						disk.fullFrom, disk.fullTo = at, at+1+r.Int64N(6)
					}
					w.Void = disk.dead.Load
					c.live(disk, func() {
						ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
						defer cancel()
						go func() { <-disk.crashed; cancel() }()
						if err := w.ReadAll(ctx); disk.failAt+disk.fullTo == 0 && !disk.dead.Load() {
							require.NoError(t, err, "life %d", life)
						}
						var clients sync.WaitGroup
						for client := range 2 {
							clients.Go(func() {
								for r := gtstest.Rand(seed<<20 | life<<1 | client); ctx.Err() == nil; {
									w.Step(ctx, r)
								}
							})
						}
						clients.Wait()
					})
					w.Settle()
					require.Empty(t, w.Violations(), "life %d", life)
				}
				w.Void = nil
				c.live(&doomedDisk{crashAt: 1 << 60}, w.Finish)
				require.Empty(t, w.Violations())
				a, checked := w.Counts()
				acknowledged.Add(int64(a))
				reads.Add(int64(checked))
			})
		}
	})
	require.Greater(t, slices.Min([]int64{acknowledged.Load(), reads.Load()}), int64(10*seeds*lives))
	t.Logf("%d crashes: %d acknowledged changes, %d reads checked", seeds*lives, acknowledged.Load(), reads.Load())
}
