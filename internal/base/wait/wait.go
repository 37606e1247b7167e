// Package wait holds the few ways in which Weft's goroutines wait for one another or for time.
package wait

import (
	"cmp"
	"context"
	"math/rand/v2"
	"sync"
	"time"
)

// Signal wakes every goroutine that waits for something to change. The zero value is ready.
type Signal struct {
	mu      sync.Mutex
	changed chan struct{}
}

// Notify wakes the waiters. Call it after the change.
func (s *Signal) Notify() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed != nil {
		close(s.changed)
		s.changed = nil
	}
}

// Changed returns a channel that the next Notify closes. Take it before looking at the state.
func (s *Signal) Changed() <-chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.changed == nil {
		s.changed = make(chan struct{})
	}
	return s.changed
}

// Until returns once done reports true, which it asks again after each Notify.
func (s *Signal) Until(ctx context.Context, done func() bool) error {
	for !done() {
		changed := s.Changed()
		if done() {
			break
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// AlsoEndedBy returns a context like ctx that ends when other does too. Call release once it is no longer needed.
func AlsoEndedBy(ctx, other context.Context) (_ context.Context, release context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(other, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

// Sleep waits for d and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// Backoff spaces out attempts, from 20 ms apart to about Longest. The zero value starts over.
type Backoff struct {
	// Longest is 2 s unless set.
	Longest time.Duration
	pause   time.Duration
}

// Sleep waits for the next attempt and reports whether ctx is still live.
func (b *Backoff) Sleep(ctx context.Context) bool {
	b.pause = min(max(2*b.pause, 20*time.Millisecond), cmp.Or(b.Longest, 2*time.Second))
	return Sleep(ctx, b.pause/2+rand.N(b.pause))
}

// Restart calls run again and again until ctx ends, pausing more while it keeps failing fast.
func Restart(ctx context.Context, run func() error, failed func(error)) {
	var backoff Backoff
	for {
		began := time.Now()
		if err := run(); err != nil && ctx.Err() == nil {
			failed(err)
		}
		if time.Since(began) > time.Minute {
			backoff = Backoff{}
		}
		if !backoff.Sleep(ctx) {
			return
		}
	}
}

// Retry calls do until it succeeds, fails in a way that may not pass, or ctx ends. It returns do's last error.
func Retry(ctx context.Context, mayPass func(error) bool, do func() error) error {
	return new(Backoff).Retry(ctx, mayPass, do)
}

// Retry is the function of that name, with b's pauses. It calls mayPass once for each error.
func (b *Backoff) Retry(ctx context.Context, mayPass func(error) bool, do func() error) error {
	for {
		err := do()
		if err == nil || !mayPass(err) || !b.Sleep(ctx) {
			return err
		}
	}
}
