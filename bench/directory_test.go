package bench

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/deploy/deploytest"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// announce lists hosts that each have that many classes, and 10 tags of which one is their own.
func announce(b *testing.B, d *deploy.Deployment, hosts, classes int) {
	shared := new(record.Classes)
	for i := range classes {
		shared.Names = append(shared.Names, fmt.Sprint("cpu.usage_", i))
		shared.IDs = append(shared.IDs, d.Ring.ClassID("bench", shared.Names[i]))
	}
	pending := make([]record.Metadata, d.Layout.Partitions)
	flush := func(partition int32) {
		require.NoError(b, d.Log.Append(b.Context(), []log.Record{pending[partition].Seal(d.Ring, partition)}))
		pending[partition].Announced = nil
	}
	for host := range hosts {
		pairs := []gts.Label{{Key: "hostname", Value: fmt.Sprint("host_", host)}}
		for i, values := range []int{6, 18, 100, 3, 2, 4, 20, 2, 3} {
			pairs = append(pairs, gts.Label{Key: fmt.Sprint("tag_", i), Value: fmt.Sprint("value_", host/(i+1)%values)})
		}
		labels := encoder.AppendLabels(nil, "bench", gts.NewLabels(pairs...))
		a := record.Announcement{LabelsID: d.Ring.LabelsID(labels), Labels: string(labels), Classes: shared}
		partition := d.Layout.Partition(keys.ID{Labels: a.LabelsID})
		pending[partition].Announced = append(pending[partition].Announced, a)
		if len(pending[partition].Announced) == 5000 {
			flush(partition)
		}
	}
	for partition := range d.Layout.Partitions {
		flush(partition)
	}
}

// loadDirectory starts a Directory on a table that holds the series, and returns what an exact selector costs it.
func loadDirectory(b *testing.B, series, classes int) time.Duration {
	d := deploytest.OnDisk(b, 4)
	announce(b, d, series/classes, classes)
	start := func() (*directory.Directory, func()) {
		dir := directory.New(directory.DefaultConfig(), directory.Parts{
			Log: d.Log, Table: d.Table, Ring: d.Ring, Layout: d.Layout, Logger: d.Logger, Deadline: d.Deadline, Now: time.Now,
		})
		stop := deploytest.Run(b, dir.Run)
		suite.Eventually(b, func() bool { return dir.Ready() == nil })
		return dir, stop
	}
	func() {
		dir, stop := start()
		defer stop()
		for partition := range d.Layout.Partitions {
			require.NoError(b, dir.Checkpoint(b.Context(), partition))
		}
	}()
	require.NoError(b, d.Table.Compact(b.Context()))

	before := liveHeap()
	began := time.Now()
	dir, stop := start()
	defer stop()
	must(dir.Count(b.Context(), &service.Query{AnyApp: true}))(b) // which brings them all into memory
	took := time.Since(began)
	each := (liveHeap() - before) / int64(series)
	var costs []time.Duration
	for i := range 20_001 {
		q := &service.Query{App: "bench", Active: gts.AllTime(), Count: -1}
		q.Selector = must(gts.ParseSelector(fmt.Sprintf("cpu.usage_0{hostname=host_%d}", i*7919%(series/classes))))(b)
		found := 0
		began := time.Now()
		err := dir.Find(b.Context(), q, func(page []*record.Series) error { found += len(page); return nil })
		costs = append(costs, time.Since(began))
		require.True(b, err == nil && found == 1)
	}
	say("%d series, %d to a host: %d bytes each, loaded in %.1f s; an exact selector takes %v",
		series, classes, each, took.Seconds(), median(costs))
	return median(costs)
}

// BenchmarkDirectory measures one in this process: its live heap, its reading of every series from the table, and an exact selector.
// With one class to a host no two series share their labels, which is the worst case.
func BenchmarkDirectory(b *testing.B) {
	for _, classes := range []int{10, 1} {
		b.Run(fmt.Sprint(classes, " to a host"), func(b *testing.B) {
			small := loadDirectory(b, 50_000, classes)
			b.ReportMetric(loadDirectory(b, 5_000_000, classes).Seconds()/small.Seconds(), "selector-ratio")
		})
	}
}
