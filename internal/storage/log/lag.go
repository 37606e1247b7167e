package log

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/proto"
)

// maxLagSamples bounds the memory of a consumer that is stuck.
const maxLagSamples = 1024

// Lag measures how far a consumer is behind, from samples of a topic's end offsets.
type Lag struct {
	log    Log
	topic  Topic
	status func() []*proto.PartitionStatus

	mu      sync.Mutex
	samples []lagSample // not reached yet, oldest first
}

type lagSample struct {
	at   time.Time
	ends []int64
}

// NewLag registers weft_ROLE_lag_records and weft_ROLE_lag_seconds for a consumer.
func NewLag(metrics prometheus.Registerer, role string, l Log, topic Topic, status func() []*proto.PartitionStatus) *Lag {
	lag := &Lag{log: l, topic: topic, status: status}
	factory := promauto.With(metrics)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_" + role + "_lag_records", Help: "Records in the log that are not applied yet."},
		func() float64 { records, _ := lag.Behind(); return float64(records) })
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_" + role + "_lag_seconds", Help: "How long the oldest of those has waited, at least."},
		func() float64 { _, age := lag.Behind(); return age.Seconds() })
	return lag
}

// Run takes a sample at each interval until ctx ends.
func (l *Lag) Run(ctx context.Context, interval time.Duration) {
	for wait.Sleep(ctx, interval) {
		ends, err := l.log.Ends(ctx)
		if l.Behind(); err == nil {
			l.mu.Lock()
			l.samples = append(l.samples[:min(len(l.samples), maxLagSamples)], lagSample{time.Now(), ends[l.topic]})
			l.mu.Unlock()
		}
	}
}

// Behind returns the records left as of the last sample, and the age of the oldest sample not reached.
func (l *Lag) Behind() (records int64, age time.Duration) {
	status := l.status()
	left := func(s lagSample) (n int64) {
		for _, p := range status {
			n += max(0, s.ends[p.Partition]-p.Applied)
		}
		return n
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.samples = slices.DeleteFunc(l.samples, func(s lagSample) bool { return left(s) == 0 }); len(l.samples) == 0 {
		return 0, 0
	}
	return left(l.samples[len(l.samples)-1]), time.Since(l.samples[0].at)
}
