package server_test

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/certs"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/server"
)

// gate is a log that can refuse writes, and a table whose scans can hang.
type gate struct {
	refusing, hanging atomic.Bool
	refused, hung     atomic.Int64
}

type gatedLog struct {
	log.Log
	*gate
}

func (g gatedLog) Append(ctx context.Context, records []log.Record) error {
	if g.refusing.Load() {
		g.refused.Add(1)
		return fault.Unavailable.Errorf("the log is away")
	}
	return g.Log.Append(ctx, records)
}

type gatedTable struct {
	table.Table
	*gate
}

func (g gatedTable) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	if g.hanging.Load() && scan.Family == table.Values && len(scan.Ranges) == 2 {
		g.hung.Add(1)
		<-ctx.Done()
		g.hung.Add(-1)
	}
	return g.Table.Scan(ctx, scan)
}

// openPort starts a server whose port for OpenTSDB has a token.
func openPort(t *testing.T, flags ...string) (*suite.Local, suite.User, *gate) {
	l, g := suite.NewLocal(t, flags...), new(gate)
	l.Prepare = func(s *server.Server) {
		s.Wrap = func(d *deploy.Deployment) { d.Log, d.Table = gatedLog{d.Log, g}, gatedTable{d.Table, g} }
	}
	require.NoError(t, l.Start())
	u := l.User(t, "collectors")
	l.Config.OpenTSDBToken = u.Token
	l.Restart()
	return l, u, g
}

func dialPort(t *testing.T, l *suite.Local) *net.TCPConn {
	conn, err := net.Dial("tcp", l.OpenTSDB[0])
	require.NoError(t, err)
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	t.Cleanup(func() { _ = conn.Close() })
	return conn.(*net.TCPConn)
}

func puts(metric string, n int) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, "put %s %d 1 host=h%d\n", metric, 1+i/10, i%10)
	}
	return lines.String()
}

func counted(u suite.User, metric string, n int) bool {
	text, _ := u.TryTSDB(suite.Query("sum:0all-sum:"+metric), "")
	return strings.Contains(text, fmt.Sprintf(`{"1":%d.0}`, n))
}

func TestThePortsTokenGoesNoFurtherThanOpenTSDBsAPI(t *testing.T) {
	t.Parallel()
	l, u, _ := openPort(t)
	status := func(address, path string, header ...string) int {
		r, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address+path, nil)
		require.NoError(t, err)
		for i := 0; i < len(header); i += 2 {
			r.Header.Set(header[i], header[i+1])
		}
		head, _ := suite.Exchange(t, http.DefaultTransport, r)
		return head.Status
	}
	port, suggest := "http://"+l.OpenTSDB[0], "/api/suggest?type=metrics"
	require.Equal(t, http.StatusOK, status(port, suggest))
	require.Equal(t, http.StatusOK, status(port, suggest, "Sec-Fetch-Site", "same-origin"))
	require.Equal(t, http.StatusOK, status(port, suggest, "Origin", "https://page.example", "X-Warp10-Token", u.Token))
	require.Equal(t, http.StatusForbidden, status(l.URL(), suggest))
	require.Equal(t, http.StatusForbidden, status(port, suggest, "X-Warp10-Token", "wrong"))
	require.Equal(t, http.StatusForbidden, status(port, suggest, "Origin", "https://page.example"))
	require.Equal(t, http.StatusForbidden, status(port, suggest, "Sec-Fetch-Site", "cross-site"))
	for _, path := range []string{"/api/v0/status", "/api/v0/backup", "/metrics", "/api/query/x/y"} {
		require.Equal(t, http.StatusNotFound, status(port, path), path)
	}
	require.NotEqual(t, http.StatusOK, status(port, "/api/query/../v0/status"))
}

func TestTelnetHoldsBackInsteadOfLosing(t *testing.T) {
	t.Parallel()
	l, u, g := openPort(t)
	g.refusing.Store(true)
	_, err := u.TryTSDB("POST /api/put", `{"metric":"m","timestamp":1,"value":1,"tags":{"k":"v"}}`)
	suite.Refused(t, err, http.StatusServiceUnavailable, `{"error":{"code":503,"message":"the log is away"}}`)

	// As Telegraf does, it never reads and closes at once. The reply to its bad line must not cut the rest off.
	conn, sent := dialPort(t, l), make(chan error)
	go func() {
		_, err := io.WriteString(conn, "put m 1 bad host=h\n"+puts("m", 100_000))
		sent <- err
	}()
	suite.Eventually(t, func() bool { return g.refused.Load() > 3 })
	g.refusing.Store(false)
	require.NoError(t, <-sent)
	require.NoError(t, conn.Close())
	suite.Eventually(t, func() bool { return counted(u, "m", 100_000) })
}

func TestTelnetIsDrained(t *testing.T) {
	t.Parallel()
	l, u, _ := openPort(t)
	conn, silent := dialPort(t, l), dialPort(t, l)
	_, err := io.WriteString(conn, "version\n"+puts("m", 20_000)+"put m 9000 1 host=cut_sho")
	require.NoError(t, err)
	_, err = bufio.NewReader(conn).ReadString('\n')
	require.NoError(t, err)
	l.Restart()
	require.True(t, counted(u, "m", 20_000))
	_, err = silent.Read(make([]byte, 1))
	require.Error(t, err)
}

func TestTelnetLines(t *testing.T) {
	t.Parallel()
	l, u, _ := openPort(t, "--opentsdb-max-tags=2", "--opentsdb-special-chars=:")
	long := strings.Repeat("x", 1500)
	replies := suite.Telnet(t, l.OpenTSDB[0], "\n \r\nput\nput #m 1 1 k=v\nput m 1 1 a=1 b=2 c=3\nput m\t1\t1\tk=a:b\nput m 1 1 k=\xff\nput m 1 1 .app=other\n"+
		"put .tsdb:metrics:x 1 1 k=v\nput m 2 1 k="+long+"\n")
	for i, want := range []string{"want metric", "want metric", "Too many tags", "illegal character", "reserved", "reserved", ""} {
		require.Contains(t, strings.Split(replies, "\n")[i], want)
	}
	require.Equal(t, `["a:b","`+long+`"]`, u.TSDB("GET /api/suggest?type=tagv", ""))
	require.Equal(t, 20_000, strings.Count(suite.Telnet(t, l.OpenTSDB[0], strings.Repeat("put m 1 x k=v\n", 20_000)), "put: invalid value"))

	conn := dialPort(t, l)
	_, err := io.WriteString(conn, "put m 1 1 k="+long)
	require.NoError(t, err)
	text, err := io.ReadAll(conn)
	require.NoError(t, err)
	require.Contains(t, string(text), "a line is not ended")

	call(t, u, http.MethodPost, "limits", `{"app":"collectors","series":2}`)
	require.Contains(t, suite.Telnet(t, l.OpenTSDB[0], "put m 3 1 k=new\nput m 3 1 k=a:b\n"), "put: over limit")
	require.True(t, counted(u, "m", 3))
}

func TestThePortTakesTLSToo(t *testing.T) {
	t.Parallel()
	certificate, err := suite.Certificate(t.TempDir())
	require.NoError(t, err)
	l, _, _ := openPort(t, "--tls-cert", certificate, "--tls-key", certificate)
	config, err := certs.Client(certificate)
	require.NoError(t, err)
	for request, want := range map[string]string{"version\n": "built at revision", "GET /api/version HTTP/1.0\r\n\r\n": "200 OK"} {
		conn, err := tls.Dial("tcp", l.OpenTSDB[0], config)
		require.NoError(t, err)
		for _, conn := range []net.Conn{conn, dialPort(t, l)} {
			_, err = io.WriteString(conn, request)
			require.NoError(t, err)
			line, _ := bufio.NewReader(conn).ReadString('\n')
			require.Contains(t, line, want)
			require.NoError(t, conn.Close())
		}
	}
}

func TestStrictMode(t *testing.T) {
	t.Parallel()
	l, u, _ := openPort(t, "--opentsdb-strict", "--opentsdb-skip-unknown-values")
	require.Equal(t, "put: unknown metric: No such name for 'metrics': 'm'\n", suite.Telnet(t, l.OpenTSDB[0], puts("m", 1)))
	_, err := u.TryTSDB("POST /api/put?details", `{"metric":"m","timestamp":1,"value":1,"tags":{"k":"v"}}`)
	suite.Refused(t, err, http.StatusBadRequest, `"error":"Unknown metric"`)
	u.TSDB("GET /api/uid/assign?metric=m", "")
	u.Write("1000000// warp{k=v} 1")
	require.Empty(t, suite.Telnet(t, l.OpenTSDB[0], puts("m", 5)+puts("warp", 1)))
	require.True(t, counted(u, "m{}{host=h1|h2|nobody}", 2))
}

func TestQueryLimits(t *testing.T) {
	t.Parallel()
	l, u, g := openPort(t, "--query-max-series=15", "--query-max-points=5000", "--query-timeout=2s")
	require.Empty(t, suite.Telnet(t, l.OpenTSDB[0], puts("m", 20_000)+puts("one", 1)))
	for request, phrase := range map[string]string{
		suite.Query("sum:m"):                             "--query-max-points",
		suite.Query("sum:1m-sum:m") + "&m=max:1m-sum:m":  "--query-max-series",
		suite.Query("sum:2m-sum-zero:m"):                 "--query-max-points",
		"GET /api/query?start=1&m=sum:1ms-sum-zero:one":  "the downsample fills",
		"GET /api/query?start=1&m=sum:1msc-sum-null:one": "the downsample fills",
	} {
		_, err := u.TryTSDB(request, "")
		suite.Refused(t, err, http.StatusRequestEntityTooLarge, phrase)
	}
	require.True(t, counted(u, "m", 20_000))
	require.Contains(t, u.TSDB("GET /api/query?start=1&m=sum:1ms-sum:one", ""), `{"1":1.0}`)

	g.hanging.Store(true)
	_, err := u.TryTSDB(suite.Query("sum:one"), "")
	suite.Refused(t, err, http.StatusRequestEntityTooLarge, "--query-timeout")
	require.Zero(t, suite.Metric(t, l.Servers, "weft_egress_held_points"))
}

func TestAClientThatHangsUpCancelsItsScans(t *testing.T) {
	t.Parallel()
	l, u, g := openPort(t, "--query-timeout=1h")
	u.Put("m 1 1 k=v")
	g.hanging.Store(true)
	conn := dialPort(t, l)
	_, err := io.WriteString(conn, suite.Query("sum:m")+" HTTP/1.1\r\nHost: weft\r\n\r\n")
	require.NoError(t, err)
	suite.Eventually(t, func() bool { return g.hung.Load() == 1 })
	require.NoError(t, conn.Close())
	suite.Eventually(t, func() bool { return g.hung.Load() == 0 })
}

func TestAnnotationsAreBackedUp(t *testing.T) {
	t.Parallel()
	source := suite.Standalone(t)
	u := source.User(t, "app")
	u.Put("m 10 1 host=a\nm 10 1 host=b")
	u.TSDB("GET /api/uid/assign?metric=registered", "")
	u.TSDB("POST /api/annotation", `{"startTime":10,"description":"global"}`)
	for _, host := range []string{"a", "b"} {
		_, tsuid, _ := strings.Cut(u.TSDB("GET /api/query/last?timeseries=m{host="+host+"}", ""), `"tsuid":`)
		u.TSDB("POST /api/annotation", `{"startTime":10,"description":"on `+host+`","tsuid":`+strings.TrimSuffix(tsuid, "]"))
	}
	file, request := u.Backup(), suite.Query("sum:m")+"&global_annotations"
	v := sibling(t, source).User(t, "app")
	v.Restore(file)
	require.Equal(t, u.TSDB(request, ""), v.TSDB(request, ""))
	require.Equal(t, `["m","registered"]`, v.TSDB("GET /api/suggest?type=metrics", ""))

	w := sibling(t, source).User(t, "app")
	w.Erase(contract.ErasureRequest{Selector: "m{host=a}"})
	w.Restore(file)
	require.Empty(t, w.Find("~.*{host=a}"))
	require.Contains(t, w.TSDB(request, ""), "on b")
}
