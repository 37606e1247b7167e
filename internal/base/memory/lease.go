package memory

import (
	"context"
	"errors"
	"sync/atomic"
	"time"
)

// request is what the leases of one request have in common. The pool's mutex guards bytes.
type request struct {
	pool *Pool
	app  string
	// number is lower for an older request.
	number uint64
	began  time.Time
	// lasting says that nobody should wait for it to end.
	lasting bool
	bytes   int64
}

type requestKey struct{}

// Lease is memory that a request has. It is safe for concurrent use. The zero value has no bound.
type Lease struct {
	// request is nil if there is no bound.
	request *request
	// bytes changes under the pool's mutex.
	bytes atomic.Int64
}

// Lease returns an empty lease, which must be released. If ctx comes from Attach, the lease is one more of that request.
// Work that is for no app, or for all, has the app "".
func (p *Pool) Lease(ctx context.Context, app string) *Lease {
	if p == nil {
		return &Lease{}
	}
	if r, ok := ctx.Value(requestKey{}).(*request); ok && r.pool == p {
		return &Lease{request: r}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.requests++
	return &Lease{request: &request{pool: p, app: app, number: p.requests, began: time.Now()}}
}

// LastingLease returns an empty lease for what an app may keep for as long as it likes, such as a subscription.
// Requests that wait for memory do not count on its being released.
func (p *Pool) LastingLease(app string) *Lease {
	if p == nil {
		return &Lease{}
	}
	return &Lease{request: &request{pool: p, app: app, lasting: true}}
}

// Sibling returns another empty lease of the same request, which must be released too.
func (l *Lease) Sibling() *Lease { return &Lease{request: l.request} }

// Attach returns the context for the rest of the request's work. Through it the pool knows that while a later lease waits,
// this one will not be released either.
func (l *Lease) Attach(ctx context.Context) context.Context {
	if l.request == nil {
		return ctx
	}
	return context.WithValue(ctx, requestKey{}, l.request)
}

// Bytes returns what the lease has.
func (l *Lease) Bytes() int64 { return l.bytes.Load() }

// Grow adds to the lease, and waits for room if need be. The caller must hold nothing that other requests need in order to finish.
//
// It fails with fault.TooLarge if no request may have so much, and with ctx's error if that is cancelled. It fails with fault.Unavailable
// at the deadline, the pool's or ctx's, or sooner if requests wait for one another's memory and this one must give way. The lease is then as it was.
func (l *Lease) Grow(ctx context.Context, bytes int64) error {
	if err := l.Pace(ctx); errors.Is(err, context.Canceled) { // a deadline that has passed matters only if there is no room
		return err
	}
	if l.TryGrow(bytes) {
		return nil
	}
	return l.request.pool.await(ctx, l, bytes)
}

// GrowNow is Grow for a caller that cannot wait.
func (l *Lease) GrowNow(bytes int64) error {
	if l.TryGrow(bytes) {
		return nil
	}
	p := l.request.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.checkSize(l.request, bytes); err != nil {
		return err
	}
	return p.refusal()
}

// TryGrow adds to the lease if that needs no waiting, and reports whether it did.
func (l *Lease) TryGrow(bytes int64) bool { return l.growIf(bytes, (*Pool).admits) }

// TryGrowIfAmple is TryGrow for memory that the request can do without. It gets none while the room is in demand.
func (l *Lease) TryGrowIfAmple(bytes int64) bool {
	return l.growIf(bytes, func(p *Pool, r *request, bytes int64) bool { return p.fits(r.app, bytes, forComfort) })
}

// growIf calls allowed with the pool's mutex held.
func (l *Lease) growIf(bytes int64, allowed func(*Pool, *request, int64) bool) bool {
	if bytes <= 0 {
		return true
	}
	if l.request == nil {
		l.bytes.Add(bytes)
		return true
	}
	p := l.request.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if !allowed(p, l.request, bytes) {
		return false
	}
	p.add(l, bytes)
	return true
}

// Cover is Grow up to a total. It costs next to nothing if the lease is that large already.
func (l *Lease) Cover(ctx context.Context, total int64) error { return l.Grow(ctx, total-l.Bytes()) }

// Shrink gives back that many bytes, or all if the lease has fewer.
func (l *Lease) Shrink(bytes int64) {
	if l.request == nil {
		l.bytes.Add(-max(0, min(bytes, l.Bytes())))
		return
	}
	p := l.request.pool
	p.mu.Lock()
	defer p.mu.Unlock()
	if bytes = min(bytes, l.Bytes()); bytes > 0 {
		p.add(l, -bytes)
		p.serveQueue()
	}
}

// Release gives back all. The lease may be grown again.
func (l *Lease) Release() { l.Shrink(l.Bytes()) }

// add changes the size of a lease by a number of bytes other than 0. p.mu must be held.
func (p *Pool) add(l *Lease, bytes int64) {
	r := l.request
	app := p.apps[r.app]
	if app == nil {
		app = &account{}
		p.apps[r.app] = app
	}
	if r.bytes == 0 && !r.lasting {
		app.requests++
	}
	l.bytes.Add(bytes)
	r.bytes += bytes
	app.bytes += bytes
	p.leased += bytes
	if r.bytes == 0 && !r.lasting {
		app.requests--
	}
	if app.bytes == 0 {
		delete(p.apps, r.app)
	}
}
