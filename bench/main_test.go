// Package bench compares Weft with its peers, on loopback and with default settings. Each benchmark runs once,
// checks what was stored, and prints ratios. Run it with make bench; docs/performance.md has the figures.
package bench

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
)

const victoriaVersion = "v1.151.0"

// programs are built once.
var programs struct{ weft, victoria func() (string, error) }

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "weft-bench-")
	if err != nil {
		panic(err)
	}
	hbasetable.RouteLogs(slog.New(slog.NewTextHandler(io.Discard, nil)))
	programs.weft = sync.OnceValues(func() (string, error) {
		return filepath.Join(dir, "weft"), cluster.Build(context.Background(), filepath.Join(dir, "weft"))
	})
	programs.victoria = sync.OnceValues(func() (string, error) {
		return cluster.Install(context.Background(), "github.com/VictoriaMetrics/VictoriaMetrics/app/victoria-metrics", victoriaVersion)
	})
	status := m.Run()
	if err := os.RemoveAll(dir); err != nil {
		panic(err)
	}
	os.Exit(status)
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		require.NoError(tb, err)
		return v
	}
}

// say prints a line of the report. A benchmark's own log would be cut short.
func say(format string, args ...any) { fmt.Printf("  "+format+"\n", args...) }

func median[T ~int64 | ~float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
