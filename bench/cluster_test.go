package bench

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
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

// inTable returns the time by which every point sent was flushed, packed and committed, and calls then at that time.
func (w *weft) inTable(then func()) (at time.Time) {
	require.NoError(w.user, w.out.Compact(w.user.Context(), func(done, total int) {
		if done == total-1 { // what is left is HBase's major compaction
			at = time.Now()
			then()
		}
	}))
	return at
}

// cpuMeter tells how much CPU time some processes have used.
type cpuMeter struct {
	tb        testing.TB
	processes map[string]*cluster.Process
	atLastLap map[string]time.Duration
}

func (s *servers) newCPUMeter(tb testing.TB, w *weft) *cpuMeter {
	m := &cpuMeter{
		tb:        tb,
		processes: map[string]*cluster.Process{"Kafka": &s.kafka.Process, "HBase": &s.hbase.Process},
		atLastLap: map[string]time.Duration{},
	}
	for _, d := range w.Daemons {
		m.processes[d.Role] = &d.Process
	}
	m.lap()
	return m
}

// lap returns the seconds of each process since the last call.
func (m *cpuMeter) lap() string {
	var each []string
	for _, name := range slices.Sorted(maps.Keys(m.processes)) {
		total := must(m.processes[name].Usage())(m.tb).CPU
		each = append(each, fmt.Sprintf("%s %.1f", name, (total-m.atLastLap[name]).Seconds()))
		m.atLastLap[name] = total
	}
	return strings.Join(each, ", ")
}

// weftRates takes a workload into a new table in each round, and returns the points a second.
func (s *servers) weftRates(b *testing.B, load *workload, by *protocol) (rates []float64) {
	bodies := by.bodies(load)
	for round := range *rounds {
		w := s.startCluster(b, fmt.Sprint(load.name, round))
		meter := s.newCPUMeter(b, w)
		began := time.Now()
		by.post(b, w.in.URL, w.user.Token, bodies)
		say("acknowledged after %.1f s; CPU seconds: %s", time.Since(began).Seconds(), meter.lap())
		var used string
		inTable := w.inTable(func() { used = meter.lap() }).Sub(began)
		say("in the table after %.1f s; CPU seconds: %s", inTable.Seconds(), used)
		rates = append(rates, float64(load.points())/inTable.Seconds())
		if round == *rounds-1 && verifying() {
			w.verifyAs(load, by.doubles)
		}
		w.stop()
	}
	return rates
}

// openTSDBRate checks the count of the workload's last field.
func (s *servers) openTSDBRate(b *testing.B, load *workload) float64 {
	o := s.startOpenTSDB(b)
	rate := float64(load.points()) / o.write(load).Seconds()
	first := load.first()
	metric := first.measurement + "." + first.keys[len(first.keys)-1]
	var answer []struct{ Dps map[string]float64 }
	require.NoError(b, json.Unmarshal([]byte(o.get(fmt.Sprintf("/api/query?start=%d&m=sum:0all-count:%s", load.start.Unix(), metric))), &answer))
	require.Equal(b, map[string]float64{fmt.Sprint(load.start.Unix()): float64(load.hosts * load.steps)}, answer[0].Dps)
	return rate
}

// compareWithOpenTSDB reports Weft's rates beside OpenTSDB's on the same points. It stops Kafka, to leave OpenTSDB the machine.
func (s *servers) compareWithOpenTSDB(b *testing.B, load *workload, rates []float64) {
	if !*peers {
		say("points/s into HBase: Weft %.0f, the median of %.0f", median(rates), rates)
		return
	}
	s.kafka.Kill()
	theirs := s.openTSDBRate(b, load)
	say("points/s into HBase: OpenTSDB %.0f; Weft %.0f, the median of %.0f", theirs, median(rates), rates)
	b.ReportMetric(median(rates)/theirs, "rate-ratio")
}

// BenchmarkIntoHBase takes two rows of BenchmarkIngest through Kafka into HBase, beside OpenTSDB on that HBase.
// Each has servers of its own, since the workloads share names.
func BenchmarkIntoHBase(b *testing.B) {
	for _, c := range ingestCases {
		if c.name != "prometheus-sensors" && c.name != "influx-pods" {
			continue
		}
		b.Run(c.name, func(b *testing.B) {
			s, load := startServers(b), c.generate(scaled(c.hosts), c.steps)
			s.compareWithOpenTSDB(b, load, s.weftRates(b, load, c.by))
		})
	}
}

// BenchmarkCluster takes fleet through Kafka into HBase, beside OpenTSDB on that HBase, and reads through one Egress.
func BenchmarkCluster(b *testing.B) {
	s, load := startServers(b), fleet(1000, 360)
	rates := s.weftRates(b, load, byInflux)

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

	s.compareWithOpenTSDB(b, load, rates)
	say("points/s out of one Egress, as JSON: %.0f", float64(day.points())/median(reads).Seconds())
}
