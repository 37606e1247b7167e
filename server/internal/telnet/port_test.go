package telnet

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
)

// puts is an Ingress that takes only OpenTSDB's lines.
type puts struct {
	service.Ingress
	put func(ctx context.Context, lines string) (service.PutOutcome, error)
}

func (p puts) PutLines(ctx context.Context, _ string, lines []byte) (service.PutOutcome, error) {
	return p.put(ctx, string(lines))
}

// connect opens a port that has a token, and sends it some text.
func connect(t *testing.T, registry prometheus.Registerer, backend func() (Backend, error), text string) (*Port, net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	port := Serve(Config{Token: "token", Timeout: time.Minute}, Parts{
		Listener: listener, HTTP: &http.Server{}, Backend: backend, Metrics: registry,
	})
	t.Cleanup(func() { port.Shutdown(t.Context()) })
	conn, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	_, err = io.WriteString(conn, text)
	require.NoError(t, err)
	return port, conn
}

func readAll(t *testing.T, conn net.Conn) string {
	text, err := io.ReadAll(conn)
	require.NoError(t, err)
	return string(text)
}

func TestABatchWaitsForTheRolesAndOutlastsFailuresThatMayPass(t *testing.T) {
	failures := []error{fault.Unavailable.Errorf("away"), fault.OverLimit.Errorf("too fast")}
	in := puts{put: func(_ context.Context, lines string) (service.PutOutcome, error) {
		if len(failures) > 0 {
			err := failures[0]
			failures = failures[1:]
			return service.PutOutcome{}, err
		}
		return service.PutOutcome{Refusals: []string{"got " + lines}, OverLimit: "full"}, nil
	}}
	var started atomic.Bool
	backend := func() (Backend, error) {
		if !started.Swap(true) {
			return Backend{}, errors.New("starting")
		}
		return Backend{Ingress: in}, nil
	}
	_, conn := connect(t, nil, backend, "put m 1 1 k=v\nexit\n")
	require.Equal(t, "put: got m 1 1 k=v\n\nput: over limit: full\n", readAll(t, conn))
}

func TestABatchWithARefusedTokenIsDropped(t *testing.T) {
	in := puts{put: func(context.Context, string) (service.PutOutcome, error) {
		return service.PutOutcome{}, fault.Forbidden.Errorf("Token revoked.")
	}}
	registry := prometheus.NewRegistry()
	_, conn := connect(t, registry, func() (Backend, error) { return Backend{Ingress: in}, nil }, "put m 1 1 k=v\nexit\n")
	require.Equal(t, "AUTH_FAIL\r\nput: Token revoked.\n", readAll(t, conn))

	families, err := registry.Gather()
	require.NoError(t, err)
	require.Equal(t, "weft_opentsdb_dropped_lines_total", families[1].GetName())
	require.EqualValues(t, 1, families[1].GetMetric()[0].GetCounter().GetValue())
}

func TestShutdownOutOfTimeCancelsAWriteAndWaitsForIt(t *testing.T) {
	entered := make(chan struct{})
	var returned atomic.Bool
	in := puts{put: func(ctx context.Context, _ string) (service.PutOutcome, error) {
		defer returned.Store(true)
		close(entered)
		<-ctx.Done()
		return service.PutOutcome{}, ctx.Err()
	}}
	port, _ := connect(t, nil, func() (Backend, error) { return Backend{Ingress: in}, nil }, "put m 1 1 k=v\n")
	<-entered
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	port.Shutdown(ended)
	require.True(t, returned.Load())
}
