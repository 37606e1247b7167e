package memory

import (
	"context"
	"sync/atomic"
	"time"
)

// A request is not braked while it is younger than briefRequest, and its app has less than the bound divided by modestApp.
const (
	briefRequest = time.Second
	modestApp    = 128
)

// lookEvery is how often requests look at the heap. They look themselves, since a few of them can allocate hundreds of
// megabytes before another goroutine gets its turn.
const lookEvery = time.Millisecond

// brake holds requests back while garbage is collected. It is safe for concurrent use.
type brake struct {
	nearLimit func() bool
	collect   func()
	since     time.Time
	// nextLook is a time.Duration from since.
	nextLook atomic.Int64
	// released is set during a collection, and closed at its end.
	released atomic.Pointer[chan struct{}]
}

// SetBrake has requests ask nearLimit as they go, at Grow, Cover and Pace. If it reports true, those that are large or long
// wait there while collect runs.
//
// Leases count what is live. But Go stops slowing down those who allocate once collecting takes half of the processors,
// and then garbage can outgrow any bound within one collection.
func (p *Pool) SetBrake(nearLimit func() bool, collect func()) {
	p.brake.Store(&brake{nearLimit: nearLimit, collect: collect, since: time.Now()})
}

// look begins a collection if one is due. It returns nil unless one runs.
func (b *brake) look() (released *chan struct{}) {
	if running := b.released.Load(); running != nil {
		return running
	}
	now := time.Since(b.since)
	due := b.nextLook.Load()
	isLooker := int64(now) >= due && b.nextLook.CompareAndSwap(due, int64(now+lookEvery))
	if !isLooker || !b.nearLimit() {
		return nil
	}
	released = new(make(chan struct{}))
	if b.released.CompareAndSwap(nil, released) {
		go b.run(*released)
	}
	return b.released.Load()
}

func (b *brake) run(released chan struct{}) {
	began := time.Now()
	b.collect()
	if b.nearLimit() { // it is not garbage, so requests get at least half of the time
		b.nextLook.Store(int64(time.Since(b.since) + time.Since(began)))
	}
	b.released.Store(nil)
	close(released)
}

// Pace waits while the request is braked. It is for work that makes much garbage without growing its lease. It fails with ctx's error.
func (l *Lease) Pace(ctx context.Context) error {
	if l.request == nil {
		return nil
	}
	b := l.request.pool.brake.Load()
	if b == nil {
		return nil
	}
	released := b.look()
	if released == nil || l.request.isLight() {
		return nil
	}
	select {
	case <-*released:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *request) isLight() bool {
	p := r.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	app := p.apps[r.app]
	modest := app == nil || app.bytes < int64(p.bound)/modestApp
	return modest && (r.lasting || time.Since(r.began) < briefRequest)
}
