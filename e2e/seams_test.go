package e2e

import (
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus/testutil"
	"github.com/stretchr/testify/require"
	"github.com/tsuna/gohbase"
	"github.com/tsuna/gohbase/hrpc"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/log/logtest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/internal/storage/table/tabletest"
)

func createLog(t *testing.T) func() log.Log {
	name := needServers(t)
	require.NoError(t, must(kafkalog.Create(t.Context(), kafkaConfig(), name, logtest.Partitions, 0))(t).Close())
	return func() log.Log { return must(kafkalog.Open(t.Context(), kafkaConfig(), name))(t) }
}

func TestKafkaIsALog(t *testing.T) { logtest.Run(t, createLog) }

func TestKafkaSharesPartitionsOut(t *testing.T) {
	l := createLog(t)()
	defer l.Close()
	var a, b logtest.Member
	first := must(l.Join("test", log.Data, &a))(t)
	defer must(l.Join("test", log.Data, &b))(t).Leave()
	require.Eventually(t, func() bool { return a.Owns()*b.Owns() == 2 }, time.Minute, 10*time.Millisecond)
	first.Leave()
	require.Eventually(t, func() bool { return b.Owns() == logtest.Partitions }, time.Minute, 10*time.Millisecond)
}

// conformingTable runs the table's suite, and returns how many rows the coprocessor and how many cells the fallback removed.
func conformingTable(t *testing.T) (bulk, scanned float64) {
	needServers(t)
	metrics := table.NewMetrics(nil)
	tabletest.Run(t, func(t *testing.T) table.Table {
		created := hbasetable.Open(hbaseConfig(), needServers(t), metrics)
		require.NoError(t, created.Create(t.Context(), tabletest.Splits()))
		return created
	})
	return testutil.ToFloat64(metrics.BulkDeletedRows), testutil.ToFloat64(metrics.ScanDeletedCells)
}

func TestHBaseIsATable(t *testing.T) {
	bulk, scanned := conformingTable(t)
	require.Positive(t, bulk)
	require.Zero(t, scanned, "the coprocessor left cells")
}

// withoutBulkDelete has the rest of the test run on an HBase of its own that lacks the coprocessor.
func withoutBulkDelete(t *testing.T) {
	shared.hbase.Kill()
	before := shared.hbase.Dir
	shared.hbase.Dir, shared.hbase.NoBulkDelete = before+"-plain", true
	t.Cleanup(func() {
		shared.hbase.Kill()
		shared.hbase.Dir, shared.hbase.NoBulkDelete = before+"-next", false
	})
}

func TestATableWithATTLIsRefused(t *testing.T) {
	name := needServers(t)
	families := map[string]map[string]string{"m": {"VERSIONS": "1"}, "v": {"VERSIONS": "1", "TTL": "86400"}}
	administrator := gohbase.NewAdminClient(shared.hbase.Address(0))
	require.NoError(t, administrator.CreateTable(hrpc.NewCreateTable(t.Context(), []byte(name), families)))

	d := newDeployment(t, shared.binary)
	_, err := d.Run(t.Context(), "init", "--name", name, "--kafka", shared.kafka.Address(0), "--zookeeper", shared.hbase.Address(0))
	require.ErrorContains(t, err, "family v of HBase table "+name+" has TTL=86400")
}
