package bench

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
)

const connections = 4

// endpoint calls a server without compression, and so times the server and not gzip.
type endpoint struct {
	tb testing.TB
	client.Client
}

func newEndpoint(tb testing.TB, address, token string) endpoint {
	transport := &http.Transport{DisableCompression: true, MaxIdleConnsPerHost: 1024}
	tb.Cleanup(transport.CloseIdleConnections)
	return endpoint{tb, client.Client{URL: address, Token: token, HTTP: &http.Client{Transport: transport}}}
}

func (e *endpoint) get(path string) string {
	return must(suite.Text(e.Do(e.tb.Context(), http.MethodGet, path, "", nil)))(e.tb)
}

// drain gets a page into nowhere, and returns how long that took.
func (e *endpoint) drain(path string, buf []byte) time.Duration {
	began := time.Now()
	body := must(e.Do(e.tb.Context(), http.MethodGet, path, "", nil))(e.tb)
	defer body.Close()
	must(io.CopyBuffer(struct{ io.Writer }{io.Discard}, body, buf))(e.tb)
	return time.Since(began)
}

// post sends the bodies in order, over the connections.
func (e *endpoint) post(path string, bodies [][]byte) {
	var group errgroup.Group
	group.SetLimit(connections)
	for _, body := range bodies {
		group.Go(func() error {
			_, err := suite.Text(e.Do(e.tb.Context(), http.MethodPost, path, "text/plain", bytes.NewReader(body)))
			return err
		})
	}
	require.NoError(e.tb, group.Wait())
}

// weft is a standalone server or a cluster.
type weft struct {
	cluster.Weft
	user suite.User
	// in takes writes, and out reads.
	in, out endpoint
}

func newWeft(tb testing.TB) *weft {
	w := &weft{Weft: cluster.Weft{Binary: must(programs.weft())(tb), Dir: filepath.Join(tb.TempDir(), "weft")}}
	tb.Cleanup(w.stop)
	return w
}

// add adds a server. With BENCH_PROFILES set to a directory, it leaves its CPU profile there.
func (w *weft) add(role string, flags ...string) {
	if dir := os.Getenv("BENCH_PROFILES"); dir != "" {
		flags = append(flags, "--cpu-profile", filepath.Join(dir, role+".prof"))
	}
	w.Add(role, w.FreePort(), flags...)
}

// profiling reports whether servers leave profiles, which reading everything back would blur.
func profiling() bool { return os.Getenv("BENCH_PROFILES") != "" }

func (w *weft) stop() {
	if profiling() {
		w.Stop()
	}
	for _, d := range w.Daemons {
		d.Kill()
	}
}

func (w *weft) start(tb testing.TB) *weft {
	require.NoError(tb, w.Start(tb.Context()))
	target := &suite.Target{Ring: must(keys.LoadRing(w.Dir))(tb), Readers: []string{w.Daemons[0].URL}}
	target.Writers = []string{w.Of(service.RoleIngress, service.RoleStandalone)[0].URL}
	w.user = target.User(tb, "bench")
	require.NoError(tb, w.Settle(tb.Context(), w.user.Token))
	w.in, w.out = newEndpoint(tb, target.Writers[0], w.user.Token), newEndpoint(tb, target.Readers[0], w.user.Token)
	return w
}

func startStandalone(tb testing.TB, flags ...string) *weft {
	w := newWeft(tb)
	w.add(service.RoleStandalone, flags...)
	return w.start(tb)
}

func (w *weft) metric(name string) float64 {
	var servers []string
	for _, d := range w.Daemons {
		servers = append(servers, d.URL)
	}
	return suite.Metric(w.user, servers, name)
}

// caughtUp returns once every point sent can be read: a read waits for the Stores of its series, and these cover every partition.
func (w *weft) caughtUp() {
	require.NotEmpty(w.user, w.user.Fetch("~.*{}", "count", "1", "gcount", "1"))
	w.awaitApplied()
}

// awaitApplied returns once no server lags behind the log.
func (w *weft) awaitApplied() {
	for lag := true; lag; time.Sleep(time.Millisecond) {
		lag = strings.Count(w.out.get("/api/v0/status"), `"lag":0,`) < len(w.Daemons)
	}
}

// verify requires the server to hold exactly the workload's values, by an order-free sum over all of them.
func (w *weft) verify(load *workload) { w.verifyAs(load, false) }

// verifyAs is verify, for a protocol that may have made doubles of all values.
func (w *weft) verifyAs(load *workload, doubles bool) {
	var want, got checksum
	for r := range load.rows {
		for _, value := range r.values {
			if doubles && !strings.ContainsAny(value, ".eE") {
				value += ".0"
			}
			want.add(r.time.UnixMicro(), value)
		}
	}
	body := must(w.out.Form(w.user.Context(), "fetch", suite.Params("selector", "~.*{}", "start", "0", "end", "now", "format", "tsv")))(w.user)
	defer body.Close()
	lines := bufio.NewScanner(body)
	for lines.Scan() {
		if at, value, ok := strings.Cut(lines.Text(), "\t\t\t\t"); ok {
			t, _ := strconv.ParseInt(at, 10, 64)
			got.add(t, value)
		}
	}
	require.NoError(w.user, lines.Err())
	require.Equal(w.user, want, got)
}

// victoria is VictoriaMetrics.
type victoria struct {
	cluster.Process
	endpoint
	dir string
}

func startVictoria(tb testing.TB, flags ...string) *victoria {
	root, address := tb.TempDir(), fmt.Sprint("127.0.0.1:", cluster.FreePorts(1))
	v := &victoria{endpoint: newEndpoint(tb, "http://"+address, ""), dir: filepath.Join(root, "data")}
	v.Log = filepath.Join(root, "output.log")
	require.NoError(tb, v.Launch(must(programs.victoria())(tb), append(flags, "-storageDataPath", v.dir, "-httpListenAddr", address)...))
	tb.Cleanup(v.Kill)
	require.NoError(tb, v.Await(tb.Context(), "started server at"))
	return v
}

// sum adds up the values of the metrics whose names start like that.
func (v *victoria) sum(prefix string) (total float64) {
	for line := range strings.Lines(v.get("/metrics")) {
		if strings.HasPrefix(line, prefix) {
			total += must(strconv.ParseFloat(strings.TrimSpace(line[strings.LastIndexByte(line, ' '):]), 64))(v.tb)
		}
	}
	return total
}

// caughtUp returns once every point sent can be read, which takes a flush.
func (v *victoria) caughtUp() { v.get("/internal/force_flush") }

// merge returns once it has merged all its parts.
func (v *victoria) merge() {
	v.caughtUp()
	v.get("/internal/force_merge")
	for time.Sleep(time.Second); v.sum("vm_active_force_merges")+v.sum("vm_active_merges") > 0; {
		time.Sleep(100 * time.Millisecond)
	}
}

// verify requires it to give back that many points. It rounds values, so they are not compared.
func (v *victoria) verify(points int) {
	body := must(v.Do(v.tb.Context(), http.MethodGet, "/api/v1/export/csv?format=__value__&start=1&match[]="+url.QueryEscape(`{__name__!=""}`), "", nil))(v.tb)
	defer body.Close()
	got := 0
	for lines := bufio.NewScanner(body); lines.Scan(); {
		if lines.Text() != "__value__" {
			got++
		}
	}
	require.Equal(v.tb, points, got)
}
