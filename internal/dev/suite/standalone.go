package suite

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/server"
)

// EagerStore returns flags under which a Store flushes, packs, sweeps and commits all the time.
func EagerStore() []string {
	return []string{"--flush-age=60ms", "--flush-size=2KiB", "--pack-deltas=2", "--pack-idle=200ms", "--resweep-after=300ms", "--commit-interval=100ms"}
}

// LazyStore returns flags under which a Store flushes next to nothing by itself.
func LazyStore() []string {
	return []string{"--flush-age=1000000h", "--flush-size=1MiB", "--settle-after=1000h"}
}

// EagerDirectory returns flags under which a Directory writes and trims all the time.
func EagerDirectory() []string {
	return []string{"--checkpoint-interval=100ms", "--metadata-trim-delay=3s"}
}

// Local is a standalone server in this process. It stops when the test ends.
type Local struct {
	Target
	Config server.Config
	// Prepare, if set, adjusts each run of the server.
	Prepare func(*server.Server)

	tb   testing.TB
	log  *os.File
	stop func() error
}

// NewLocal returns a server with those flags, which is not started yet.
func NewLocal(tb testing.TB, flags ...string) *Local {
	tb.Helper()
	root := tb.TempDir()
	l := &Local{Config: server.DefaultConfig(service.RoleStandalone), tb: tb}
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	l.Config.Register(set)
	require.NoError(tb, set.Parse(append([]string{"--opentsdb=127.0.0.1:0"}, flags...)))
	l.Config.Dir, l.Config.Listen, l.Files = filepath.Join(root, "data"), "127.0.0.1:0", []string{root}
	var err error
	l.log, err = os.Create(filepath.Join(root, "server.log"))
	require.NoError(tb, err)
	l.Restart = func() {
		require.NoError(tb, l.Stop())
		require.NoError(tb, l.Start())
	}
	tb.Cleanup(func() {
		err := l.Stop()
		if text := l.Logs(); tb.Failed() {
			tb.Log(text[max(0, len(text)-4000):])
		}
		require.NoError(tb, err)
		require.NoError(tb, l.log.Close())
	})
	return l
}

// Standalone starts a server with those flags.
func Standalone(tb testing.TB, flags ...string) *Local {
	tb.Helper()
	l := NewLocal(tb, flags...)
	require.NoError(tb, l.Start())
	return l
}

// Start returns once the server is ready, or has refused to start.
func (l *Local) Start() error { return l.start(false) }

// Listen starts the server again at its last address, and does not wait for it.
func (l *Local) Listen() error {
	l.Config.Listen = l.Address()
	return l.start(true)
}

func (l *Local) start(atOnce bool) error {
	started, ended := make(chan server.Info, 2), make(chan error, 1)
	s := &server.Server{
		Config: l.Config, Started: func(info server.Info) { started <- info },
		Logger: slog.New(slog.NewTextHandler(l.log, &slog.HandlerOptions{Level: slog.LevelDebug})),
	}
	if l.Prepare != nil {
		l.Prepare(s)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		defer cancel()
		ended <- s.Run(ctx)
	}()
	if atOnce {
		started <- server.Info{URL: l.URL(), Ring: l.Ring}
	}
	select {
	case info := <-started:
		l.stop = func() error { cancel(); return <-ended }
		if l.Ring = info.Ring; l.Servers == nil {
			l.Servers = []string{info.URL}
			l.Readers, l.Writers = l.Servers, l.Servers
		}
		l.Servers[0], l.OpenTSDB = info.URL, []string{info.OpenTSDB}
		return nil
	case err := <-ended:
		return err
	}
}

// Stop drains the server, if it runs.
func (l *Local) Stop() error {
	stop := l.stop
	if l.stop = nil; stop == nil {
		return nil
	}
	return stop()
}

// URL returns the address of the current run.
func (l *Local) URL() string { return l.Servers[0] }

// Address is URL without its scheme.
func (l *Local) Address() string { return l.URL()[strings.LastIndex(l.URL(), "/")+1:] }

// Logs returns what it has logged.
func (l *Local) Logs() string {
	text, err := os.ReadFile(l.log.Name())
	require.NoError(l.tb, err)
	return string(text)
}
