package e2e

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
)

// shared is what the tests, which run one at a time, set up once.
var shared struct {
	dir         string
	kafka       cluster.Kafka
	hbase       cluster.HBase
	names       int
	skipped     error
	plainBinary func() (string, error)
	// binary has the race detector if the tests do.
	binary func() (string, error)
}

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "weft-e2e-")
	certificate, certErr := suite.Certificate(dir)
	if err != nil || certErr != nil {
		panic(fmt.Sprint(err, certErr))
	}
	hbasetable.RouteLogs(slog.New(slog.NewTextHandler(io.Discard, nil)))
	shared.dir = dir
	shared.kafka.Site = cluster.Loopback(filepath.Join(dir, "kafka"), cluster.FreePorts(3))
	shared.kafka.Secure = &cluster.Credentials{KeyAndCert: certificate, User: "weft", Password: "for-tests-only"}
	shared.hbase.Site = cluster.Loopback(filepath.Join(dir, "hbase"), cluster.FreePorts(3))
	build := func(name string, flags ...string) func() (string, error) {
		path := filepath.Join(dir, name)
		return sync.OnceValues(func() (string, error) { return path, cluster.Build(context.Background(), path, flags...) })
	}
	shared.plainBinary = build("weft")
	shared.binary = shared.plainBinary
	if info, _ := debug.ReadBuildInfo(); slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		shared.binary = build("weft-race", "-race")
	}

	status := m.Run()
	shared.hbase.Kill()
	shared.kafka.Kill()
	if shared.skipped != nil {
		fmt.Printf("\nThe tests on real Kafka and HBase were SKIPPED. %v\n\n", shared.skipped)
	}
	if status != 0 {
		fmt.Println("The logs of Kafka and HBase are in", dir)
	} else if err := os.RemoveAll(dir); err != nil {
		panic(err)
	}
	os.Exit(status)
}

func needJava(tb testing.TB) {
	tb.Helper()
	if shared.skipped = cluster.Missing(); shared.skipped != nil {
		require.NotEqual(tb, "true", os.Getenv("CI"), "CI may not skip this test: %v", shared.skipped)
		tb.Skip(shared.skipped)
	}
}

// needServers returns once Kafka and HBase run, and gives a name for topics and a table.
func needServers(tb testing.TB) string {
	tb.Helper()
	needJava(tb)
	var group errgroup.Group
	if !shared.kafka.Running() {
		group.Go(func() error { return shared.kafka.Start(tb.Context()) })
	}
	if !shared.hbase.Running() {
		group.Go(func() error { return shared.hbase.Start(tb.Context()) })
	}
	require.NoError(tb, group.Wait())
	shared.names++
	return fmt.Sprint("weft", shared.names)
}

func kafkaConfig() kafkalog.Config {
	return kafkalog.Config{Brokers: []string{shared.kafka.Address(0)}}
}

func hbaseConfig() hbasetable.Config {
	return hbasetable.Config{ZooKeeper: []string{shared.hbase.Address(0)}, Root: "/hbase", User: "weft", Timeout: time.Minute}
}

func must[T any](v T, err error) func(testing.TB) T {
	return func(tb testing.TB) T {
		tb.Helper()
		require.NoError(tb, err)
		return v
	}
}
