package directory

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
)

// metrics counts a Directory's work.
type metrics struct{ loads, visited, recalled, evicted prometheus.Counter }

// newMetrics registers the counters with r, which may be nil.
func newMetrics(r prometheus.Registerer) metrics {
	counter := func(name, help string) prometheus.Counter {
		return promauto.With(r).NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	return metrics{
		loads:    counter("weft_directory_loads_total", "Times that the Directory has started from the table."),
		visited:  counter("weft_directory_visited_series_total", "Series that selectors were tested against."),
		recalled: counter("weft_directory_recalled_sets_total", "Label sets that were read from the table."),
		evicted:  counter("weft_directory_evicted_sets_total", "Label sets that have left memory, and stay in the table."),
	}
}
