package bench

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// regions is 400 hosts with one field and 2 tags, over ten hours: 1.44M points in 400 series.
func regions() *workload {
	w := devops(400, 3600)
	all := w.rows
	w.fields, w.rows = 1, func(yield func(*row) bool) {
		all(func(r *row) bool { return yield(&row{r.measurement, r.tags[:2], r.keys[:1], r.values[:1], r.time}) })
	}
	return w
}

func groupedPath(load *workload) string {
	return fmt.Sprintf("/api/query?start=%d&end=%d&m=%s", load.start.Unix(), load.end().Unix(), url.QueryEscape("sum:5m-avg:cpu.usage_user{region=*}"))
}

func victoriaGroupedPath(load *workload) string {
	return fmt.Sprintf("/api/v1/query_range?nocache=1&step=5m&start=%d&end=%d&query=%s", load.start.Unix()+290, load.end().Unix(),
		url.QueryEscape("sum(avg_over_time(cpu_usage_user[5m])) by (region)"))
}

// total adds up the points of the reply, of which there must be one for each region and five minutes.
func total(b *testing.B, reply string) (sum float64) {
	var results []struct{ Dps map[string]float64 }
	require.NoError(b, json.Unmarshal([]byte(reply), &results))
	require.Len(b, results, 6)
	for _, result := range results {
		require.Len(b, result.Dps, 120)
		for _, v := range result.Dps {
			sum += v
		}
	}
	return sum
}

// inTurn returns the median time of each of two requests.
func inTurn(times int, ours, theirs func([]byte) time.Duration) (time.Duration, time.Duration) {
	var our, their []time.Duration
	buf := make([]byte, 256<<10)
	for range times {
		our, their = append(our, ours(buf)), append(their, theirs(buf))
	}
	return median(our), median(their)
}

func (e *endpoint) timer(path string) func([]byte) time.Duration {
	return func(buf []byte) time.Duration { return e.drain(path, buf) }
}

// BenchmarkQuery times a sum by region of five-minute means, on standalone beside VictoriaMetrics.
func BenchmarkQuery(b *testing.B) {
	load := regions()
	bodies, w, v := load.bodies(influxLine), startStandalone(b), startVictoria(b)
	w.in.post("/write", bodies)
	w.user.Compact()
	v.post("/write", bodies)
	v.merge()
	theirPath := victoriaGroupedPath(load)
	require.Equal(b, 6*120, strings.Count(v.get(theirPath), `"]`))
	require.Positive(b, total(b, w.out.get(groupedPath(load))))
	ours, theirs := inTurn(201, w.out.timer(groupedPath(load)), v.timer(theirPath))
	say("VictoriaMetrics %v, Weft %v", theirs, ours)
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "speed-ratio")
}

// BenchmarkQueryOnHBase times that query on a cluster, beside OpenTSDB on the same HBase once it has compacted its rows and HBase has dropped the old ones.
func BenchmarkQueryOnHBase(b *testing.B) {
	s, load := startServers(b), regions()
	w, o := s.startCluster(b, "query"), s.startOpenTSDB(b)
	w.in.post("/write", load.bodies(influxLine))
	w.user.Compact()
	o.write(load)
	path := groupedPath(load)
	require.InEpsilon(b, total(b, o.get(path)), total(b, w.out.get(path)), 1e-9)
	o.compacted(path)
	s.compactTable(b, "tsdb")
	for _, side := range []*endpoint{&w.out, &o.endpoint} { // for the JVMs to compile
		for began := time.Now(); time.Since(began) < 30*time.Second; {
			side.get(path)
		}
	}
	ours, theirs := inTurn(51, w.out.timer(path), o.timer(path))
	say("OpenTSDB %v, Weft %v", theirs, ours)
	b.ReportMetric(theirs.Seconds()/ours.Seconds(), "speed-ratio")
}

// BenchmarkQueryMemory compares the peak memory of a server that has just started and answers that query five times,
// with that over 100 times the points: in the same series, and in 100 times as many.
func BenchmarkQueryMemory(b *testing.B) {
	peak := func(hosts, density int) float64 {
		w, load := startStandalone(b), regions()
		defer w.stop()
		for pass := range hosts / 400 * density {
			w.in.post("/write", load.bodies(func(dst []byte, r *row) []byte {
				if r.time = r.time.Add(time.Duration(pass%density) * stepTime / time.Duration(density)); hosts > 400 {
					r.tags = [][2]string{r.tags[0], r.tags[1], {"set", fmt.Sprint(pass)}}
				}
				return influxLine(dst, r)
			}))
		}
		w.user.Compact()
		w.Stop()
		w.start(b)
		idle := must(w.Daemons[0].Usage())(b).Peak
		var took time.Duration
		for range 5 {
			began := time.Now()
			require.Positive(b, total(b, w.out.get(groupedPath(load))))
			took = time.Since(began)
		}
		used := must(w.Daemons[0].Usage())(b).Peak
		say("%d points in %d series: %v, %d MB peak, %d MB before the query", hosts*3600*density, hosts, took, used/1e6, idle/1e6)
		return float64(used)
	}
	base := peak(400, 1)
	b.ReportMetric(peak(400, 100)/base, "denser-ratio")
	b.ReportMetric(peak(40_000, 1)/base, "wider-ratio")
}

// BenchmarkIngestBesideQueries compares the rate of ingest with that while eight clients ask for percentiles without a pause.
func BenchmarkIngestBesideQueries(b *testing.B) {
	load, w := devops(4000, 360), startStandalone(b)
	bodies := load.bodies(influxLine)
	ingest := func() time.Duration {
		retime(bodies, -time.Duration(load.steps)*stepTime)
		began := time.Now()
		w.in.post("/write", bodies)
		w.caughtUp()
		return time.Since(began)
	}
	ingest()
	alone := ingest()
	var done atomic.Bool
	var clients sync.WaitGroup
	for range 8 {
		clients.Go(func() {
			for !done.Load() {
				w.out.get("/api/query?start=1d-ago&m=p99:cpu.usage_user&m=p99:cpu.usage_idle")
			}
		})
	}
	time.Sleep(time.Second)
	beside := ingest()
	done.Store(true)
	clients.Wait()
	b.ReportMetric(alone.Seconds()/beside.Seconds(), "rate-ratio")
}
