package bench

import (
	"encoding/json"
	"fmt"
	"net"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/suite"
)

// servers is Kafka and HBase, until the benchmark ends.
type servers struct {
	kafka cluster.Kafka
	hbase cluster.HBase
}

func startServers(b *testing.B) *servers {
	if err := cluster.Missing(); err != nil {
		b.Skip(err)
	}
	s, dir := new(servers), b.TempDir()
	s.kafka.Site, s.hbase.Site = cluster.Loopback(filepath.Join(dir, "kafka"), cluster.FreePorts(3)), cluster.Loopback(filepath.Join(dir, "hbase"), cluster.FreePorts(3))
	b.Cleanup(func() { s.hbase.Kill(); s.kafka.Kill() })
	var group errgroup.Group
	group.Go(func() error { return s.kafka.Start(b.Context()) })
	group.Go(func() error { return s.hbase.Start(b.Context()) })
	require.NoError(b, group.Wait())
	return s
}

func (s *servers) startCluster(b *testing.B, name string) *weft {
	w := newWeft(b)
	must(w.Run(b.Context(), "init", "--name", name, "--kafka", s.kafka.Address(0), "--zookeeper", s.hbase.Address(0)))(b)
	for _, role := range cluster.Roles() {
		w.add(role)
	}
	return w.start(b)
}

// inTable returns the time by which every point sent was flushed, packed and committed.
func (w *weft) inTable() (at time.Time) {
	require.NoError(w.user, w.out.Compact(w.user.Context(), func(done, total int) {
		if done == total-1 { // what is left is HBase's major compaction
			at = time.Now()
		}
	}))
	return at
}

// openTSDBRate writes over telnet, its fastest way, until HBase has answered for every point.
func (s *servers) openTSDBRate(b *testing.B, load *workload) float64 {
	o := &cluster.OpenTSDB{Site: cluster.Loopback(b.TempDir(), cluster.FreePorts(1)), ZooKeeper: s.hbase.Address(0)}
	defer o.Kill()
	require.NoError(b, o.Start(b.Context()))
	api, bodies := newEndpoint(b, "http://"+o.Address(0), ""), load.bodies(telnetPuts)
	stat := func(pattern string) (n int) {
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(api.get("/api/stats/region_clients")+api.get("/api/stats"), -1) {
			n += must(strconv.Atoi(m[1]))(b)
		}
		return n
	}
	taken := func() int { return stat(`"tsd.datapoints.added","timestamp":\d+,"value":"(\d+)"`) }

	began := time.Now()
	var conns []net.Conn
	for range connections {
		conns = append(conns, must(net.Dial("tcp", o.Address(0)))(b))
		defer conns[len(conns)-1].Close()
	}
	for i, body := range bodies { // telnet has no back-pressure, and it drops what it cannot queue
		for i*requestPoints-taken() > connections*requestPoints || stat(`"(?:rpcsInFlight|pendingBatchedRPCs)":(\d+)`) > 5000 {
			time.Sleep(20 * time.Millisecond)
		}
		must(conns[i%connections].Write(body))(b)
	}
	suite.Eventually(b, func() bool {
		return taken() == load.points() && stat(`"(?:rpcsInFlight|pendingBatchedRPCs)":(\d+)`) == 0
	})
	rate := float64(load.points()) / time.Since(began).Seconds()

	var answer []struct{ Dps map[string]float64 }
	require.NoError(b, json.Unmarshal([]byte(api.get(fmt.Sprintf("/api/query?start=%d&m=sum:0all-count:device.state_47", load.start.Unix()))), &answer))
	for _, count := range answer[0].Dps {
		require.InDelta(b, load.hosts*load.steps, count, 0)
	}
	return rate
}

// BenchmarkCluster takes fleet through Kafka into HBase, beside OpenTSDB on that HBase, and reads through one Egress.
func BenchmarkCluster(b *testing.B) {
	s, load := startServers(b), fleet(1000, 360)
	bodies := load.bodies(influxLine)
	var rates []float64
	for round := range rounds {
		w := s.startCluster(b, fmt.Sprint("fleet", round))
		began := time.Now()
		w.in.post("/write", bodies)
		rates = append(rates, float64(load.points())/w.inTable().Sub(began).Seconds())
		if round == rounds-1 {
			w.verify(load)
		}
		w.stop()
	}

	day, w := devops(40, 8640), s.startCluster(b, "read")
	w.in.post("/write", day.bodies(influxLine))
	w.user.Compact()
	path, buf := fetchPath("~cpu.*{}", day.start, day.end()), make([]byte, 256<<10)
	require.Equal(b, day.points(), strings.Count(w.out.get(path), "0000000,"))
	var reads []time.Duration
	for range 11 {
		reads = append(reads, w.out.drain(path, buf))
	}
	w.stop()
	s.kafka.Kill()

	theirs := s.openTSDBRate(b, load)
	say("points/s into HBase: OpenTSDB %.0f; Weft %.0f, the median of %.0f", theirs, median(rates), rates)
	say("points/s out of one Egress, as JSON: %.0f", float64(day.points())/median(reads).Seconds())
	b.ReportMetric(median(rates)/theirs, "rate-ratio")
}
