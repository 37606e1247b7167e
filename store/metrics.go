package store

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/proto"
)

// counters are shared by the partitions, and outlive a rewind.
type counters struct {
	flushedPoints    prometheus.Counter
	packedCells      prometheus.Counter
	markers          prometheus.Counter
	expiredMarkers   prometheus.Counter
	expiredNames     prometheus.Counter
	overlappedWrites prometheus.Counter
	rewinds          prometheus.Counter
	tableFailures    prometheus.Counter
	forcedFlushes    prometheus.Counter
	upkeepFailures   prometheus.Counter
}

func newCounters(registry prometheus.Registerer) *counters {
	counter := func(name, help string) prometheus.Counter {
		return promauto.With(registry).NewCounter(prometheus.CounterOpts{Name: "weft_store_" + name + "_total", Help: help})
	}
	return &counters{
		flushedPoints:    counter("flushed_points", "Points written to the table."),
		packedCells:      counter("packed_cells", "Cells replaced by packing."),
		markers:          counter("markers", "Delete markers written."),
		expiredMarkers:   counter("expired_markers", "Delete markers removed after --marker-life."),
		expiredNames:     counter("expired_names", "Empty name cells removed after --marker-life."),
		overlappedWrites: counter("overlapped_writes", "Writes to a series dropped because they overlapped its complete delete."),
		rewinds:          counter("rewinds", "Times that a partition started again from its checkpoint."),
		tableFailures:    counter("table_failures", "Flushes, deletes and commits that the table failed, and that are tried again."),
		forcedFlushes:    counter("forced_flushes", "Times that a partition flushed its oldest heads early, for lack of memory."),
		upkeepFailures:   counter("upkeep_failures", "Failed rounds of packing, sweeping or expiry."),
	}
}

// registerGauges adds the metrics that are worked out when they are scraped.
func registerGauges(registry prometheus.Registerer, workers *log.Owned[*worker], status func() []*proto.PartitionStatus) {
	gauge := func(name, help string, value func() float64) {
		promauto.With(registry).NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_store_" + name, Help: help}, value)
	}
	sum := func(name, help string, of func(*proto.PartitionStatus) int64) {
		gauge(name, help, func() (total float64) {
			for _, p := range status() {
				total += float64(of(p))
			}
			return total
		})
	}
	gauge("partitions", "Partitions owned.", func() float64 { return float64(workers.Len()) })
	gauge("stopped_partitions", "Partitions owned and not being consumed.", func() (stopped float64) {
		for _, w := range workers.All() {
			if w.ready() != nil {
				stopped++
			}
		}
		return stopped
	})
	gauge("waiting_partitions", "Partitions whose last attempt to flush, delete or commit failed.", func() (waiting float64) {
		for _, w := range workers.All() {
			if w.trouble(0) != nil {
				waiting++
			}
		}
		return waiting
	})
	sum("head_series", "Series with unflushed points.", func(p *proto.PartitionStatus) int64 { return p.Series })
	sum("head_bytes", "Memory held by unflushed points.", func(p *proto.PartitionStatus) int64 { return p.Bytes })
	sum("uncommitted_records", "Records that a rewind would replay.",
		func(p *proto.PartitionStatus) int64 { return p.Applied - p.Committed })
	sum("pending_sweeps", "Series with deleted points that are hidden and not yet removed.",
		func(p *proto.PartitionStatus) int64 { return p.Sweeps })
}
