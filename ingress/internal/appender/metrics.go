package appender

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/ingress/internal/blocks"
	"github.com/weftdb/weft/ingress/internal/budget"
	"github.com/weftdb/weft/internal/access/limits"
)

type metrics struct {
	points, blocked, limited, announced, deleted prometheus.Counter
}

// newMetrics registers the counters, and gauges that read the other arguments.
func newMetrics(registry prometheus.Registerer, memory, disk *budget.Budget, inForce blocks.InForce, far *limits.Far) metrics {
	factory := promauto.With(registry)
	gauge := func(name, help string, value func() int64) {
		factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(value()) })
	}
	gauge("weft_blocks", "Blocks in force.", func() int64 { return int64(inForce.Len()) })
	gauge("weft_ingress_buffered_bytes", "Memory held by writes in progress.", memory.Used)
	gauge("weft_ingress_spooled_bytes", "Disk held by writes in progress.", disk.Used)

	farCounter := func(direction string, value func() int64) {
		factory.NewCounterFunc(prometheus.CounterOpts{
			Name: "weft_ingress_far_points_total", ConstLabels: prometheus.Labels{"direction": direction},
			Help: "Points acknowledged that are dated over ten years before their arrival, or over a day after it.",
		}, func() float64 { return float64(value()) })
	}
	farCounter("past", func() int64 { return far.Counted().Past })
	farCounter("future", func() int64 { return far.Counted().Future })

	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return metrics{
		points:    counter("weft_ingress_points_total", "Points acknowledged."),
		blocked:   counter("weft_ingress_blocked_points_total", "Points dropped because an erasure blocks them."),
		limited:   counter("weft_ingress_limited_requests_total", "Requests refused, wholly or in part, for an app's limits."),
		announced: counter("weft_ingress_announced_series_total", "Series announced, as new or as still active."),
		deleted:   counter("weft_ingress_deleted_series_total", "Series deleted, whole or in part."),
	}
}
