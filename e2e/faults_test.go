package e2e

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func TestALastNFetchAcrossARegionSplit(t *testing.T) {
	const rows, perRow, week = 40, 2000, 7 * 24 * 3600 * 1_000_000
	d := startCluster(t, nil)
	u := d.User(t, "split")
	r := gtstest.Rand(1)
	var lines []string // newest first
	for i := int64(rows*perRow) - 1; i >= 0; i-- {
		lines = append(lines, fmt.Sprintf("%d// c{.app=split} '%x'\n", i*week/perRow, gtstest.Bytes(r, 150)))
	}
	u.Write(strings.Join(lines, ""))
	u.Compact()

	// This reply is too large for the buffers on its way, so its scan is open when the region splits.
	paused := must(u.Reader().Form(t.Context(), "fetch", suite.Params("selector", "c{}", "format", "fulltext", "end", "now", "count", "-1")))(t)
	defer paused.Close()
	lastN := func(n int) bool {
		got, err := u.Try("fetch", "c{}", "format", "fulltext", "end", "now", "count", fmt.Sprint(n))
		return assert.NoError(t, err) && assert.True(t, got == strings.Join(lines[:n], ""), "the last %d points", n)
	}
	splitting, done := context.WithCancel(t.Context())
	var reading sync.WaitGroup
	defer reading.Wait()
	defer done()
	reading.Go(func() {
		for splitting.Err() == nil && lastN(3*perRow+1) {
		}
	})
	layout := keys.Layout{Salts: keys.MaxSalts, RowSpan: week}
	require.NoError(t, d.table().Split(t.Context(), layout.ValueRow(d.Ring.ID(&gts.Series{App: "split", Class: "c"}), (rows-3)*week)))
	done()
	for _, n := range []int{1, 2 * perRow, 2*perRow + 1, rows * perRow} {
		lastN(n)
	}
	suite.SameLines(t, strings.Join(lines, ""), string(must(io.ReadAll(paused))(t)), "the fetch that began before the split")
}

func TestDaemonsComeAndGoUnderLoad(t *testing.T) {
	d := startCluster(t, nil)
	d.Readers, d.Writers = d.Readers[:1], d.Readers[:1]
	load := suite.StartLoad(t, &d.Target, "rolling")
	for _, role := range []string{service.RoleStore, service.RoleDirectory, service.RoleIngress} {
		for _, daemon := range d.Of(role) {
			load.Advance(40)
			daemon.Stop()
			require.True(t, daemon.State().Success())
			require.NotEmpty(t, load.Fetch("load{}", "count", "1"))
			d.start()
		}
	}
	require.Zero(t, load.Refused.Load(), "a rolling restart must fail no write")
	require.Positive(t, d.storeMetric("weft_store_partitions"))

	d.Of(service.RoleStore)[0].Kill()
	load.Advance(40)
	require.NoError(t, d.Settle(t.Context(), load.Token))
	load.Verify()
}

func TestALaggardIsNamed(t *testing.T) {
	d := newCluster(t, shared.binary, 1, flags{service.RoleEgress: {"--deadline=1s"}})
	d.start()
	u := d.User(t, "lag")
	u.Write("1// c{} 1")
	u.Compact()
	store := d.Of(service.RoleStore)[0]
	store.Signal(syscall.SIGSTOP)
	u.Write("2// c{} 2")
	_, err := u.Try("fetch", "c{}", "end", "9", "count", "9")
	suite.Refused(t, err, http.StatusServiceUnavailable, "the store at "+store.URL)
	require.Equal(t, "1// c{.app=lag} 1\n", u.Fetch("c{}", "consistency", "eventual"))
	_, err = d.Run(t.Context(), "status", "--url", d.Readers[0], "--token", u.Token)
	require.ErrorContains(t, err, "no store consumes partitions [0 1 2 3]")

	store.Signal(syscall.SIGCONT)
	d.start()
	require.Equal(t, "2// c{.app=lag} 2\n=1// 1\n", u.Fetch("c{}"))
}

func TestHBaseIsKilledUnderLoad(t *testing.T) {
	f := eager()
	f[service.RoleStore] = append(f[service.RoleStore], "--flush-age=300ms", "--hbase-timeout=2s")
	d := startCluster(t, f)
	load := suite.StartLoad(t, &d.Target, "killed")
	load.Advance(600)
	require.Positive(t, d.storeMetric("weft_store_flushed_points_total"))
	failures := d.storeMetric("weft_store_table_failures_total")

	shared.hbase.Kill()
	for deadline := time.Now().Add(time.Minute); d.storeMetric("weft_store_table_failures_total") == failures; load.Advance(50) {
		require.True(t, time.Now().Before(deadline), "no Store noticed")
	}
	load.Advance(200) // writes need only Kafka
	load.Stop()
	require.NoError(t, shared.hbase.Start(t.Context()))
	d.start()
	load.Verify()
	load.Compact()
	d.Restart()
	load.Verify()
}

func TestWithoutBulkDelete(t *testing.T) {
	withoutBulkDelete(t)
	bulk, scanned := conformingTable(t)
	require.Zero(t, bulk)
	require.Positive(t, scanned)
	require.Positive(t, modelOnACluster(t, 3).storeMetric("weft_table_scan_deleted_cells_total"))
}
