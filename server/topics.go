package server

import (
	"cmp"
	"context"
	"errors"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
)

// The topics are checked again after the one interval while all is well, and after the other while it is not.
const (
	soundTopicsInterval  = time.Minute
	flawedTopicsInterval = 2 * time.Second
)

// topicMonitor finds out what an administrator has changed in a cluster's topics. It is safe for concurrent use.
type topicMonitor struct {
	kafka      *kafkalog.Log
	deployment *deploy.Deployment
	// replicas is the deployment's replication factor, or 0 until a check has found it.
	replicas atomic.Int32
	flaws    atomic.Pointer[[]error]
}

// checkAtStart refuses topics with fewer replicas than are recorded. Their other flaws only get named.
func (m *topicMonitor) checkAtStart(ctx context.Context) error {
	have, err := m.kafka.Replicas(ctx)
	if err != nil {
		return err
	}
	recorded := m.deployment.Replicas
	m.replicas.Store(int32(cmp.Or(recorded, have.Fewest())))
	return m.kafka.RequireReplicas(have, recorded)
}

// run checks the topics until ctx ends. While Kafka or the table does not answer, what was found last stays.
func (m *topicMonitor) run(ctx context.Context) {
	for {
		interval := soundTopicsInterval
		if err := m.check(ctx); err != nil || len(m.problems()) > 0 {
			interval = flawedTopicsInterval
		}
		if !wait.Sleep(ctx, interval) {
			return
		}
	}
}

func (m *topicMonitor) check(ctx context.Context) error {
	d := m.deployment
	ctx, cancel := context.WithTimeout(ctx, d.Deadline)
	defer cancel()
	layout, err := d.Recorded(ctx) // which weft init may have changed
	if err != nil {
		return err
	}
	have, err := m.kafka.Replicas(ctx)
	if err != nil {
		return err
	}
	flaws, err := m.kafka.Flaws(ctx)
	if errors.Is(err, fault.Forbidden) {
		d.Logger.Debug("the topics' settings go unchecked", "reason", err)
	} else if err != nil {
		return err
	}
	if err := m.kafka.RequireReplicas(have, layout.GetReplicas()); err != nil {
		flaws = append(flaws, err)
	}
	m.replicas.Store(int32(cmp.Or(layout.GetReplicas(), have.Fewest())))
	m.flaws.Store(&flaws)
	return nil
}

func (m *topicMonitor) problems() []error {
	if flaws := m.flaws.Load(); flaws != nil {
		return *flaws
	}
	return nil
}

// addTopicMonitor has a daemon name the flaws of its topics. They are a risk, and fail few requests if any.
func (a *assembly) addTopicMonitor() {
	if m := a.server.topics; m != nil {
		a.roles.addEndless(m.run, nil)
		a.roles.report(minor, m.problems)
	}
}

// replicas returns the deployment's replication factor, which is 0 in standalone.
func (a *assembly) replicas() int16 {
	if a.server.topics == nil {
		return 0
	}
	return int16(a.server.topics.replicas.Load())
}

// settleReplicas records the replication factor: the one that was asked for, unless that is 0 and one is recorded.
// It refuses topics that have fewer.
func settleReplicas(ctx context.Context, d *deploy.Deployment, l *kafkalog.Log, asked int16) error {
	layout, err := d.Recorded(ctx)
	if err != nil {
		return err
	}
	have, err := l.Replicas(ctx)
	if err != nil {
		return err
	}
	want := cmp.Or(asked, layout.GetReplicas(), have.Fewest())
	if err := l.RequireReplicas(have, want); err != nil {
		return err
	}
	if want == layout.GetReplicas() {
		return nil
	}
	layout.Revision++
	layout.Replicas = &want
	return d.Record(ctx, layout)
}

// replicasToKeep returns the factor for new data and metadata topics, where none was asked for. Without a record it is
// that of the topic with the most, since an earlier release may have lowered the others unasked.
func replicasToKeep(recorded int16, have kafkalog.Replicas) int16 {
	if recorded == 0 {
		return have.Most()
	}
	return max(recorded, have[log.Data])
}
