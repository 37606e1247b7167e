package memory

import "github.com/prometheus/client_golang/prometheus"

// collector shows a pool as metrics.
type collector struct {
	pool                          *Pool
	bound, used, waiting, refused *prometheus.Desc
}

// Collector returns the pool's metrics.
func (p *Pool) Collector() prometheus.Collector {
	return &collector{
		pool:    p,
		bound:   prometheus.NewDesc("weft_memory_bound_bytes", "The value of --memory.", nil, nil),
		used:    prometheus.NewDesc("weft_memory_used_bytes", "Memory that is counted against the bound.", []string{"by"}, nil),
		waiting: prometheus.NewDesc("weft_memory_waiting_requests", "Requests that wait for memory.", nil, nil),
		refused: prometheus.NewDesc("weft_memory_refusals_total", "Requests that got 503 for lack of memory.", nil, nil),
	}
}

func (c *collector) Describe(to chan<- *prometheus.Desc) { prometheus.DescribeByCollect(c, to) }

func (c *collector) Collect(to chan<- prometheus.Metric) {
	for _, metric := range c.read() {
		to <- metric
	}
}

func (c *collector) read() []prometheus.Metric {
	p := c.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	metrics := []prometheus.Metric{
		prometheus.MustNewConstMetric(c.bound, prometheus.GaugeValue, float64(p.bound)),
		prometheus.MustNewConstMetric(c.used, prometheus.GaugeValue, float64(p.leased), "requests"),
		prometheus.MustNewConstMetric(c.waiting, prometheus.GaugeValue, float64(len(p.queue))),
		prometheus.MustNewConstMetric(c.refused, prometheus.CounterValue, float64(p.refusals)),
	}
	for name, h := range p.holders {
		metrics = append(metrics, prometheus.MustNewConstMetric(c.used, prometheus.GaugeValue, float64(h.Bytes()), name))
	}
	return metrics
}
