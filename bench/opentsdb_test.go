package bench

import (
	"net"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/suite"
)

// openTSDB is that server, on the benchmark's HBase.
type openTSDB struct {
	endpoint
	address string
}

func (s *servers) startOpenTSDB(b *testing.B) *openTSDB {
	o := &cluster.OpenTSDB{Site: cluster.Loopback(b.TempDir(), cluster.FreePorts(1)), ZooKeeper: s.hbase.Address(0)}
	b.Cleanup(o.Kill)
	require.NoError(b, o.Start(b.Context()))
	return &openTSDB{newEndpoint(b, "http://"+o.Address(0), ""), o.Address(0)}
}

func (o *openTSDB) sum(path, pattern string) (n int) {
	for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(o.get(path), -1) {
		n += must(strconv.Atoi(m[1]))(o.tb)
	}
	return n
}

func (o *openTSDB) stat(name string) int {
	return o.sum("/api/stats", `"`+name+`","timestamp":\d+,"value":"(\d+)"`)
}

func (o *openTSDB) waiting() int {
	return o.sum("/api/stats/region_clients", `"(?:rpcsInFlight|pendingBatchedRPCs)":(\d+)`)
}

// write writes over telnet, its fastest way, and returns how long it took until HBase had answered for every point.
func (o *openTSDB) write(load *workload) time.Duration {
	bodies := load.bodies(telnetPuts)
	began := time.Now()
	var conns []net.Conn
	for range connections {
		conns = append(conns, must(net.Dial("tcp", o.address))(o.tb))
		defer conns[len(conns)-1].Close()
	}
	for i, body := range bodies { // telnet has no back-pressure, and it drops what it cannot queue
		for i*requestPoints-o.stat("tsd.datapoints.added") > connections*requestPoints || o.waiting() > 2*requestPoints {
			time.Sleep(20 * time.Millisecond)
		}
		must(conns[i%connections].Write(body))(o.tb)
	}
	suite.Eventually(o.tb, func() bool { return o.stat("tsd.datapoints.added") == load.points() && o.waiting() == 0 })
	return time.Since(began)
}

// compacted returns once a query finds no more rows to rewrite: OpenTSDB compacts the old ones that it reads.
func (o *openTSDB) compacted(path string) {
	for before := -1; before != o.stat("tsd.compaction.deletes") || o.waiting() > 0; time.Sleep(3 * time.Second) {
		before = o.stat("tsd.compaction.deletes")
		o.get(path)
	}
}
