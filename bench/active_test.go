package bench

import (
	"flag"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var activeMinutes = flag.Int("minutes", 10, "for how many minutes the sensors of BenchmarkActiveSeries report; ten is the default --flush-age")

// pointCost is the nanoseconds of a server's CPU time that a point takes.
type pointCost struct {
	// known leaves out the first minute, in which the series are listed, and the writing to the table. whole leaves out nothing.
	known, whole float64
}

// costWith has some sensors report to a new server, which then writes all to its table.
func costWith(b *testing.B, hosts int) pointCost {
	load := sensors(hosts, int(time.Minute/stepTime))
	bodies, w := byInflux.bodies(load), startStandalone(b)
	defer w.stop()
	process := &w.Daemons[0].Process
	cpu := func() float64 { return float64(must(process.Usage())(b).CPU) }
	report := func() {
		byInflux.post(b, w.in.URL, w.user.Token, bodies)
		w.awaitApplied()
		retime(bodies, time.Minute)
	}

	began := cpu()
	report()
	listed := cpu()
	for range *activeMinutes - 1 {
		report()
	}
	applied := cpu()
	heads := w.metric("weft_store_head_bytes")
	w.user.Compact()
	written := cpu()

	points := float64(*activeMinutes * load.points())
	require.InDelta(b, points, w.metric("weft_store_flushed_points_total"), 0)
	cost := pointCost{known: (applied - listed) / (points - float64(load.points())), whole: (written - began) / points}
	say("%8d series: %4.0f ns of CPU a point in the first minute, %3.0f after it, %3.0f more to compact, %3.0f in all; heads at %3.0f MB; %4d MB peak",
		load.hosts*load.fields, (listed-began)/float64(load.points()), cost.known, (written-applied)/points, cost.whole,
		heads/1e6, must(process.Usage())(b).Peak/1e6)
	return cost
}

// BenchmarkActiveSeries compares what a point costs among 2M active series with what it does among 200,000.
func BenchmarkActiveSeries(b *testing.B) {
	require.Greater(b, *activeMinutes, 1, "-minutes")
	few := costWith(b, scaled(25_000))
	many := costWith(b, scaled(250_000))
	b.ReportMetric(many.known/few.known, "known-series-cpu-ratio")
	b.ReportMetric(many.whole/few.whole, "cpu-ratio")
}
