package log

import (
	"context"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
)

// fetchTimeout bounds one request. It does not end with a caller's context, since others share it.
const fetchTimeout = 30 * time.Second

// SharedEnds lets concurrent callers share one request for the end offsets, where that is a
// network call. Each caller gets the answer to a request that began after it asked.
type SharedEnds struct {
	// Fetch makes the request.
	Fetch func(context.Context) (Tips, error)

	// mu guards next, the request that has callers and has not begun, and running, which says that a goroutine makes requests.
	mu      sync.Mutex
	next    *endsCall
	running bool
}

type endsCall struct {
	done chan struct{}
	tips Tips
	err  error
}

// Tips implements Log.Tips. The result is shared and must not be changed.
func (s *SharedEnds) Tips(ctx context.Context) (Tips, error) {
	s.mu.Lock()
	if s.next == nil {
		s.next = &endsCall{done: make(chan struct{})}
	}
	call := s.next
	if !s.running {
		s.running = true
		go s.run(context.WithoutCancel(ctx))
	}
	s.mu.Unlock()

	select {
	case <-call.done:
		return call.tips, call.err
	case <-ctx.Done():
		return Tips{}, fault.Unavailable.Errorf("the log did not give its end offsets in time: %w", ctx.Err())
	}
}

// run makes requests, one after another, for as long as callers wait.
func (s *SharedEnds) run(ctx context.Context) {
	for {
		s.mu.Lock()
		call := s.next
		s.next = nil
		s.running = call != nil
		s.mu.Unlock()
		if call == nil {
			return
		}
		bounded, cancel := context.WithTimeout(ctx, fetchTimeout)
		call.tips, call.err = s.Fetch(bounded)
		cancel()
		close(call.done)
	}
}
