package e2e

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	benchSeries      = 10_000
	benchConnections = 4
)

// rate sends steps 0 to n-1, each a point of every series, over the connections. finish says when they
// were all in the table. It returns points per second.
func rate(b *testing.B, n int, send func(step int) error, finish func() time.Time) float64 {
	began := time.Now()
	var group errgroup.Group
	group.SetLimit(benchConnections)
	for step := range n {
		group.Go(func() error { return send(step) })
	}
	require.NoError(b, group.Wait())
	return float64(n*benchSeries) / finish().Sub(began).Seconds()
}

// BenchmarkPipeline compares, on one HBase, the pipeline with default settings against one cell per point.
// The pipeline is timed from the first request until weft compact reports every partition flushed, packed and committed.
// The other side skips HTTP, parsing and Kafka. Each side counts the best of its rounds, as the JVMs warm up.
func BenchmarkPipeline(b *testing.B) {
	const cellSteps, pipelineSteps, rounds = 100, 1000, 3
	layout := keys.Layout{Salts: keys.MaxSalts}
	direct := hbasetable.Open(hbaseConfig(), needServers(b), table.NewMetrics(nil))
	defer direct.Close()
	require.NoError(b, direct.Create(b.Context(), layout.SplitKeys(16)))
	var cellRate float64
	for round := range rounds {
		cellRate = max(cellRate, rate(b, cellSteps, func(step int) error {
			cells := make([]table.Cell, benchSeries)
			for i := range cells {
				row := keys.AppendReversed(layout.MarkerRow(keys.ID{Class: 1, Labels: uint64(i)}), int64(round*cellSteps+step))
				cells[i] = table.Cell{Row: row, Version: 1, Value: binary.BigEndian.AppendUint64([]byte{1}, uint64(i*step))}
			}
			return direct.Put(b.Context(), table.Values, cells)
		}, time.Now))
	}

	d := newCluster(b, shared.plainBinary, 1, flags{"init": {"--kafka", shared.kafka.Address(0)}})
	d.start()
	d.Writers = []string{d.Of(service.RoleIngress)[0].URL}
	r := gtstest.Rand(1)
	bodies, values := make([][]byte, pipelineSteps), make([]int, benchSeries)
	for step := range bodies {
		for i := range values {
			values[i] += r.IntN(21) - 10
			bodies[step] = fmt.Appendf(bodies[step], "%d// sensor.%d{host=h%d} %.2f\n", 1767225600_000000+step*10_000_000, i%10, i/10, float64(values[i])/100)
		}
	}
	var pipelineRate float64
	for round := range rounds {
		u := d.User(b, fmt.Sprint("round", round))
		send := func(step int) error { return u.Writer().Update(b.Context(), bytes.NewReader(bodies[step])) }
		pipelineRate = max(pipelineRate, rate(b, pipelineSteps, send, func() (flushed time.Time) {
			require.NoError(b, u.Reader().Compact(b.Context(), func(done, total int) {
				if done == total-1 { // what is left is HBase's major compaction
					flushed = time.Now()
				}
			}))
			return flushed
		}))
	}
	require.InDelta(b, rounds*pipelineSteps*benchSeries, d.storeMetric("weft_store_flushed_points_total"), 0)

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(cellRate, "cells/s")
	b.ReportMetric(pipelineRate, "points/s")
	b.ReportMetric(pipelineRate/cellRate, "ratio")
}
