package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

const (
	// handOverTime bounds the last flush. What it leaves, the next owner reads from the log.
	handOverTime = 30 * time.Second
	// probation is how long a session must last, after one that failed, to count as ready.
	probation = 3 * time.Second
)

// owner runs one session after another for a partition.
type owner struct {
	*Store
	partition int32
	ctx       context.Context
	cancel    context.CancelFunc
	stopped   chan struct{}
	changed   wait.Signal

	mu      sync.Mutex
	running *session
	failure error // why the last session ended
}

func (s *Store) own(ctx context.Context, partition int32) *owner {
	o := &owner{Store: s, partition: partition, stopped: make(chan struct{})}
	o.ctx, o.cancel = context.WithCancel(ctx)
	go func() {
		defer close(o.stopped)
		wait.Restart(o.ctx, o.runSession, func(err error) {
			s.metrics.rewinds.Inc()
			s.Logger.Error("the Store rewinds to its checkpoint", "partition", partition, "error", err)
		})
	}()
	return o
}

func (o *owner) runSession() error {
	s, err := newSession(o.ctx, o.Store, o.partition)
	if err == nil {
		o.set(s, nil)
		err = s.run()
	}
	switch {
	case errors.Is(err, log.ErrOutOfRange):
		err = fmt.Errorf("%w; if this lasts, records were removed that the table lacks: see \"A partition is stopped\" in docs/failures.md", err)
	case errors.Is(err, fault.Corrupt):
		err = fmt.Errorf("%w; nothing is skipped: check that every daemon has the same key ring and release", err)
	}
	o.set(nil, err)
	return err
}

func (o *owner) set(s *session, failure error) {
	o.mu.Lock()
	if o.running = s; s == nil {
		o.failure = failure
	}
	o.mu.Unlock()
	o.changed.Notify()
}

// ready is current's error, but does not flicker while sessions keep starting and failing.
func (o *owner) ready() error {
	s, err := o.current()
	o.mu.Lock()
	defer o.mu.Unlock()
	if err == nil && o.failure != nil && time.Since(s.began) < probation {
		return fault.Unavailable.Errorf("the Store of partition %d has just rewound: %w", o.partition, o.failure)
	}
	return err
}

// current returns the session that is running, or why there is none.
func (o *owner) current() (*session, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	switch {
	case o.ctx.Err() != nil:
		return nil, fault.Unavailable.Errorf("the Store has given up partition %d", o.partition)
	case o.running != nil && o.running.ctx.Err() == nil:
		return o.running, nil
	case o.failure != nil:
		return nil, fault.Unavailable.Errorf("the Store of partition %d is stopped: %w", o.partition, o.failure)
	default:
		return nil, fault.Unavailable.Errorf("the Store of partition %d is starting", o.partition)
	}
}

// Stop implements log.Worker. Reads are served until the last flush is done.
func (o *owner) Stop(handOver bool) {
	if s, err := o.current(); handOver && err == nil {
		timer := time.AfterFunc(handOverTime, o.cancel)
		if err = s.flushAll(); err == nil {
			err = s.commit()
		}
		if timer.Stop(); err != nil {
			o.Logger.Warn("the next owner will replay the partition", "partition", o.partition, "error", err)
		}
	}
	o.cancel()
	o.changed.Notify()
	<-o.stopped
}
