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

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/prom"
)

// TestRealPrometheus has one Prometheus scrape and write to Weft, and another, which stores nothing, read from it.
// Both must answer PromQL alike. Prometheus 3 also writes version 2.0, and reads chunks.
func TestRealPrometheus(t *testing.T) {
	if !*realClients {
		t.Skip("make clients runs this")
	}
	binary, err := exec.LookPath("prometheus")
	require.NoError(t, err, "on Debian: apt-get install prometheus")
	options := map[string]string{"write 1.0": ""}
	if version := must(exec.Command(binary, "--version").CombinedOutput())(t); strings.Contains(string(version), "prometheus, version 3.") {
		options["write 2.0"] = "metadata_config: {send: false}\n    protobuf_message: " + string(prom.V2)
	}
	d := startStandalone(t, shared.plainBinary)
	for name, option := range options {
		t.Run(name, func(t *testing.T) { comparePrometheus(t, binary, d.User(t, name), option) })
	}
}

func comparePrometheus(t *testing.T, binary string, u suite.User, option string) {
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
	start := time.Now()
	writer := startPrometheus(t, binary, fmt.Sprintf(`
scrape_configs:
  - {job_name: made, scrape_interval: 100ms, static_configs: [{targets: [%q]}]}
  - {job_name: weft, scrape_interval: 1s, static_configs: [{targets: [%q]}]}
remote_write:
  - url: %s/api/v1/write
    authorization: {credentials: %s}
    queue_config: {batch_send_deadline: 200ms, max_shards: 1}
    %s
`, target.Listener.Addr(), strings.TrimPrefix(u.Readers[0], "http://"), u.Readers[0], u.Token, option))
	reader := startPrometheus(t, binary, fmt.Sprintf("remote_read: [{url: %s/api/v1/read, read_recent: true, authorization: {credentials: %s}}]", u.Readers[0], u.Token))
	suite.Eventually(t, func() bool { return scrapes.Load() >= enough })
	end := time.Now()
	suite.Eventually(t, func() bool { // until both jobs have sent a later scrape, and so all before
		return strings.Count(u.Fetch("up{}", "start", fmt.Sprint(end.Add(time.Second).UnixMicro()), "count", "1"), "\n") == 2
	})

	seconds := func(at time.Time) string { return fmt.Sprintf("%.3f", float64(at.UnixMilli())/1000) }
	compare := func(path string, params ...string) {
		path += "?" + suite.Params(params...).Encode()
		own, remote := askPrometheus(t, writer, path), askPrometheus(t, reader, path)
		require.NotEmpty(t, own, params)
		require.Equal(t, own, remote, params)
		t.Logf("%s: %d series, %d values", params[1], len(own), strings.Count(strings.Join(own, ""), `"]`))
	}
	compare("query", "query", `{job=~".+"}[1h]`, "time", seconds(end))
	for _, query := range []string{
		"flicker", "absent(flicker)", "odd", "rate(steps_total[2s])", `avg_over_time(noise{text=~"é.*\n"}[3s])`, `count by (job) ({job!="",__name__!~"go_.*"})`,
		`histogram_quantile(0.9, rate(weft_http_request_seconds_bucket{endpoint=~"remote-write|check"}[5s]))`,
	} {
		compare("query_range", "query", query, "start", seconds(start), "end", seconds(end), "step", "0.05")
	}
	require.NotRegexp(t, `(?i)level=(error|warn).*remote`, string(writer.Output())+string(reader.Output()))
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

// askPrometheus returns the series of an answer, sorted.
func askPrometheus(t *testing.T, p *prometheusServer, path string) (series []string) {
	var answer struct {
		Data     struct{ Result []json.RawMessage }
		Warnings []string
	}
	require.NoError(t, json.Unmarshal([]byte(must(suite.Get(t.Context(), p.url, "/api/v1/"+path))(t)), &answer))
	require.Empty(t, answer.Warnings)
	for _, s := range answer.Data.Result {
		series = append(series, string(s))
	}
	slices.Sort(series)
	return series
}
