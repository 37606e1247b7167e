package memory

import (
	"context"
	"time"
)

// A request is not braked while it is younger than briefRequest, and its app has less than the bound divided by modestApp.
const (
	briefRequest = time.Second
	modestApp    = 128
)

// Brake holds the requests that are large or long at their next Grow, Cover or Pace, while collect runs. It is for one goroutine.
//
// Leases count what is live. But Go stops slowing down those who allocate once collecting takes half of the processors,
// and then garbage can outgrow any bound within one collection.
func (p *Pool) Brake(collect func()) {
	released := make(chan struct{})
	p.brake.Store(&released)
	defer close(released)
	defer p.brake.Store(nil)
	collect()
}

// Pace waits while the request is braked. It is for work that makes much garbage without growing its lease. It fails with ctx's error.
func (l *Lease) Pace(ctx context.Context) error {
	if l.request == nil {
		return nil
	}
	released := l.request.pool.brake.Load()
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
