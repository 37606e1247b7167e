package bench

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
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

func (s *servers) compactTable(b *testing.B, name string) {
	var c hbasetable.Config
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	c.Register(flags)
	require.NoError(b, flags.Set("zookeeper", s.hbase.Address(0)))
	t := hbasetable.Open(c, name, table.NewMetrics(nil))
	defer t.Close()
	require.NoError(b, t.Compact(b.Context()))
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

func (s *servers) openTSDBRate(b *testing.B, load *workload) float64 {
	o := s.startOpenTSDB(b)
	rate := float64(load.points()) / o.write(load).Seconds()
	var answer []struct{ Dps map[string]float64 }
	require.NoError(b, json.Unmarshal([]byte(o.get(fmt.Sprintf("/api/query?start=%d&m=sum:0all-count:device.state_47", load.start.Unix()))), &answer))
	require.Equal(b, map[string]float64{fmt.Sprint(load.start.Unix()): float64(load.hosts * load.steps)}, answer[0].Dps)
	return rate
}

// BenchmarkCluster takes fleet through Kafka into HBase, beside OpenTSDB on that HBase, and reads through one Egress.
func BenchmarkCluster(b *testing.B) {
	s, load := startServers(b), fleet(1000, 360)
	bodies := load.bodies(influxLine)
	var rates []float64
	for round := range *rounds {
		w := s.startCluster(b, fmt.Sprint("fleet", round))
		began := time.Now()
		w.in.post("/write", bodies)
		rates = append(rates, float64(load.points())/w.inTable().Sub(began).Seconds())
		if round == *rounds-1 {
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
