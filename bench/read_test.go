package bench

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func fetchPath(selector string, from, to time.Time) string {
	return fmt.Sprintf("/api/v0/fetch?format=json&selector=%s&start=%d&end=%d", url.QueryEscape(selector), from.UnixMicro(), to.UnixMicro())
}

func exportPath(match string, from, to time.Time) string {
	return fmt.Sprintf("/api/v1/export?match[]=%s&start=%d&end=%d", url.QueryEscape(match), from.Unix(), to.Unix())
}

// BenchmarkRead fetches JSON from a day of 400 series, each side in turn, and compares the median times.
func BenchmarkRead(b *testing.B) {
	load := devops(40, 8640)
	bodies, w, v := load.bodies(influxLine), startStandalone(b), startVictoria(b)
	w.in.post("/write", bodies)
	w.user.Compact()
	v.post("/write", bodies)
	v.merge()

	from := load.start.Add(5 * time.Hour)
	for _, c := range []struct {
		name, selector, match string
		series, steps, times  int
	}{
		{"400-series", "~cpu.*{}", `{__name__=~"cpu.*"}`, 400, 3600, 21},
		{"one-hour", "cpu.usage_user{hostname=host_7}", `cpu_usage_user{hostname="host_7"}`, 1, 360, 2001},
	} {
		to := from.Add(time.Duration(c.steps-1) * stepTime)
		ourPath, theirPath := fetchPath(c.selector, from, to), exportPath(c.match, from, to)
		require.Equal(b, c.series*c.steps, strings.Count(w.out.get(ourPath), "0000000,"))
		require.Equal(b, c.series*c.steps, strings.Count(v.get(theirPath), "0000"+",")+strings.Count(v.get(theirPath), "0000]"))
		ours, theirs := inTurn(c.times, w.out.timer(ourPath), v.timer(theirPath))
		say("%s, %d points: VictoriaMetrics %v, Weft %v", c.name, c.series*c.steps, theirs, ours)
		b.ReportMetric(theirs.Seconds()/ours.Seconds(), c.name+"-speed-ratio")
	}
}
