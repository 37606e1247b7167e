package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/prom"
)

// TestRealPrometheus has one Prometheus scrape and write to Weft, and another, which stores nothing, read from it.
// Both must answer PromQL alike. Prometheus 3 also writes version 2.0 and native histograms, and reads chunks; Weft's own PromQL must answer as it does.
func TestRealPrometheus(t *testing.T) {
	if !*realClients {
		t.Skip("make clients runs this")
	}
	binary, err := exec.LookPath("prometheus")
	require.NoError(t, err, "on Debian: apt-get install prometheus")
	options := map[string]string{"write 1.0": ""}
	// One that go build has made gives no version.
	isThird := !strings.Contains(string(must(exec.Command(binary, "--version").CombinedOutput())(t)), "prometheus, version 2.")
	if isThird {
		options["write 1.0"] = "send_native_histograms: true"
		options["write 2.0"] = "send_native_histograms: true\n    metadata_config: {send: false}\n    protobuf_message: " + string(prom.V2)
	}
	d := startStandalone(t, shared.plainBinary)
	for name, option := range options {
		t.Run(name, func(t *testing.T) { comparePrometheus(t, binary, isThird, d.User(t, name), option) })
	}
}

func comparePrometheus(t *testing.T, binary string, isThird bool, u suite.User, option string) {
	const enough = 150 // for two chunks
	var scrapes atomic.Int64
	target := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		n := scrapes.Add(1)
		w.Header().Set("Content-Type", "text/plain; version=0.0.4")
		page := fmt.Sprintf("steps_total %d\nnoise{text=\"é, {a=b}\\n\"} %v\nodd %v\n", n*n, rand.New(rand.NewPCG(1, uint64(n))).NormFloat64(),
			[]float64{math.NaN(), math.Inf(1), -math.MaxFloat64, 5e-324, 0.1}[n%5])
		if n/10%2 == 0 { // and in between it is stale
			page += "flicker 1\n"
		}
		_, _ = fmt.Fprint(w, page)
	}))
	defer target.Close()
	nativeJob := ""
	if isThird {
		nativeJob = fmt.Sprintf("- {job_name: native, scrape_interval: 100ms, scrape_native_histograms: true, static_configs: [{targets: [%q]}]}", serveHistogram(t))
	}
	start := time.Now()
	writer := startPrometheus(t, binary, fmt.Sprintf(`
scrape_configs:
  - {job_name: made, scrape_interval: 100ms, static_configs: [{targets: [%q]}]}
  - {job_name: weft, scrape_interval: 1s, static_configs: [{targets: [%q]}]}
  %s
remote_write:
  - url: %s/api/v1/write
    authorization: {credentials: %s}
    queue_config: {batch_send_deadline: 200ms, max_shards: 1}
    %s
`, target.Listener.Addr(), strings.TrimPrefix(u.Readers[0], "http://"), nativeJob, u.Readers[0], u.Token, option))
	reader := startPrometheus(t, binary, fmt.Sprintf("remote_read: [{url: %s/api/v1/read, read_recent: true, authorization: {credentials: %s}}]", u.Readers[0], u.Token))
	suite.Eventually(t, func() bool { return scrapes.Load() >= enough })
	end := time.Now()
	suite.Eventually(t, func() bool { // until every job has sent a later scrape, and so all before
		return strings.Count(u.Fetch("up{}", "start", fmt.Sprint(end.Add(time.Second).UnixMicro()), "count", "1"), "\n") == strings.Count(u.Find("up{}"), "\n")
	})

	seconds := func(at time.Time) string { return fmt.Sprintf("%.3f", float64(at.UnixMilli())/1000) }
	compare := func(path string, params ...string) {
		endpoint := path
		path += "?" + suite.Params(params...).Encode()
		own, remote := askPrometheus(t, writer, path), askPrometheus(t, reader, path)
		require.NotEmpty(t, own, params)
		require.Equal(t, own, remote, params)
		if isThird { // whose ranges leave out their start
			require.Equal(t, own, seriesOf(t, must(u.TryPromQL(http.MethodPost, endpoint, params...))(t)), params)
		}
		t.Logf("%s: %d series, %d values", params[1], len(own), strings.Count(strings.Join(own, ""), `"]`))
	}
	compare("query", "query", `{job=~".+"}[1h]`, "time", seconds(end))
	for _, query := range []string{
		"flicker", "absent(flicker)", "odd", "rate(steps_total[2s])", `avg_over_time(noise{text=~"é.*\n"}[3s])`, `count by (job) ({job!="",__name__!~"go_.*"})`,
		`histogram_quantile(0.9, rate(weft_http_request_seconds_bucket{endpoint=~"remote-write|check"}[5s]))`,
	} {
		compare("query_range", "query", query, "start", seconds(start), "end", seconds(end), "step", "0.05")
	}
	if isThird {
		for _, query := range []string{"wait_seconds", "histogram_quantile(0.9, rate(wait_seconds[2s]))", "sum(increase(wait_seconds[3s]))"} {
			compare("query_range", "query", query, "start", seconds(start), "end", seconds(end), "step", "0.25")
		}
	}
	require.NotRegexp(t, `(?i)level=(error|warn).*remote`, string(writer.Output())+string(reader.Output()))
}

// serveHistogram returns the address of a page with a native histogram, which grows at each scrape.
func serveHistogram(t *testing.T) string {
	registry := prometheus.NewRegistry()
	waits := promauto.With(registry).NewHistogram(prometheus.HistogramOpts{Name: "wait_seconds", Help: "Made up.", NativeHistogramBucketFactor: 1.1})
	page := promhttp.HandlerFor(registry, promhttp.HandlerOpts{})
	var scrapes atomic.Uint64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		waits.Observe(rand.New(rand.NewPCG(2, scrapes.Add(1))).NormFloat64())
		page.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// TestRealPromtool has promtool ask each kind of question that it can.
func TestRealPromtool(t *testing.T) {
	if !*realClients {
		t.Skip("make clients runs this")
	}
	u := startStandalone(t, shared.plainBinary).User(t, "promtool")
	u.Write("60000000// load{host=a} 1.5\n=120000000// 2.5")
	address := strings.Replace(u.Readers[0], "//", "//any:"+u.Token+"@", 1)
	for command, want := range map[string]string{
		"instant --time=130 URL sum(load)":                 "{} => 2.5 @[130]\n",
		"range --start=60 --end=120 --step=1m URL load":    "load{host=\"a\"} =>\n1.5 @[60]\n2.5 @[120]\n",
		"series --start=0 --end=200 --match=load URL":      "{__name__=\"load\", host=\"a\"}\n",
		"labels --start=0 --end=200 --match=load URL host": "a\n",
	} {
		arguments := strings.Fields("query " + strings.Replace(command, "URL", address, 1))
		output, err := exec.CommandContext(t.Context(), "promtool", arguments...).CombinedOutput()
		require.NoError(t, err, "%s: %s", command, output)
		require.Equal(t, want, string(output), command)
	}
}

type prometheusServer struct {
	cluster.Process
	url string
}

func startPrometheus(t *testing.T, binary, config string) *prometheusServer {
	dir, address := t.TempDir(), fmt.Sprint("127.0.0.1:", cluster.FreePorts(1))
	file := filepath.Join(dir, "prometheus.yml")
	require.NoError(t, os.WriteFile(file, []byte(config), 0o600))
	p := &prometheusServer{cluster.Process{Log: filepath.Join(dir, "output.log")}, "http://" + address}
	require.NoError(t, p.Launch(binary, "--config.file", file, "--storage.tsdb.path", filepath.Join(dir, "data"), "--web.listen-address", address))
	t.Cleanup(p.Kill)
	require.NoError(t, p.Await(t.Context(), "Server is ready"))
	return p
}

func askPrometheus(t *testing.T, p *prometheusServer, path string) []string {
	return seriesOf(t, must(suite.Get(t.Context(), p.url, "/api/v1/"+path))(t))
}

// seriesOf returns those of an answer, sorted, each in one spelling of its JSON.
func seriesOf(t *testing.T, reply string) (series []string) {
	var answer struct {
		Data     struct{ Result []any }
		Warnings []string
	}
	require.NoError(t, json.Unmarshal([]byte(reply), &answer))
	require.Empty(t, answer.Warnings)
	for _, s := range answer.Data.Result {
		series = append(series, string(must(json.Marshal(s))(t)))
	}
	slices.Sort(series)
	return series
}
