package bench

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// wire is one connection that sends requests made beforehand, so that the client takes little of the machine.
type wire struct {
	net.Conn
	in *bufio.Reader
}

func dial(address string) (*wire, error) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(address, "http://"))
	return &wire{conn, bufio.NewReader(conn)}, err
}

func (w *wire) roundTrip(request ...[]byte) (status int, err error) {
	_, _ = new(net.Buffers(request)).WriteTo(w.Conn) // a server that refuses early may not read it all, and still answers
	response, err := http.ReadResponse(w.in, nil)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); response.Close && err == nil {
		err = net.ErrClosed
	}
	return response.StatusCode, err
}

func head(path, token string, length int) []byte {
	return fmt.Appendf(nil, "POST %s HTTP/1.1\r\nHost: bench\r\nX-Warp10-Token: %s\r\nContent-Length: %d\r\n\r\n", path, token, length)
}

// hammer has each connection send its request again and again, and returns the requests answered a second.
func hammer(b *testing.B, w *weft, duration time.Duration, request func(connection int) []byte) (rate float64, answered int64) {
	var count atomic.Int64
	var running sync.WaitGroup
	began := time.Now()
	for i := range 256 {
		conn, text := must(dial(w.in.URL))(b), request(i)
		running.Go(func() {
			defer conn.Close()
			for time.Since(began) < duration {
				if status, err := conn.roundTrip(text); !assert.NoError(b, err) || !assert.Equal(b, http.StatusOK, status) {
					return
				}
				count.Add(1)
			}
		})
	}
	running.Wait()
	return float64(count.Load()) / time.Since(began).Seconds(), count.Load()
}

// BenchmarkSmallRequests has 256 connections post one point a request, beside the same asking /check.
func BenchmarkSmallRequests(b *testing.B) {
	w := startStandalone(b)
	var checks, writes []float64
	var written int64
	for range *rounds {
		rate, _ := hammer(b, w, 3*time.Second, func(int) []byte { return []byte("GET /api/v0/check HTTP/1.1\r\nHost: bench\r\n\r\n") })
		checks = append(checks, rate)
		rate, n := hammer(b, w, 3*time.Second, func(connection int) []byte {
			body := fmt.Sprintf("// temperature{device=d%d} 21.5", connection)
			return append(head("/api/v0/update", w.user.Token, len(body)), body...)
		})
		writes, written = append(writes, rate), written+n
	}
	require.InDelta(b, written, w.metric("weft_ingress_points_total"), 0)
	w.user.Fetch("temperature{}", "format", "null")
	require.InDelta(b, written, w.metric("weft_egress_points_total"), 0)

	file := must(os.Create(filepath.Join(b.TempDir(), "synced")))(b)
	defer file.Close()
	var syncs []time.Duration
	for range 200 {
		began := time.Now()
		must(file.Write(make([]byte, 4096)))(b)
		require.NoError(b, file.Sync())
		syncs = append(syncs, time.Since(began))
	}
	say("requests a second: /check %.0f, /update %.0f; an fsync takes %v", median(checks), median(writes), median(syncs))
	b.ReportMetric(median(writes)/median(checks), "rate-ratio")
}
