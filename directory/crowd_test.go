package directory

import (
	"fmt"
	"runtime"
	runtimemetrics "runtime/metrics"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// BenchmarkCrowdOfSearches has one app run 50 searches at once that each match a million series, while another app
// lists a series and looks for it, again and again.
func BenchmarkCrowdOfSearches(b *testing.B) {
	const hosts, classes, crowd = 100_000, 10, 50
	deployment := deploytest.New(b, 1)
	ring := deployment.Ring
	// announce returns the end of the topic.
	announce := func(app string, firstHost, hosts int) []int64 {
		shared := new(record.Classes)
		for i := range classes {
			shared.Names = append(shared.Names, fmt.Sprint("c", i))
			shared.IDs = append(shared.IDs, ring.ClassID(app, shared.Names[i]))
		}
		var m record.Metadata
		for host := range hosts {
			labels := encoder.AppendLabels(nil, app, gts.Labels{{Key: "host", Value: fmt.Sprint("h", firstHost+host)}})
			m.Announced = append(m.Announced, record.Announcement{LabelsID: ring.LabelsID(labels), Labels: string(labels), Classes: shared})
		}
		records := []log.Record{m.Seal(ring, 0)}
		require.NoError(b, deployment.Log.Append(b.Context(), records))
		return []int64{records[0].Offset + 1}
	}
	var ends []int64
	for first := 0; first < hosts; first += 1000 {
		ends = announce("app", first, 1000)
	}
	d := New(wholeConfig(), fixture{Deployment: deployment}.parts())
	deploytest.Run(b, d.Run)
	_, err := d.Count(b.Context(), everything(ends))
	require.NoError(b, err)

	others := 0
	findOwn := func() time.Duration {
		began := time.Now()
		others++
		q := &service.Query{App: "other", Active: gts.AllTime(), MetadataEnds: announce("other", others, 1)}
		q.Selector, err = gts.ParseSelector(fmt.Sprintf("c0{host=h%d}", others))
		require.NoError(b, err)
		count, err := d.Count(b.Context(), q)
		require.True(b, err == nil && count == 1)
		return time.Since(began)
	}

	for name, count := range map[string]int64{"the first 10": 10, "all": -1} {
		b.Run(name, func(b *testing.B) {
			var longest time.Duration
			var peak uint64
			for b.Loop() {
				q := everything(ends)
				q.Count = count
				var searches sync.WaitGroup
				runtime.GC()
				before := heapBytes()
				for range crowd {
					searches.Go(func() { require.NoError(b, d.Find(b.Context(), q, func([]*record.Series) error { return nil })) })
				}
				ended := make(chan struct{})
				go func() {
					searches.Wait()
					close(ended)
				}()
				for running := true; running; {
					longest = max(longest, findOwn())
					peak = max(peak, max(heapBytes(), before)-before)
					select {
					case <-ended:
						running = false
					case <-time.After(10 * time.Millisecond):
					}
				}
			}
			b.ReportMetric(float64(peak>>20), "peak-MiB")
			b.ReportMetric(float64(longest.Milliseconds()), "other-app-ms")
		})
	}
}

func heapBytes() uint64 {
	sample := []runtimemetrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	runtimemetrics.Read(sample)
	return sample[0].Value.Uint64()
}
