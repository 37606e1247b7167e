package e2e

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
)

// ingest writes to 10,000 series, as fast as 4 connections can, until during returns. It gives points per second and the p99 latency.
func ingest(b *testing.B, u suite.User, step *int64, during func()) (float64, time.Duration) {
	ctx, cancel := context.WithCancel(b.Context())
	var mu sync.Mutex
	var latencies []time.Duration
	var writers sync.WaitGroup
	began := time.Now()
	for range benchConnections {
		writers.Go(func() {
			var body []byte
			var starts []int
			for i := range benchSeries {
				starts = append(starts, len(body))
				body = fmt.Appendf(body, "0000000000000000// live.%d{host=h%d} %d\n", i%10, i/10, i%97)
			}
			for ctx.Err() == nil {
				mu.Lock()
				*step++
				stamp := fmt.Sprint(1767225600_000000 + *step*10_000_000)
				mu.Unlock()
				for _, start := range starts {
					copy(body[start:], stamp)
				}
				sent := time.Now()
				assert.NoError(b, u.Writer().Update(b.Context(), bytes.NewReader(body)))
				mu.Lock()
				latencies = append(latencies, time.Since(sent))
				mu.Unlock()
			}
		})
	}
	func() { defer writers.Wait(); defer cancel(); during() }()
	slices.Sort(latencies)
	return float64(len(latencies)*benchSeries) / time.Since(began).Seconds(), latencies[len(latencies)*99/100]
}

// BenchmarkEraseUnderLoad erases 100M points of 100,000 series, from the request until they are purged, while a cluster
// with default settings takes all the writes it can. It compares that ingest with the mean of a stretch before and one after.
func BenchmarkEraseUnderLoad(b *testing.B) {
	const series, points, stretch = 100_000, 1000, 25 * time.Second
	d := newCluster(b, shared.plainBinary, 1, flags{"init": {"--kafka", shared.kafka.Address(0)}})
	d.start()
	d.Writers = []string{d.Of(service.RoleIngress)[0].URL}
	u, r := d.User(b, "bench"), gtstest.Rand(1)
	var walk []byte
	for i, value := 1, 0; i < points; i, value = i+1, value+r.IntN(7)-3 {
		walk = fmt.Appendf(walk, "=%d// %d\n", i*60_000_000, value)
	}
	for first := 0; first < series; first += 500 {
		var body []byte
		for i := first; i < first+500; i++ {
			body = append(fmt.Appendf(body, "0// old.%d{tenant=leaving,device=d%d} 0\n", i%10, i/10), walk...)
		}
		u.Write(string(body))
	}
	u.Compact()

	var step int64
	idle := func() { time.Sleep(stretch) }
	ingest(b, u, &step, idle) // until the JVMs are warm and the heads have reached their budget
	rateBefore, p99Before := ingest(b, u, &step, idle)
	var took time.Duration
	rate, p99 := ingest(b, u, &step, func() {
		hidden := u.Erase(contract.ErasureRequest{Selector: "~.*{tenant=leaving}"})
		require.EqualValues(b, series*points, hidden.Points)
		done := must(u.Reader().AwaitPurged(b.Context(), hidden, nil))(b)
		took = done.Purged.Sub(done.Requested)
		b.Logf("hidden after %v, removed after %v, purged after %v", done.Hidden.Sub(done.Requested), done.Removed.Sub(done.Requested), took)
		b.ReportMetric(series*points/done.Removed.Sub(done.Requested).Seconds(), "removed/s")
	})
	rateAfter, p99After := ingest(b, u, &step, idle)
	b.Logf("points/s before %.0f, during %.0f, after %.0f; p99 %v, %v, %v", rateBefore, rate, rateAfter, p99Before, p99, p99After)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(series*points/took.Seconds(), "purged/s")
	b.ReportMetric(2*rate/(rateBefore+rateAfter), "rate-ratio")
	b.ReportMetric(2*p99.Seconds()/(p99Before+p99After).Seconds(), "p99-ratio")
}

// BenchmarkCasesUnderLoad has weft erase --file take 10,000 cases to purged, each a driver's own series and a shift in a shared car,
// while a cluster with default settings takes all the writes it can. It compares that ingest with a stretch before and one after.
func BenchmarkCasesUnderLoad(b *testing.B) {
	const cases, driversPerCar = 10_000, 10
	const stretch = 3 * time.Minute // stretches of 20 s differ from each other by a quarter
	d := newCluster(b, shared.plainBinary, 1, flags{"init": {"--kafka", shared.kafka.Address(0)}})
	d.start()
	d.Writers = []string{d.Of(service.RoleIngress)[0].URL}
	u := d.User(b, "bench")
	var points, file []byte
	for i := range cases {
		car, shift := i/driversPerCar, i%driversPerCar*100
		points = fmt.Appendf(points, "1// pulse{driver=d%d} 1\n=2// 2\n%d// speed{car=c%d} 1\n", i, shift, car)
		file = fmt.Appendf(file, `{"ref":"DSR-%d","selectors":[{"selector":"~.*{driver=d%[1]d}"},`+
			`{"selector":"~.*{car=c%d}","ranges":[{"start":%d,"end":%d}]}]}`+"\n", i, car, shift, shift+99)
	}
	u.Write(string(points))
	u.Compact()
	path := filepath.Join(b.TempDir(), "cases.jsonl")
	require.NoError(b, os.WriteFile(path, file, 0o600))

	var step int64
	idle := func() { time.Sleep(stretch) }
	ingest(b, u, &step, idle) // until the JVMs are warm
	rateBefore, _ := ingest(b, u, &step, idle)
	var took time.Duration
	rate, _ := ingest(b, u, &step, func() {
		began := time.Now()
		erase := exec.CommandContext(b.Context(), must(shared.plainBinary())(b), "erase", "--file", path, "--yes", "--wait", "--url", d.Readers[0])
		erase.Env = []string{"WEFT_TOKEN=" + u.Token}
		erase.Stderr = os.Stderr
		receipts := must(erase.Output())(b)
		took = time.Since(began)
		require.Equal(b, cases, bytes.Count(receipts, []byte(`"state":"purged"`)))
	})
	rateAfter, _ := ingest(b, u, &step, idle)
	require.Empty(b, u.Fetch("~pulse|speed{}"))
	b.Logf("purged after %v; points/s before %.0f, during %.0f, after %.0f", took, rateBefore, rate, rateAfter)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cases/took.Seconds(), "cases/s")
	b.ReportMetric(2*rate/(rateBefore+rateAfter), "rate-ratio")
}
