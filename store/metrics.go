package store

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/proto"
)

type metrics struct {
	flushedPoints, packedCells, markers, overlapped, rewinds, upkeepFailures prometheus.Counter
}

func newMetrics(s *Store) *metrics {
	factory := promauto.With(s.Metrics)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: "weft_store_" + name + "_total", Help: help})
	}
	gauge := func(name, help string, value func() float64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_store_" + name, Help: help}, value)
	}
	sum := func(of func(*proto.PartitionStatus) int64) func() float64 {
		return func() (total float64) {
			for _, p := range s.Status() {
				total += float64(of(p))
			}
			return total
		}
	}
	gauge("partitions", "Partitions owned.", func() float64 { return float64(s.owned.Len()) })
	gauge("stopped_partitions", "Partitions owned and not being consumed.", func() (n float64) {
		for _, o := range s.owned.All() {
			if o.ready() != nil {
				n++
			}
		}
		return n
	})
	gauge("head_series", "Series with unflushed points.", sum(func(p *proto.PartitionStatus) int64 { return p.Series }))
	gauge("head_bytes", "Memory held by unflushed points.", sum(func(p *proto.PartitionStatus) int64 { return p.Bytes }))
	gauge("uncommitted_records", "Records that a rewind would replay.", sum(func(p *proto.PartitionStatus) int64 { return p.Applied - p.Committed }))
	gauge("pending_sweeps", "Series with deleted points that are hidden and not yet removed.", sum(func(p *proto.PartitionStatus) int64 { return p.Sweeps }))
	return &metrics{
		flushedPoints:  counter("flushed_points", "Points written to the table."),
		packedCells:    counter("packed_cells", "Cells replaced by packing."),
		markers:        counter("markers", "Delete markers written."),
		overlapped:     counter("overlapped_writes", "Writes to a series dropped because they overlapped its complete delete."),
		rewinds:        counter("rewinds", "Times that a partition started again from its checkpoint."),
		upkeepFailures: counter("upkeep_failures", "Failed rounds of packing or sweeping."),
	}
}
