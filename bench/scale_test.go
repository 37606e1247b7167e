package bench

import (
	"bytes"
	"net/http"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// retime makes bodies later, in place. Their timestamps are the last 19 digits of each line.
func retime(bodies [][]byte, by time.Duration) {
	for _, body := range bodies {
		for line := range bytes.Lines(body) {
			stamp := line[len(line)-20 : len(line)-1]
			t, _ := strconv.ParseInt(string(stamp), 10, 64)
			strconv.AppendInt(stamp[:0], t+int64(by), 10)
		}
	}
}

// BenchmarkTenTimes goes on until a server has taken ten times each ingest workload, and compares the time for a point
// with that of the first tenth. The bodies are made again between tenths, off the clock, but what the server does meanwhile is charged to it.
func BenchmarkTenTimes(b *testing.B) {
	for _, load := range []*workload{devops(4000, 360), fleet(10_000, 30)} {
		b.Run(load.name, func(b *testing.B) {
			bodies, w := load.bodies(influxLine), startStandalone(b)
			process := &w.Daemons[0].Process
			var first, total time.Duration
			for tenth := range 10 {
				began := time.Now()
				w.in.post("/write", bodies)
				w.caughtUp()
				if total += time.Since(began); tenth == 0 {
					first = total
				}
				before := must(process.Usage())(b).CPU
				retime(bodies, time.Duration(load.steps)*stepTime)
				total += must(process.Usage())(b).CPU - before
			}
			usage := must(process.Usage())(b)
			say("%.0f ns a point at first, %.0f over all; %d MB peak; heads at %.0f MB", float64(first)/float64(load.points()),
				float64(total)/float64(10*load.points()), usage.Peak/1e6, w.metric("weft_store_head_bytes")/1e6)
			before := w.metric("weft_egress_points_total")
			w.user.Fetch("~.*{}", "format", "null")
			require.InDelta(b, 10*load.points(), w.metric("weft_egress_points_total")-before, 0)
			b.ReportMetric(total.Seconds()/10/first.Seconds(), "time-ratio")
		})
	}
}

// BenchmarkOverload offers twice the rate that a server can take, whether or not it answers, and watches its memory.
func BenchmarkOverload(b *testing.B) {
	const stretch, stretches = 10 * time.Second, 4
	load := devops(4000, 360)
	bodies, w := load.bodies(influxLine), startStandalone(b)
	began := time.Now()
	w.in.post("/write", bodies)
	w.caughtUp()
	interval := time.Since(began) / time.Duration(2*len(bodies))

	var mu sync.Mutex
	var sending sync.WaitGroup
	statuses, idle := map[int]int{}, make(chan *wire, 1<<14)
	send := func(body []byte) {
		var conn *wire
		var status int
		var err error
		select {
		case conn = <-idle:
		default:
			conn, err = dial(w.in.URL)
		}
		if err == nil {
			if status, err = conn.roundTrip(head("/write", w.user.Token, len(body)), body); err == nil {
				idle <- conn
			} else {
				_ = conn.Close() // the server has
			}
		}
		mu.Lock()
		defer mu.Unlock()
		statuses[status]++
	}
	var peaks []int64
	sent := 0
	for began = time.Now(); len(peaks) < stretches; sent++ {
		time.Sleep(time.Until(began.Add(time.Duration(sent) * interval)))
		body := bodies[sent%len(bodies)]
		if sending.Go(func() { send(body) }); time.Since(began) > time.Duration(len(peaks)+1)*stretch {
			peaks = append(peaks, must(w.Daemons[0].Usage())(b).Peak/1e6)
		}
	}
	sending.Wait()
	w.caughtUp()
	say("offered %.1fM points/s, took %.1fM; answers by status %v; peak MB after each %v: %v", float64(sent*requestPoints)/(stretches*stretch).Seconds()/1e6,
		float64(statuses[http.StatusNoContent]*requestPoints)/time.Since(began).Seconds()/1e6, statuses, stretch, peaks)
	require.Positive(b, statuses[http.StatusServiceUnavailable])
	b.ReportMetric(float64(peaks[stretches-1])/float64(peaks[stretches/2-1]), "growth-ratio")
}
