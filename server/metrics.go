package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// newRegistry returns one with the metrics that a server has before its roles add theirs.
func (s *Server) newRegistry() *prometheus.Registry {
	opts := prometheus.GaugeOpts{Name: "weft_ready", Help: "1 while /ready answers 200, and 0 otherwise."}
	ready := prometheus.NewGaugeFunc(opts, func() float64 {
		if s.ready() != nil {
			return 0
		}
		return 1
	})
	registry := prometheus.NewRegistry()
	registry.MustRegister(ready, collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}
