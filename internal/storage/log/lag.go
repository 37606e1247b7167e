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

	// mu guards samples: those that the consumer has not reached yet, oldest first.
	mu      sync.Mutex
	samples []lagSample
}

type lagSample struct {
	at   time.Time
	ends []int64
}

// NewLag registers weft_ROLE_lag_records and weft_ROLE_lag_seconds for a consumer.
func NewLag(metrics prometheus.Registerer, role string, l Log, topic Topic, status func() []*proto.PartitionStatus) *Lag {
	lag := &Lag{log: l, topic: topic, status: status}
	gauge := func(unit, help string, value func() float64) {
		promauto.With(metrics).NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_" + role + "_lag_" + unit, Help: help}, value)
	}
	gauge("records", "Records in the log that are not applied yet.", func() float64 {
		records, _ := lag.Behind()
		return float64(records)
	})
	gauge("seconds", "How long the oldest of those has waited, at least.", func() float64 {
		_, age := lag.Behind()
		return age.Seconds()
	})
	return lag
}

// Run takes a sample at each interval until ctx ends.
func (l *Lag) Run(ctx context.Context, interval time.Duration) {
	for wait.Sleep(ctx, interval) {
		ends, err := l.log.Ends(ctx)
		if err != nil {
			continue
		}
		status := l.status()
		l.mu.Lock()
		l.dropReached(status)
		kept := l.samples[:min(len(l.samples), maxLagSamples)]
		l.samples = append(kept, lagSample{at: time.Now(), ends: ends[l.topic]})
		l.mu.Unlock()
	}
}

// left returns how many of the sample's records a consumer has yet to apply.
func (s lagSample) left(status []*proto.PartitionStatus) int64 {
	var records int64
	for _, p := range status {
		records += max(0, s.ends[p.Partition]-p.Applied)
	}
	return records
}

// dropReached forgets the samples that the consumer has reached. l.mu must be held.
func (l *Lag) dropReached(status []*proto.PartitionStatus) {
	l.samples = slices.DeleteFunc(l.samples, func(s lagSample) bool { return s.left(status) == 0 })
}

// Behind returns the records left as of the last sample, and the age of the oldest sample not reached.
func (l *Lag) Behind() (records int64, age time.Duration) {
	status := l.status()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.dropReached(status)
	if len(l.samples) == 0 {
		return 0, 0
	}
	oldest, latest := l.samples[0], l.samples[len(l.samples)-1]
	return latest.left(status), time.Since(oldest.at)
}
