package store

import (
	"context"
	"errors"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
)

var errConsumerEnded = fault.Unavailable.Errorf("the Store has rewound or given up the partition")

// lock is a mutex whose holder may wait for the table, so that others must be able to give up waiting for it.
type lock struct{ held *semaphore.Weighted }

func newLock() lock { return lock{held: semaphore.NewWeighted(1)} }

// do runs work under the lock, unless ctx ends first.
func (l lock) do(ctx context.Context, work func() error) error {
	if err := l.held.Acquire(ctx, 1); err != nil {
		return err
	}
	defer l.held.Release(1)
	return work()
}

// awaitIdle returns once the work that holds the lock, if any, is over.
func (l lock) awaitIdle() {
	_ = l.do(context.Background(), func() error { return nil }) // neither can fail
}

// fatalLock is a lock for work whose failure ends the consumer, unless it may pass. Such work may have stopped halfway, so
// nothing is done under the lock after it. Work that fails in a way that may pass must be safe to do again.
type fatalLock struct {
	lock lock
	// ctx is the consumer's, and fail ends it.
	ctx  context.Context
	fail context.CancelCauseFunc
}

// do runs work under the lock, unless the consumer has ended. ctx bounds only the wait for the lock. The work gets the consumer's
// context, so that a request which is given up cannot cause a rewind.
func (l *fatalLock) do(ctx context.Context, work func(ctx context.Context) error) error {
	err := l.lock.do(ctx, func() error {
		if l.ctx.Err() != nil {
			return errConsumerEnded
		}
		err := work(l.ctx)
		if err != nil && !mayPass(err) {
			l.fail(err) // before the lock is released, so that the next holder sees it
		}
		return err
	})
	if errors.Is(err, context.Canceled) && l.ctx.Err() != nil {
		return errConsumerEnded
	}
	return err
}

// awaitIdle returns once the work that holds the lock, if any, is over.
func (l *fatalLock) awaitIdle() { l.lock.awaitIdle() }

// stepLock lets one step of packing, sweeping or resealing run at a time in a partition. Each step reads cells and then
// writes or removes some, so two at once could write back what the other has removed.
//
// A failed step does not end the consumer: reads are right without it.
type stepLock struct{ lock lock }

// do runs one bounded step under the lock, in the pacer's turn. With a nil pacer it does not pause.
// The turn is taken first, so that the lock is free during the pause.
func (l *stepLock) do(ctx context.Context, pacer *pace.Pacer, step func() error) error {
	return pacer.Do(ctx, func() error { return l.lock.do(ctx, step) })
}

// awaitIdle returns once the step that holds the lock, if any, is over.
func (l *stepLock) awaitIdle() { l.lock.awaitIdle() }
