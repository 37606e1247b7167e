package server_test

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
)

const leasedBytes = `weft_memory_used_bytes{by="requests"}`

// stallingTable holds each scan for a client until that leaves, while stall is set.
type stallingTable struct {
	table.Table
	stall   atomic.Bool
	stalled atomic.Int64
}

func (s *stallingTable) Scan(ctx context.Context, scan table.Scan) table.Scanner {
	if s.stall.Load() && ctx.Value(http.ServerContextKey) != nil {
		s.stalled.Add(1)
		defer s.stalled.Add(-1)
		<-ctx.Done()
	}
	return s.Table.Scan(ctx, scan)
}

// stalling starts a server with a stallingTable, and with a point of cpu{host=a} in two apps.
func stalling(t *testing.T, flags ...string) (l *suite.Local, slow *stallingTable, crowd, other suite.User) {
	slow = new(stallingTable)
	l = wrapped(t, func(d *deploy.Deployment) { slow.Table, d.Table = d.Table, slow }, flags...)
	crowd, other = l.User(t, "crowd"), l.User(t, "other")
	crowd.Write("1000000// cpu{host=a} 1")
	other.Write("1000000// cpu{host=a} 2")
	return l, slow, crowd, other
}

type read struct {
	path, contentType string
	body              []byte
}

func (r read) by(ctx context.Context, u suite.User) error {
	method := http.MethodGet
	if r.body != nil {
		method = http.MethodPost
	}
	_, err := suite.Text(u.Reader().Do(ctx, method, r.path, r.contentType, bytes.NewReader(r.body)))
	return err
}

func fetchOfCPU() read { return read{path: "/api/v0/fetch?selector=cpu%7B%7D&start=0&end=now"} }

// crowdIn starts a read that many times. The function that it returns has the clients leave.
func crowdIn(t *testing.T, u suite.User, r read, count int) (leave func()) {
	ctx, cancel := context.WithCancel(t.Context())
	var clients sync.WaitGroup
	for range count {
		clients.Go(func() { _ = r.by(ctx, u) }) // which is refused, or left
	}
	return func() {
		cancel()
		clients.Wait()
	}
}

func TestOneAppsReadsKeepNoOtherOutAndStopWhenTheirClientsLeave(t *testing.T) {
	t.Parallel()
	l, slow, crowd, other := stalling(t, "--max-fetches=4", "--scanners=2")
	splits := strings.Join(crowd.Splits("cpu{}"), "\n")
	for _, r := range []read{
		fetchOfCPU(),
		{path: "/api/v0/splits?selector=cpu%7B%7D"},
		{path: "/api/v0/sfetch", contentType: "text/plain", body: []byte(splits)},
		{path: "/api/query?start=1&m=sum:cpu"},
		{path: "/api/query/last?timeseries=cpu"},
		{path: "/api/v1/read", contentType: prom.Protobuf, body: snappy.Encode(nil, promtest.Query(0, 2000, "__name__", "=", "cpu"))},
	} {
		slow.stall.Store(true)
		leave := crowdIn(t, crowd, r, 6)
		suite.Eventually(t, func() bool { return slow.stalled.Load() == 2 && metric(t, l, leasedBytes) >= 4<<20 })
		slow.stall.Store(false)
		assert.Equal(t, "1000000// cpu{.app=other,host=a} 2\n", other.Fetch("cpu{}"), r.path)
		assert.NoError(t, read{path: "/api/query?start=1&m=sum:cpu"}.by(t.Context(), other), r.path)
		leave()
		suite.Eventually(t, func() bool { return slow.stalled.Load() == 0 && metric(t, l, leasedBytes) == 0 })
	}
}

func TestReadsPastTheBoundAreRefusedOnlyInTheirOwnApp(t *testing.T) {
	t.Parallel()
	l, slow, crowd, other := stalling(t, "--memory=128MiB", "--scanners=64", "--deadline=1s")
	slow.stall.Store(true)
	defer crowdIn(t, crowd, fetchOfCPU(), 20)()
	suite.Eventually(t, func() bool {
		return metric(t, l, "weft_memory_refusals_total")+float64(slow.stalled.Load()) == 20
	})
	slow.stall.Store(false)
	require.LessOrEqual(t, metric(t, l, leasedBytes), float64(16<<20))
	suite.Refused(t, fetchOfCPU().by(t.Context(), crowd), http.StatusServiceUnavailable, "--memory")
	require.NoError(t, fetchOfCPU().by(t.Context(), other))
}

func TestSubscribersOfTheSameSeriesShareTheirMemory(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	u := l.User(t, "app")
	var lines strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&lines, "1// cpu{host=%d} 1\n", i)
	}
	u.Write(lines.String())
	first := u.Subscribe(l.URL(), "cpu{}")
	one := metric(t, l, leasedBytes)
	second := u.Subscribe(l.URL(), "cpu{}")
	require.Less(t, metric(t, l, leasedBytes)-one, one/4)

	require.NoError(t, first.CloseNow())
	u.Write("2// cpu{host=7} 1")
	require.Equal(t, "2// cpu{.app=app,host=7} 1\n", second.Next())
	require.NoError(t, second.CloseNow())
	suite.Eventually(t, func() bool { return metric(t, l, leasedBytes) == 0 })
}
