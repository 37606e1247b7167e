package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

const (
	// handOverTime bounds the last flush. What it leaves, the next owner reads from the log.
	handOverTime = 30 * time.Second
	// probation is how long a consumer must last, after one that failed, to count as ready, and how long its work on the
	// table must fail to count as not.
	probation = 3 * time.Second
)

// worker runs one consumer after another, for as long as the Store owns a partition. It is safe for concurrent use.
type worker struct {
	partition int32
	open      func(ctx context.Context, partition int32) (*consumer, error)
	logger    *slog.Logger
	rewinds   prometheus.Counter

	// ctx ends when the Store gives the partition up, and stopped is closed once the last consumer has ended.
	ctx     context.Context
	cancel  context.CancelFunc
	stopped chan struct{}
	// changed is notified when what current returns may have changed.
	changed wait.Signal

	// mu guards the fields below it.
	mu      sync.Mutex
	running *consumer
	failure error // why the last consumer ended, or could not start
}

// startWorker begins to consume a partition that the Store has been given.
func (s *Store) startWorker(ctx context.Context, partition int32) *worker {
	ctx, cancel := context.WithCancel(ctx)
	w := &worker{
		partition: partition,
		open:      s.openConsumer,
		logger:    s.parts.Logger,
		rewinds:   s.counters.rewinds,
		ctx:       ctx,
		cancel:    cancel,
		stopped:   make(chan struct{}),
	}
	go w.run()
	return w
}

func (w *worker) run() {
	defer close(w.stopped)
	wait.Restart(w.ctx, w.attempt, func(err error) {
		w.rewinds.Inc()
		w.logger.Error("the Store rewinds to its checkpoint", "partition", w.partition, "error", err)
	})
}

// attempt runs one consumer, and keeps the reason why it ended for those who ask.
func (w *worker) attempt() error {
	err := withAdvice(w.consume())
	w.mu.Lock()
	w.running = nil
	w.failure = err
	w.mu.Unlock()
	w.changed.Notify()
	return err
}

func (w *worker) consume() error {
	c, err := w.open(w.ctx, w.partition)
	if err != nil {
		return err
	}
	w.mu.Lock()
	w.running = c
	w.mu.Unlock()
	w.changed.Notify()
	return c.run()
}

// withAdvice tells the operator what to do about the failures that a rewind does not cure.
func withAdvice(err error) error {
	switch {
	case errors.Is(err, log.ErrOutOfRange):
		return fmt.Errorf("%w; if this lasts, records were removed that the table lacks: "+
			`see "A partition is stopped" in docs/failures.md`, err)
	case errors.Is(err, fault.Corrupt):
		return fmt.Errorf("%w; nothing is skipped: check that every daemon has the same key ring and release", err)
	default:
		return err
	}
}

// current returns the consumer that is running, or why there is none.
func (w *worker) current() (*consumer, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.ctx.Err() != nil:
		return nil, fault.Unavailable.Errorf("the Store has given up partition %d", w.partition)
	case w.running != nil && !w.running.ended():
		return w.running, nil
	case w.failure != nil:
		return nil, fault.Unavailable.Errorf("the Store of partition %d is stopped: %w", w.partition, w.failure)
	default:
		return nil, fault.Unavailable.Errorf("the Store of partition %d is starting", w.partition)
	}
}

// awaitConsumer is current, but waits for a consumer until ctx ends or the partition is given up.
func (w *worker) awaitConsumer(ctx context.Context) (c *consumer, err error) {
	_ = w.changed.Until(ctx, func() bool { // current's error says more than ctx's
		c, err = w.current()
		return err == nil || w.ctx.Err() != nil
	})
	return c, err
}

// ready is current's error, but does not flicker while consumers keep starting and failing.
func (w *worker) ready() error {
	c, err := w.current()
	if err != nil {
		return err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.failure != nil && c.uptime() < probation {
		return fault.Unavailable.Errorf("the Store of partition %d has just rewound: %w", w.partition, w.failure)
	}
	return nil
}

// trouble is that of the consumer that is running, if any.
func (w *worker) trouble(long time.Duration) error {
	c, err := w.current()
	if err != nil {
		return nil
	}
	return c.trouble(long)
}

// Stop implements log.Worker. Reads are served until the last flush is done.
func (w *worker) Stop(handOver bool) {
	if handOver {
		w.handOver()
	}
	w.cancel()
	w.changed.Notify()
	<-w.stopped
}

// handOver flushes and commits, if it can, so that the next owner has nothing to replay.
func (w *worker) handOver() {
	c, err := w.current()
	if err != nil {
		return
	}
	timer := time.AfterFunc(handOverTime, w.cancel)
	defer timer.Stop()
	if err := c.flushAndCommit(); err != nil {
		w.logger.Warn("the next owner will replay the partition", "partition", w.partition, "error", err)
	}
}
