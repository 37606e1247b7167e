package retention

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics is what an Enforcer has done. Of a cluster's Stores only the one that leads does anything.
type metrics struct {
	lastPass                             prometheus.Gauge
	failures, checked, expired, unlisted prometheus.Counter
}

func newMetrics(registry prometheus.Registerer) metrics {
	factory := promauto.With(registry)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return metrics{
		lastPass: factory.NewGauge(prometheus.GaugeOpts{
			Name: "weft_retention_last_pass_timestamp_seconds",
			Help: "When this server last ended a pass over every rule without a failure, or 0.",
		}),
		failures: counter("weft_retention_failures_total", "Passes over an app's rules that failed, and are tried again."),
		checked:  counter("weft_retention_checked_series_total", "Series that a pass has searched for expired points."),
		expired:  counter("weft_retention_deletes_total", "Deletes of a series' expired points."),
		unlisted: counter("weft_retention_unlisted_series_total", "Series that were unlisted as empty and idle."),
	}
}
