// Package fair bounds how much work of one kind goes on at once, so that no app can keep another out.
package fair

import (
	"context"
	"slices"
	"sync"
)

// Slots is a semaphore that apps share. An app gets a slot while it has fewer than stay free, out of twice the count.
// So one app alone gets the count, a second beside it half as many, a third a quarter, and as slots are given back
// they even out. It is safe for concurrent use.
type Slots struct {
	mu sync.Mutex
	// free goes down to -reserve.
	free, reserve int
	// taken and waiting have the apps for which they are not empty. Each app's waiters are in the order of their coming.
	taken   map[string]int
	waiting map[string][]*waiter
	tickets uint64
}

type waiter struct {
	ticket  uint64
	granted chan struct{}
}

// NewSlots returns slots of which one app may have that many.
func NewSlots(count int) *Slots {
	return &Slots{free: 2 * count, taken: map[string]int{}, waiting: map[string][]*waiter{}}
}

// Reserve adds slots that go only to apps which have none, so that a few crowded apps cannot take the last.
func (s *Slots) Reserve(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reserve += count
}

// admits reports whether an app may take another slot. s.mu must be held.
func (s *Slots) admits(app string) bool {
	if s.taken[app] == 0 {
		return s.free+s.reserve > 0
	}
	return s.taken[app] < s.free
}

// Acquire waits for a slot, which must be released. It fails with ctx's error.
func (s *Slots) Acquire(ctx context.Context, app string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	w := s.takeOrQueue(app)
	if w == nil {
		return nil
	}
	select {
	case <-w.granted:
		return nil
	case <-ctx.Done():
	}
	if !s.leaveQueue(app, w) {
		s.Release(app)
	}
	return ctx.Err()
}

// Taken returns how many slots an app has.
func (s *Slots) Taken(app string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taken[app]
}

// takeOrQueue returns nil if it took a slot.
func (s *Slots) takeOrQueue(app string) *waiter {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.admits(app) {
		s.taken[app]++
		s.free--
		return nil
	}
	s.tickets++
	w := &waiter{ticket: s.tickets, granted: make(chan struct{})}
	s.waiting[app] = append(s.waiting[app], w)
	return w
}

// leaveQueue reports whether w was still waiting.
func (s *Slots) leaveQueue(app string, w *waiter) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.Index(s.waiting[app], w)
	if i >= 0 {
		s.dequeue(app, i)
	}
	return i >= 0
}

// dequeue removes an app's i-th waiter. s.mu must be held.
func (s *Slots) dequeue(app string, i int) {
	s.waiting[app] = slices.Delete(s.waiting[app], i, i+1)
	if len(s.waiting[app]) == 0 {
		delete(s.waiting, app)
	}
}

// Release gives back one of an app's slots.
func (s *Slots) Release(app string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.free++
	s.taken[app]--
	if s.taken[app] == 0 {
		delete(s.taken, app)
	}
	for {
		next, found := s.neediest()
		if !found || !s.admits(next) {
			return
		}
		s.taken[next]++
		s.free--
		close(s.waiting[next][0].granted)
		s.dequeue(next, 0)
	}
}

// neediest returns the waiting app that has the fewest slots, and of several the one that has waited longest. s.mu must be held.
func (s *Slots) neediest() (best string, found bool) {
	for app, waiters := range s.waiting {
		switch {
		case !found, s.taken[app] < s.taken[best]:
			best, found = app, true
		case s.taken[app] == s.taken[best] && waiters[0].ticket < s.waiting[best][0].ticket:
			best = app
		}
	}
	return best, found
}
