package memory

import (
	"context"
	"errors"
	"slices"
	"sort"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
)

// smallLease is the most with which a new request may pass those of its app that wait.
const smallLease = 256 << 10

// waiter is a lease that waits to grow.
type waiter struct {
	lease *Lease
	bytes int64
	// outcome gets one value, when the waiter is taken out of the queue: nil if the lease has grown.
	outcome chan error
}

// fits reports whether an app with that many bytes more would have at most so many quarters of the room that the others leave.
// p.mu must be held.
func (p *Pool) fits(app string, bytes, quarters int64) bool {
	var has int64
	if a := p.apps[app]; a != nil {
		has = a.bytes
	}
	left := p.room() - (p.leased - has)
	return bytes <= left/4*quarters-has
}

// admits reports whether a request may have that many bytes more now. p.mu must be held.
func (p *Pool) admits(r *request, bytes int64) bool {
	app := p.apps[r.app]
	switch {
	case r.bytes > 0 || r.lasting || bytes <= smallLease:
		return p.fits(r.app, bytes, forGrowth)
	case p.olderWaits(r): // which a stream of new requests must not starve
		return false
	case app == nil || app.requests == 0:
		return p.fits(r.app, bytes, forGrowth)
	default:
		return p.fits(r.app, bytes, forEntry)
	}
}

// olderWaits reports whether an older request of the same app is in the queue. p.mu must be held.
func (p *Pool) olderWaits(r *request) bool {
	for _, w := range p.queue {
		if waiting := w.lease.request; waiting.app == r.app {
			return waiting.number < r.number
		}
	}
	return false
}

// await queues a lease until it has grown or is refused.
func (p *Pool) await(ctx context.Context, l *Lease, bytes int64) error {
	w := &waiter{lease: l, bytes: bytes, outcome: make(chan error, 1)}
	if err := p.enqueue(w); err != nil {
		return err
	}
	deadline := time.NewTimer(p.deadline)
	defer deadline.Stop()
	select {
	case err := <-w.outcome:
		return err
	case <-deadline.C:
	case <-ctx.Done():
	}

	p.mu.Lock()
	defer p.mu.Unlock()
	if i := slices.Index(p.queue, w); i >= 0 {
		err := ctx.Err()
		if !errors.Is(err, context.Canceled) {
			err = p.refusal()
		}
		p.dequeue(i, err)
		p.serveQueue()
	}
	return <-w.outcome
}

func (p *Pool) enqueue(w *waiter) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := w.lease.request
	if err := p.checkSize(r, w.bytes); err != nil {
		return err
	}
	place := sort.Search(len(p.queue), func(i int) bool { return p.queue[i].lease.request.number > r.number })
	p.queue = slices.Insert(p.queue, place, w)
	p.waiting.Add(1)
	p.serveQueue()
	return nil
}

// checkSize refuses bytes that a request could not have even if it were alone. p.mu must be held.
func (p *Pool) checkSize(r *request, bytes int64) error {
	if bytes > p.largestLease()-r.bytes {
		return fault.TooLarge.Errorf("the request needs more than the %v of memory that one may have (--memory is %v); ask for less at a time",
			size.Bytes(p.largestLease()), p.bound)
	}
	return nil
}

// dequeue ends the wait of the i-th waiter. p.mu must be held.
func (p *Pool) dequeue(i int, outcome error) {
	p.queue[i].outcome <- outcome
	p.queue = slices.Delete(p.queue, i, i+1)
	p.waiting.Add(-1)
}

// refusal counts one, and returns its error. p.mu must be held.
func (p *Pool) refusal() error {
	p.refusals++
	return fault.Unavailable.Errorf("the requests in progress have the memory that this one needs (--memory is %v); try again shortly", p.bound)
}

// serveQueue grows the leases that fit, and ends a deadlock among the others. p.mu must be held.
func (p *Pool) serveQueue() {
	for i := 0; i < len(p.queue); {
		w := p.queue[i]
		if !p.admits(w.lease.request, w.bytes) {
			i++
			continue
		}
		p.add(w.lease, w.bytes)
		p.dequeue(i, nil)
	}
	if len(p.queue) < 2 {
		return
	}
	victim := p.victim()
	for i := len(p.queue) - 1; i >= 0; i-- {
		if p.queue[i].lease.request == victim {
			p.dequeue(i, p.refusal())
		}
	}
}

// victim returns the request that must give way, or nil. One must if several have memory and all of them wait for more,
// within one app or among all. It is the youngest, of the app that has the most. p.mu must be held.
func (p *Pool) victim() *request {
	stuck := map[string]int{}
	youngest := map[string]*request{}
	for _, w := range p.queue {
		if r := w.lease.request; r.bytes > 0 && !r.lasting && youngest[r.app] != r {
			stuck[r.app]++
			youngest[r.app] = r
		}
	}
	var ofLargest *request
	stuckApps := 0
	for app, count := range stuck {
		if count < p.apps[app].requests {
			continue
		}
		if count > 1 {
			return youngest[app]
		}
		stuckApps++
		if ofLargest == nil || youngest[app].bytes > ofLargest.bytes {
			ofLargest = youngest[app]
		}
	}
	if stuckApps > 1 && stuckApps == p.busyApps() {
		return ofLargest
	}
	return nil
}

// busyApps counts those with a request that has memory. p.mu must be held.
func (p *Pool) busyApps() int {
	count := 0
	for _, app := range p.apps {
		if app.requests > 0 {
			count++
		}
	}
	return count
}
