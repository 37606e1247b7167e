package simulation

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"testing/synctest"
	"time"

	"github.com/weftdb/weft/internal/dev/gtstest"
)

// scheduler decides the order of all that goes through its gates. Only pass, now and note are for other goroutines than the test's.
type scheduler struct {
	random *rand.Rand

	// mu guards the rest.
	mu    sync.Mutex
	gates []*gate
	// step counts what the scheduler has done. It is the time of the history.
	step  int
	trace []string
	// notes are those of this step. Their order is not the scheduler's, so they are sorted before they enter the trace.
	notes []string
}

// gate is a goroutine that waits for its turn.
type gate struct {
	name string
	open chan struct{}
	// mayOpen is asked while every goroutine is blocked.
	mayOpen func() bool
	// due is the step from which it would like to open, or 0 until that is drawn.
	due int
}

func newScheduler(random *rand.Rand) *scheduler { return &scheduler{random: random} }

// pass returns when the scheduler opens a gate of that name, which no other goroutine may be waiting at, or ctx ends.
func (s *scheduler) pass(ctx context.Context, name string, mayOpen func() bool) error {
	g := &gate{name: name, open: make(chan struct{}), mayOpen: mayOpen}
	s.mu.Lock()
	s.gates = append(s.gates, g)
	s.mu.Unlock()
	select {
	case <-g.open:
		return nil
	case <-ctx.Done():
		s.mu.Lock()
		defer s.mu.Unlock()
		s.gates = slices.DeleteFunc(s.gates, func(other *gate) bool { return other == g })
		return ctx.Err()
	}
}

// begin begins a step, once all that the last one set going is blocked.
func (s *scheduler) begin(format string, args ...any) {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.Sort(s.notes)
	s.trace = append(s.trace, s.notes...)
	s.notes = nil
	s.step++
	s.trace = append(s.trace, fmt.Sprintf("%5d ", s.step)+fmt.Sprintf(format, args...))
}

func (s *scheduler) now() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.step
}

func (s *scheduler) note(format string, args ...any) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.notes = append(s.notes, "        "+fmt.Sprintf(format, args...))
}

// takeNext removes the gate that is due first, or returns nil. Most are due at once, and some only after much else has happened.
func (s *scheduler) takeNext() *gate {
	synctest.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	slices.SortFunc(s.gates, func(a, b *gate) int { return cmp.Compare(a.name, b.name) })
	for _, g := range s.gates {
		if g.due == 0 {
			g.due = s.step + 1 + s.random.IntN(gtstest.Pick(s.random, 3, 3, 3, 3, 10, 10, 40, 150))
		}
	}
	candidates := slices.DeleteFunc(slices.Clone(s.gates), func(g *gate) bool { return !g.mayOpen() })
	if len(candidates) == 0 {
		return nil
	}
	next := slices.MinFunc(candidates, func(a, b *gate) int { return cmp.Compare(a.due, b.due) })
	s.gates = slices.DeleteFunc(s.gates, func(g *gate) bool { return g == next })
	return next
}

// openNext opens one gate, and reports whether there was one.
func (s *scheduler) openNext() bool {
	g := s.takeNext()
	if g == nil {
		return false
	}
	s.begin("%s", g.name)
	close(g.open)
	return true
}

// openAll opens gates until none is left that may open.
func (s *scheduler) openAll() {
	for s.openNext() {
	}
}

// advance moves the fake clock, and returns once its timers have had their effects.
func (s *scheduler) advance(d time.Duration) {
	s.begin("%v pass", d)
	time.Sleep(d)
	synctest.Wait()
}
