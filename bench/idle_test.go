package bench

import (
	"bytes"
	"flag"
	"fmt"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var idleSeries = flag.Int("idle-series", 19_800_000, "how many idle series BenchmarkIdleSeries adds to the 200,000 active ones")

// costs is what a server takes from its start until it has answered some queries.
type costs struct {
	peak         int64
	start, query time.Duration
	answer       string
}

// BenchmarkIdleSeries compares a server that has 200,000 active series with one that also has those of 30 days of pods.
func BenchmarkIdleSeries(b *testing.B) {
	const activeHosts, steps = 25_000, 30
	few, many := startStandalone(b), startStandalone(b)
	began := time.Now()
	writeIdle(many, *idleSeries/8)
	many.user.Compact()
	say("loading %d idle series took %.0f s, and %d MB at the peak", *idleSeries, time.Since(began).Seconds(), must(many.Daemons[0].Usage())(b).Peak/1e6)

	active := sensors(activeHosts, steps)
	active.start = time.Now().Add(-steps * stepTime).Truncate(stepTime)
	bodies := active.bodies(influxLine)
	query := fmt.Sprintf("/api/query?start=%d&end=%d&m=%s", active.start.Unix(), active.end().Unix(), url.QueryEscape("sum:1m-avg:sensor.level{region=*}"))
	few.in.post("/write", bodies)
	many.in.post("/write", bodies)

	compare := func(state string) {
		few.Stop()
		many.Stop()
		base, with := restartAndAsk(b, few, query), restartAndAsk(b, many, query)
		require.Contains(b, base.answer, "us-east-1")
		require.Equal(b, base.answer, with.answer)
		say("%s: %d and %d MB at the peak; starts of %v and %v; queries of %v and %v", state, base.peak/1e6, with.peak/1e6, base.start, with.start, base.query, with.query)
		b.ReportMetric(float64(with.peak)/float64(base.peak), state+"-memory-ratio")
		b.ReportMetric(with.start.Seconds()/base.start.Seconds(), state+"-start-ratio")
		b.ReportMetric(with.query.Seconds()/base.query.Seconds(), state+"-query-ratio")
	}
	compare("fresh")
	for _, w := range []*weft{few, many} { // which puts each active series among idle ones
		require.NoError(b, w.Start(b.Context()))
		w.user.Compact()
	}
	compare("compacted")
}

// writeIdle writes one report of each of that many hosts, spread evenly over the 30 days that ended three hours ago.
func writeIdle(w *weft, hosts int) {
	const days, hostsAtOnce = 30, 50_000
	first := time.Now().Add(-days*24*time.Hour - 3*time.Hour)
	apart := days * 24 * time.Hour / time.Duration(hosts)
	for done := 0; done < hosts; done += hostsAtOnce {
		load := reporting("idle", min(hostsAtOnce, hosts-done), 1, func(id, _ int) string { return fmt.Sprint("idle_", done+id) })
		next := done
		w.in.post("/write", load.bodies(func(dst []byte, r *row) []byte {
			r.time = first.Add(time.Duration(next) * apart).Truncate(time.Millisecond)
			next++
			return influxLine(dst, r)
		}))
		w.applied()
	}
}

// applied is caughtUp without the search, which would bring every series into memory.
func (w *weft) applied() {
	for w.metric("weft_store_lag_records")+w.metric("weft_directory_lag_records") > 0 {
		time.Sleep(10 * time.Millisecond)
	}
}

// restartAndAsk starts a stopped server several times, and gives the medians. It leaves it stopped.
func restartAndAsk(b *testing.B, w *weft, query string) costs {
	var starts, queries []time.Duration
	buffer := make([]byte, 1<<16)
	for range 5 {
		w.Stop()
		began := time.Now()
		require.NoError(b, w.Daemons[0].Start())
		for w.Daemons[0].Running() && !bytes.Contains(w.Daemons[0].Output(), []byte("msg=ready")) { // Ready looks too seldom
			time.Sleep(2 * time.Millisecond)
		}
		starts = append(starts, time.Since(began))
		for range 7 {
			queries = append(queries, w.out.drain(query, buffer))
		}
	}
	defer w.Stop()
	return costs{peak: must(w.Daemons[0].Usage())(b).Peak, start: median(starts), query: median(queries), answer: w.out.get(query)}
}
