package bench

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/weftdb/weft/e2e/cluster"
)

var (
	rounds = flag.Int("rounds", 3, "how often a comparison is made, each side in turn on a new server; the median counts")
	scale  = flag.Float64("scale", 1, "what the hosts of BenchmarkIngest and BenchmarkIntoHBase are multiplied by")
	peers  = flag.Bool("peers", true, "whether the benchmarks of ingest run Weft's peers too")
	verify = flag.Bool("verify", true, "whether BenchmarkIngest and BenchmarkIntoHBase read every point back, which takes most of their time")
)

func verifying() bool { return *verify && !profiling() }

func scaled(hosts int) int { return max(1, int(float64(hosts)**scale)) }

// runs is what some rounds measured.
type runs struct {
	rates []float64
	cpu   []time.Duration
	peaks []int64
}

func (r *runs) measure(b *testing.B, points int, p *cluster.Process, ingest func()) {
	runtime.GC()
	before := must(p.Usage())(b)
	began := time.Now()
	ingest()
	rate := float64(points) / time.Since(began).Seconds()
	usage := must(p.Usage())(b)
	r.rates, r.cpu, r.peaks = append(r.rates, rate), append(r.cpu, usage.CPU-before.CPU), append(r.peaks, usage.Peak)
}

func (r *runs) say(who string) {
	say("%-24s %6.2fM points/s %6.2f CPU s %5d MB peak", who, median(r.rates)/1e6, median(r.cpu).Seconds(), median(r.peaks)/1e6)
}

// onWeft measures send on a new server, which it stops. doubles is that of the protocol.
func (r *runs) onWeft(b *testing.B, w *weft, load *workload, doubles bool, send func(*weft)) {
	defer w.stop()
	r.measure(b, load.points(), &w.Daemons[0].Process, func() {
		send(w)
		w.caughtUp()
	})
	if len(r.rates) == 1 && verifying() {
		w.verifyAs(load, doubles)
	}
}

func (r *runs) onStandalone(b *testing.B, load *workload, by *protocol, bodies [][]byte) {
	r.onWeft(b, startStandalone(b), load, by.doubles, func(w *weft) { by.post(b, w.in.URL, w.user.Token, bodies) })
}

func (r *runs) onQuestDB(b *testing.B, load *workload, bodies [][]byte) {
	table := load.first().measurement
	q := startQuestDB(b)
	defer q.Kill()
	r.measure(b, load.points(), &q.Process, func() {
		byInflux.post(b, q.URL, "", bodies)
		q.awaitRows(table, load.hosts*load.steps)
	})
}

func (r *runs) onVictoria(b *testing.B, load *workload, by *protocol, bodies [][]byte) {
	var flags []string
	var address string
	if by.path == openTSDBPut { // which has a port of its own
		address = fmt.Sprint("127.0.0.1:", cluster.FreePorts(1))
		flags = []string{"-opentsdbHTTPListenAddr", address}
	}
	v := startVictoria(b, flags...)
	defer v.Kill()
	if address == "" {
		address = v.URL
	}
	r.measure(b, load.points(), &v.Process, func() {
		by.post(b, address, "", bodies)
		v.caughtUp()
	})
	if len(r.rates) == 1 && verifying() {
		v.verify(load.points())
	}
}

// ingestCase is a workload by a protocol.
type ingestCase struct {
	name         string
	by           *protocol
	generate     func(hosts, steps int) *workload
	hosts, steps int
	// steady marks a fixed set of hosts in a fixed order by InfluxDB's lines, the best case, which the mean leaves out.
	steady bool
}

var ingestCases = []ingestCase{
	{name: "influx-devops", by: byInflux, generate: devops, hosts: 4000, steps: 360, steady: true},
	{name: "influx-fleet", by: byInflux, generate: fleet, hosts: 10_000, steps: 30, steady: true},
	{name: "influx-sensors", by: byInflux, generate: sensors, hosts: 20_000, steps: 90},
	{name: "influx-pods", by: byInflux, generate: pods, hosts: 20_000, steps: 60},
	{name: "small-sensors", by: bySmallInflux, generate: sensors, hosts: 20_000, steps: 45},
	{name: "prometheus-devops", by: byPrometheus, generate: devops, hosts: 4000, steps: 180},
	{name: "prometheus-sensors", by: byPrometheus, generate: sensors, hosts: 20_000, steps: 60},
	{name: "prometheus-pods", by: byPrometheus, generate: pods, hosts: 20_000, steps: 60},
	{name: "opentsdb-sensors", by: byOpenTSDB, generate: sensors, hosts: 20_000, steps: 30},
}

// run returns Weft's rate over VictoriaMetrics', or 0 without peers.
func (c *ingestCase) run(b *testing.B) float64 {
	load := c.generate(scaled(c.hosts), c.steps)
	bodies := c.by.bodies(load)
	withQuestDB := *peers && c.by == byInflux && cluster.Missing() == nil
	var ours, victoria, quest runs
	for range *rounds {
		if withQuestDB {
			quest.onQuestDB(b, load, bodies)
		}
		if *peers {
			victoria.onVictoria(b, load, c.by, bodies)
		}
		ours.onStandalone(b, load, c.by, bodies)
	}
	ours.say("Weft")
	if !*peers {
		return 0
	}
	victoria.say("VictoriaMetrics")
	if withQuestDB {
		quest.say("QuestDB")
		b.ReportMetric(median(ours.rates)/median(quest.rates), "questdb-ratio")
	}
	ratio := median(ours.rates) / median(victoria.rates)
	b.ReportMetric(ratio, "rate-ratio")
	b.ReportMetric(float64(median(ours.peaks))/float64(median(victoria.peaks)), "memory-ratio")
	return ratio
}

// BenchmarkIngest gives standalone and its peers the same bytes, and times each until the last point can be read.
func BenchmarkIngest(b *testing.B) {
	var ratios []float64
	for _, c := range ingestCases {
		b.Run(c.name, func(b *testing.B) {
			if ratio := c.run(b); ratio > 0 && !c.steady {
				ratios = append(ratios, ratio)
			}
		})
	}
	b.Run("warp10-sensors", func(b *testing.B) {
		var ours runs
		load := sensors(scaled(20_000), 30)
		ours.onStandalone(b, load, byWarp10, byWarp10.bodies(load))
		ours.say("Weft")
	})
	b.Run("telnet-sensors", func(b *testing.B) { ingestByTelnet(b, sensors(scaled(20_000), 30)) })
	b.Run("websocket-sensors", func(b *testing.B) { ingestByWebSocket(b, sensors(scaled(20_000), 30)) })
	if len(ratios) > 1 {
		say("Weft's rate over VictoriaMetrics' in %d cases: %.2f in the geometric mean, from %.2f to %.2f",
			len(ratios), geometricMean(ratios), slices.Min(ratios), slices.Max(ratios))
	}
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += math.Log(v)
	}
	return math.Exp(sum / float64(len(values)))
}
