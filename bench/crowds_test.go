package bench

import (
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// A crowd's app has classes c0, c1 and so on, with this many series each.
	classSeries = 200_000
	probeEvery  = 50 * time.Millisecond
)

var crowdTime = flag.Duration("crowd-time", 30*time.Second, "how long each crowd stays")

// deviceLines returns a point for each of some series. No two series share their labels, which is the worst case.
func deviceLines(first, count int, tick int64) []byte {
	var lines []byte
	for i := first; i < first+count; i++ {
		lines = fmt.Appendf(lines, "%d// c%d{device=d%07d,site=s%d} %d\n", tick, i/classSeries, i, i%100, i)
	}
	return lines
}

// startWithDevices starts a server with a bound of 1 GiB, and that many series.
func startWithDevices(b *testing.B, series int) *weft {
	w := newWeft(b)
	w.add(service.RoleStandalone, "--memory", "1GiB")
	w.start(b)
	for first := 0; first < series; first += requestPoints {
		w.in.post("/api/v0/update", [][]byte{deviceLines(first, requestPoints, 1)})
	}
	w.caughtUp()
	return w
}

// crowd is clients that each make one kind of request again and again.
type crowd struct {
	name    string
	clients int
	// request calls served once it is, which for one that lasts is before it returns.
	request func(ctx context.Context, w *weft, served func()) error
}

func getting(path string) func(context.Context, *weft, func()) error {
	return func(ctx context.Context, w *weft, served func()) error {
		_, err := suite.Text(w.out.Do(ctx, http.MethodGet, path, "", nil))
		if err == nil {
			served()
		}
		return err
	}
}

// fetchSlowly takes 160 kB a second of a reply of 10 MB.
func fetchSlowly(ctx context.Context, w *weft, served func()) error {
	body, err := w.out.Do(ctx, http.MethodGet, "/api/v0/fetch?selector=c1%7B%7D&start=0&end=now", "", nil)
	if err != nil {
		return err
	}
	defer body.Close()
	served()
	for err == nil {
		time.Sleep(100 * time.Millisecond)
		_, err = io.CopyN(io.Discard, body, 16<<10)
	}
	return err
}

// running runs a script that ends at one of its limits, or when its client leaves.
func running(script string) func(context.Context, *weft, func()) error {
	return func(ctx context.Context, w *weft, served func()) error {
		_, err := suite.Text(w.out.Do(ctx, http.MethodPost, "/api/v0/exec", "text/plain", strings.NewReader(script)))
		if ctx.Err() == nil && statusOf(err) == http.StatusInternalServerError {
			err = nil
		}
		if err == nil {
			served()
		}
		return err
	}
}

// subscribe follows the class c0, and passes on each message of points.
func subscribe(ctx context.Context, w *weft, served func(), points func([]byte)) error {
	conn, _, err := websocket.Dial(ctx, w.out.URL+"/api/v0/plasma", nil) //nolint:bodyclose // Dial takes the body over
	if err != nil {
		return err
	}
	defer func() { _ = conn.CloseNow() }()
	conn.SetReadLimit(1 << 20)
	for _, command := range []string{"SUBSCRIBE " + w.user.Token + " c0{}", "SYNC"} {
		if err := conn.Write(ctx, websocket.MessageText, []byte(command)); err != nil {
			return err
		}
	}
	for {
		_, message, err := conn.Read(ctx)
		switch {
		case err != nil:
			return err
		case bytes.HasPrefix(message, []byte("KO")):
			return errors.New(string(message))
		case string(message) == "OK SYNC":
			served()
		default:
			points(message)
		}
	}
}

// writeSteadily gives the subscribers up to 2,000 points a second.
func writeSteadily(ctx context.Context, w *weft, _ func()) error {
	time.Sleep(500 * time.Millisecond)
	lines := deviceLines(0, 1000, time.Now().UnixMicro())
	_, err := suite.Text(w.in.Do(ctx, http.MethodPost, "/api/v0/update", "text/plain", bytes.NewReader(lines)))
	return err
}

func statusOf(err error) int {
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		return refusal.Status
	}
	return 0
}

func crowds() [][]crowd {
	const long = "0 1 1000000000 <% + SIN %> FOR"
	const hungry = "[] 'x' 1 20 <% DROP DUP + %> FOR 's' STORE 1 10000 <% TOSTRING $s + +! %> FOR SIZE"
	const wasteful = "'x' 1 19 <% DROP DUP + %> FOR 's' STORE 1 10000000 <% TOSTRING $s + DROP %> FOR"
	listen := func(ctx context.Context, w *weft, served func()) error {
		return subscribe(ctx, w, served, func([]byte) {})
	}
	each := [][]crowd{
		{{"subscribers", 93, listen}, {"", 1, writeSteadily}},
		{{"cardinality", 50, getting("/api/v0/cardinality")}},
		{{"find", 50, getting("/api/v0/find?selector=~.*%7B%7D&limit=10")}},
		{{"slow fetches", 130, fetchSlowly}},
		{{"long scripts", 16, running(long)}},
		{{"hungry scripts", 16, running(hungry)}},
		{{"wasteful scripts", 16, running(wasteful)}},
	}
	return append(each, slices.Concat(each...))
}

// tally is what became of a crowd's requests.
type tally struct{ served, refused atomic.Int64 }

// run is one client, until ctx ends. The only failure that it takes is to be told to try again.
func (c crowd) run(ctx context.Context, b *testing.B, w *weft, t *tally) {
	for {
		err := c.request(ctx, w, func() { t.served.Add(1) })
		switch {
		case ctx.Err() != nil:
			return
		case statusOf(err) == http.StatusServiceUnavailable || websocket.CloseStatus(err) == websocket.StatusTryAgainLater:
			t.refused.Add(1)
			time.Sleep(100 * time.Millisecond)
		case !assert.NoError(b, err, c.name):
			return
		}
	}
}

// probe makes a request again and again until ctx ends, and returns the longest that it took.
func probe(ctx context.Context, b *testing.B, request func() (string, error), want string) (worst time.Duration) {
	for ; ctx.Err() == nil; time.Sleep(probeEvery) {
		began := time.Now()
		got, err := request()
		worst = max(worst, time.Since(began))
		if !assert.NoError(b, err) || !assert.Contains(b, got, want) {
			break
		}
	}
	return worst
}

// BenchmarkCrowds sets crowds of one app on a server with a bound of 1 GiB and 1M series. It watches the server's peak memory,
// which should stay under 1.3 GiB, and another app's small requests, which should take under a second.
func BenchmarkCrowds(b *testing.B) {
	w := startWithDevices(b, 5*classSeries)
	server := w.Daemons[0]
	say("loading: peak %d MiB", must(server.Usage())(b).Peak>>20)
	target := &suite.Target{Ring: must(keys.LoadRing(w.Dir))(b), Readers: []string{server.URL}, Writers: []string{server.URL}}
	other := target.User(b, "other")
	other.Write("1// one{} 42")
	small := newEndpoint(b, server.URL, other.Token)
	fetch := func() (string, error) {
		return suite.Text(small.Do(b.Context(), http.MethodGet, "/api/v0/fetch?selector=one%7B%7D&end=now&count=1", "", nil))
	}
	add := func() (string, error) {
		return suite.Text(small.Do(b.Context(), http.MethodPost, "/api/v0/exec", "text/plain", strings.NewReader("1 1 +")))
	}

	for _, together := range crowds() {
		name := together[0].name
		if len(together) > 2 {
			name = "all at once"
		}
		b.Run(name, func(b *testing.B) {
			require.NoError(b, os.WriteFile(fmt.Sprintf("/proc/%d/clear_refs", server.PID()), []byte("5"), 0)) // which resets the peak
			before := must(server.Usage())(b)
			ctx, leave := context.WithTimeout(b.Context(), *crowdTime)
			defer leave()
			var clients sync.WaitGroup
			tallies := make([]tally, len(together))
			for i, c := range together {
				for range c.clients {
					clients.Go(func() { c.run(ctx, b, w, &tallies[i]) })
				}
			}
			var worstFetch, worstScript time.Duration
			clients.Go(func() { worstFetch = probe(ctx, b, fetch, " 42") })
			clients.Go(func() { worstScript = probe(ctx, b, add, "[2]") })
			clients.Wait()

			left := time.Now()
			cores := (must(server.Usage())(b).CPU - before.CPU).Seconds() / crowdTime.Seconds()
			suite.Eventually(b, func() bool { return w.metric(`weft_memory_used_bytes{by="requests"}`) == 0 })
			for i, c := range together {
				if c.name != "" {
					say("%d × %s: %d served, %d told to try again", c.clients, c.name, tallies[i].served.Load(), tallies[i].refused.Load())
				}
			}
			say("the server used %.1f cores; their memory was given back %v after they left", cores, time.Since(left).Round(time.Millisecond))
			b.ReportMetric(float64(must(server.Usage())(b).Peak>>20), "peak-MiB")
			b.ReportMetric(float64(worstFetch.Milliseconds()), "worst-fetch-ms")
			b.ReportMetric(float64(worstScript.Milliseconds()), "worst-script-ms")
		})
	}
}

// costOfSubscribers returns what a server takes for that many to subscribe to 200,000 series, and to get a point of each.
func costOfSubscribers(b *testing.B, count int) (cpu time.Duration, peak int64) {
	w := startWithDevices(b, classSeries)
	defer w.stop()
	w.user.Compact() // so that the server has nothing left to do
	before := must(w.Daemons[0].Usage())(b)
	var subscribed, done sync.WaitGroup
	subscribed.Add(count)
	for range count {
		done.Go(func() {
			ctx, leave := context.WithTimeout(b.Context(), 20*time.Minute)
			defer leave()
			served := sync.OnceFunc(subscribed.Done)
			defer served()
			got := 0
			err := subscribe(ctx, w, served, func(message []byte) {
				got += bytes.Count(message, []byte("\n"))
				if got >= classSeries {
					leave()
				}
			})
			assert.Equal(b, classSeries, got, err)
		})
	}
	subscribed.Wait()
	for first := 0; first < classSeries; first += requestPoints {
		w.in.post("/api/v0/update", [][]byte{deviceLines(first, requestPoints, 2)})
	}
	done.Wait()
	after := must(w.Daemons[0].Usage())(b)
	say("%d subscribers: %.1f CPU s, peak %d MiB", count, (after.CPU - before.CPU).Seconds(), after.Peak>>20)
	return after.CPU - before.CPU, after.Peak
}

// BenchmarkSubscribers compares 100 of them with 10. The cost should be at most fifteen times as much.
func BenchmarkSubscribers(b *testing.B) {
	fewCPU, fewPeak := costOfSubscribers(b, 10)
	manyCPU, manyPeak := costOfSubscribers(b, 100)
	b.ReportMetric(manyCPU.Seconds()/fewCPU.Seconds(), "cpu-ratio")
	b.ReportMetric(float64(manyPeak)/float64(fewPeak), "memory-ratio")
}
