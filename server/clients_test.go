package server_test

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
)

// lines returns about that many bytes of points that do not compress.
func lines(size int) string {
	var out strings.Builder
	for r, i := gtstest.Rand(1), 0; out.Len() < size; i++ {
		fmt.Fprintf(&out, "%d// c{n=%d} '%x'\n", i, i%7, gtstest.Bytes(r, 500))
	}
	return out.String()
}

// begin sends the start of a write of that length, and leaves the connection open.
func begin(t *testing.T, l *suite.Local, token string, length int, start string) net.Conn {
	conn, err := net.Dial("tcp", l.Address())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	_, err = fmt.Fprintf(conn, "POST /api/v0/update HTTP/1.1\r\nHost: x\r\nX-Warp10-Token: %s\r\nContent-Length: %d\r\n\r\n%s", token, length, start)
	require.NoError(t, err)
	return conn
}

func answer(t *testing.T, conn net.Conn) http.Response {
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return *response
}

func metric(t *testing.T, l *suite.Local, name string) float64 {
	return suite.Metric(t, l.Servers, name)
}

func TestARefusedRequestStoresNothing(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t, "--max-request=12MiB")
	u := l.User(t, "app")
	send := func(contentType string, body []byte) error {
		_, err := u.Writer().Do(t.Context(), http.MethodPost, "/api/v0/update", contentType, bytes.NewReader(body))
		return err
	}
	large := lines(10 << 20) // spooled
	zipped := suite.Gzip(t, []byte(lines(1<<20)))
	suite.Refused(t, send("", []byte("1// c{} 1\n\n3// c{} oops")), http.StatusBadRequest, "in '3// c{} oops' (the value is not a number, a boolean, a quoted string, or b64: or hex: bytes) on line 3")
	suite.Refused(t, send("", []byte(large+"x")), http.StatusBadRequest, fmt.Sprint("on line ", strings.Count(large, "\n")+1))
	suite.Refused(t, send("application/gzip", zipped[:len(zipped)-4]), http.StatusBadRequest, "not valid gzip")
	suite.Refused(t, send("application/gzip", bytes.Repeat(zipped, 13)), http.StatusRequestEntityTooLarge, "limit of 12 MiB")

	cut := begin(t, l, u.Token, 100, "1// c{} 1\n")
	require.NoError(t, cut.(*net.TCPConn).CloseWrite())
	require.Equal(t, http.StatusBadRequest, answer(t, cut).StatusCode)
	require.Empty(t, u.Find("~.*{}"))
	require.Zero(t, metric(t, l, "weft_ingress_buffered_bytes")+metric(t, l, "weft_ingress_spooled_bytes"))

	u.Write(large + "0// c{n=0}{a=b} 'last'")
	require.Equal(t, strings.Count(large, "\n"), strings.Count(u.Fetch("c{}"), "\n"))
	require.Equal(t, "0// c{.app=app,n=0}{a=b} 'last'\n", u.Fetch("c{}", "end", "0", "showattr", "true"))
}

func TestPastTheBufferWritesGet503(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t, "--write-buffer=8MiB")
	u := l.User(t, "app")
	body := lines(3 << 20)
	held := []net.Conn{begin(t, l, u.Token, len(body)+1, body), begin(t, l, u.Token, len(body)+1, body)}
	suite.Eventually(t, func() bool { return metric(t, l, "weft_ingress_buffered_bytes") > 5.8*(1<<20) })
	refused := answer(t, begin(t, l, u.Token, 2200<<10, body[:2200<<10]))
	require.Equal(t, http.StatusServiceUnavailable, refused.StatusCode)
	require.Equal(t, "1", refused.Header.Get("Retry-After"))

	for _, conn := range held {
		_, err := conn.Write([]byte("\n"))
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, answer(t, conn).StatusCode)
	}
	u.Write(body)
}

func TestSlowClientsAreTimedOut(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t, "--client-timeout=1s", "--max-fetches=1")
	u := l.User(t, "app")
	silent, err := net.Dial("tcp", l.Address())
	require.NoError(t, err)
	defer silent.Close()
	stalled, trickling := begin(t, l, u.Token, 100, "1// slow{} 1\n"), begin(t, l, u.Token, 1e6, "")
	go func() {
		for err := error(nil); err == nil; time.Sleep(100 * time.Millisecond) {
			_, err = trickling.Write([]byte("\n"))
		}
	}()
	require.Equal(t, http.StatusRequestTimeout, answer(t, stalled).StatusCode)
	suite.Eventually(t, func() bool { return metric(t, l, "weft_ingress_buffered_bytes") == 0 })
	require.NoError(t, silent.SetDeadline(time.Now().Add(time.Minute)))
	_, err = io.ReadAll(silent)
	require.NoError(t, err, "the server is to hang up")
	require.Empty(t, u.Find("slow{}"))

	u.Write(lines(30 << 20))
	unread, err := u.Reader().Form(t.Context(), "fetch", suite.Params("selector", "c{}", "start", "0", "end", "now"))
	require.NoError(t, err)
	require.NotEmpty(t, u.Fetch("c{}", "count", "1"), "it waits for the one place, which the reader that does not read loses")
	_, err = suite.Text(unread, nil)
	require.Error(t, err, "a reply that is cut short must not look whole")
}

func TestDrainingFinishesRequestsInProgress(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	conn := begin(t, l, u.Token, 9, "1// c{}")
	suite.Eventually(t, func() bool { return metric(t, l, "weft_ingress_buffered_bytes") > 0 })
	stopped := make(chan error)
	go func() { stopped <- l.Stop() }()
	suite.Eventually(t, func() bool { _, err := suite.Get(t.Context(), l.URL(), "/ready"); return err != nil })
	_, err := conn.Write([]byte(" 1"))
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, answer(t, conn).StatusCode)
	require.NoError(t, <-stopped)
	require.NoError(t, l.Start())
	require.Equal(t, "1// c{.app=app} 1\n", u.Fetch("c{}"))
}

func TestPagingSeesEverySeriesOnce(t *testing.T) {
	t.Parallel()
	u := suite.Standalone(t).User(t, "app")
	var body strings.Builder
	for i := range 2500 {
		fmt.Fprintf(&body, "1// c%d{n=%d} 1\n", i%2, i)
	}
	u.Write(body.String())
	for _, selector := range []string{"~c.{}", "c0{} c1{}"} {
		var paged string
		for skip := 0; skip < 2500; skip += 1100 {
			paged += u.Find(selector, "gskip", fmt.Sprint(skip), "gcount", "1100")
		}
		require.Equal(t, 2500, strings.Count(paged, "\n"))
		suite.SameLines(t, u.Find(selector), paged, selector)
	}
}
