package store

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/pace"
)

var errConsumerEnded = fault.Unavailable.Errorf("the Store has rewound or given up the partition")

// fatalLock is a mutex for work whose failure ends the consumer. Such work may have stopped halfway, with memory and table
// out of step, so nothing is done under the lock after it.
type fatalLock struct {
	mu sync.Mutex
	// ctx is the consumer's, and fail ends it.
	ctx  context.Context
	fail context.CancelCauseFunc
}

// do runs work under the lock, unless the consumer has ended. The work gets the consumer's context and never a caller's,
// so that a request which is given up cannot cause a rewind.
func (l *fatalLock) do(work func(ctx context.Context) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.ctx.Err() != nil {
		return errConsumerEnded
	}
	err := work(l.ctx)
	if err != nil {
		l.fail(err) // before the lock is released, so that the next holder sees it
	}
	return err
}

// awaitIdle returns once the work that holds the lock, if any, is over.
func (l *fatalLock) awaitIdle() {
	l.mu.Lock()
	defer l.mu.Unlock()
}

// stepLock lets one step of packing, sweeping or resealing run at a time in a partition. Each step reads cells and then
// writes or removes some, so two at once could write back what the other has removed.
//
// A failed step does not end the consumer: reads are right without it.
type stepLock struct {
	mu sync.Mutex
}

// do runs one bounded step under the lock, in the pacer's turn. With a nil pacer it does not pause.
// The turn is taken first, so that the lock is free during the pause.
func (l *stepLock) do(ctx context.Context, pacer *pace.Pacer, step func() error) error {
	return pacer.Do(ctx, func() error {
		l.mu.Lock()
		defer l.mu.Unlock()
		if err := ctx.Err(); err != nil {
			return err
		}
		return step()
	})
}

// awaitIdle returns once the step that holds the lock, if any, is over.
func (l *stepLock) awaitIdle() {
	l.mu.Lock()
	defer l.mu.Unlock()
}
