package server

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
)

// newRegistry returns one with the metrics that a server has before its roles add theirs.
func (s *Server) newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	gauge := func(name, help string, value func() float64) {
		registry.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, value))
	}
	gauge("weft_ready", "1 while /ready answers 200, and 0 otherwise.", func() float64 {
		if s.health().sound() {
			return 1
		}
		return 0
	})
	gauge("weft_problems", "Problems that /ready names, beside the reason why a server cannot serve.", func() float64 {
		h := s.health()
		return float64(len(h.major) + len(h.minor))
	})
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}
