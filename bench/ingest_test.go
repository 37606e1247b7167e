package bench

import (
	"runtime"
	"testing"
	"time"

	"github.com/weftdb/weft/e2e/cluster"
)

// rounds is how often a comparison is made, each side in turn on a new server. The median counts.
const rounds = 3

// runs is what some rounds measured.
type runs struct {
	rates []float64
	cpu   []time.Duration
	peaks []int64
}

func (r *runs) measure(b *testing.B, points int, p *cluster.Process, ingest func()) {
	runtime.GC()
	began := time.Now()
	ingest()
	rate := float64(points) / time.Since(began).Seconds()
	usage := must(p.Usage())(b)
	r.rates, r.cpu, r.peaks = append(r.rates, rate), append(r.cpu, usage.CPU), append(r.peaks, usage.Peak)
}

func (r *runs) say(who string) {
	say("%-24s %6.2fM points/s %6.1f CPU s %5d MB peak", who, median(r.rates)/1e6, median(r.cpu).Seconds(), median(r.peaks)/1e6)
}

func (r *runs) onStandalone(b *testing.B, load *workload, path string, bodies [][]byte) {
	w := startStandalone(b)
	defer w.stop()
	r.measure(b, load.points(), &w.Daemons[0].Process, func() { w.in.post(path, bodies); w.caughtUp() })
	if len(r.rates) == 1 {
		w.verify(load)
	}
}

// BenchmarkIngest gives standalone and VictoriaMetrics the same bytes, and times each until the last point can be read.
func BenchmarkIngest(b *testing.B) {
	for _, load := range []*workload{devops(4000, 360), fleet(10_000, 30)} {
		b.Run(load.name, func(b *testing.B) {
			var ours, theirs, warp runs
			bodies := load.bodies(influxLine)
			for round := range rounds {
				v := startVictoria(b)
				theirs.measure(b, load.points(), &v.Process, func() { v.post("/write", bodies); v.caughtUp() })
				if round == 0 {
					v.verify(load.points())
				}
				v.Kill()
				ours.onStandalone(b, load, "/write", bodies)
			}
			warp.onStandalone(b, load, "/api/v0/update", load.bodies(warpLines))
			theirs.say("VictoriaMetrics")
			ours.say("Weft")
			warp.say("Weft, Warp 10 text")
			b.ReportMetric(median(ours.rates)/median(theirs.rates), "rate-ratio")
			b.ReportMetric(float64(median(ours.peaks))/float64(median(theirs.peaks)), "memory-ratio")
		})
	}
}
