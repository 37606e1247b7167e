package bench

import (
	"testing"
	"time"

	"github.com/weftdb/weft/internal/dev/suite"
)

// settleTime is how long a server is left alone before its directory is measured without weft compact.
const settleTime = 60 * time.Second

// compacted returns the size of VictoriaMetrics' data and index after a forced merge. Its caches are left out.
func (v *victoria) compacted() int64 {
	v.merge()
	v.Stop() // which writes what it holds in memory
	return suite.DirSize(v.tb, v.dir) - suite.DirSize(v.tb, v.dir+"/cache")
}

// BenchmarkSize compares whole directories: after weft compact, and of a second server that is left to itself.
func BenchmarkSize(b *testing.B) {
	const day = int(24 * time.Hour / stepTime)
	const halfHour = int(30 * time.Minute / stepTime)
	for _, c := range []struct {
		name string
		load func(testing.TB) *workload
	}{
		{"devops", func(testing.TB) *workload { return devops(200, day) }},
		{"fleet", func(testing.TB) *workload { return fleet(40, day) }},
		{"real", realData},
		{"sensors-day", func(testing.TB) *workload { return sensors(200, day) }},
		{"sensors-half-hour", func(testing.TB) *workload { return sensors(20_000, halfHour) }},
		{"pods", func(testing.TB) *workload { return pods(10_000, 200) }},
	} {
		b.Run(c.name, func(b *testing.B) {
			load := c.load(b)
			bodies, alone, told, v := load.bodies(influxLine), startStandalone(b), startStandalone(b), startVictoria(b, "-retentionPeriod=100y")
			alone.in.post("/write", bodies)
			left := time.Now()
			told.in.post("/write", bodies)
			told.user.Compact()
			told.verify(load)
			v.post("/write", bodies)
			v.caughtUp()
			v.verify(load.points())
			theirs, ours := float64(v.compacted()), float64(suite.DirSize(b, told.Dir))
			time.Sleep(time.Until(left.Add(settleTime)))
			settled, points := float64(suite.DirSize(b, alone.Dir)), float64(load.points())
			say("bytes a point: VictoriaMetrics %.3f; Weft %.3f after weft compact, %.3f by itself", theirs/points, ours/points, settled/points)
			b.ReportMetric(ours/theirs, "size-ratio")
			b.ReportMetric(settled/theirs, "by-itself-ratio")
		})
	}
}
