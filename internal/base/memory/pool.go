// Package memory keeps a server within one bound. Everything large is counted in the server's one Pool, in one of two ways.
//
// What lasts, such as an index or a cache, has a Holder. It is never refused, and so its owner must limit it.
// What the holders leave is the room for requests.
//
// A request has a Lease, which it grows before it allocates. A lease that does not fit waits, and is refused at the deadline.
// No app may have more than three quarters of the room that the other apps leave. So however many requests it sends,
// there is room for another app's.
//
//	lease := pool.Lease(ctx, app)
//	defer lease.Release()
//	if err := lease.Grow(ctx, bytes); err != nil { … }
//
// A nil *Pool has no bound.
package memory

import (
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/size"
)

// The most that an app may have after a lease has grown, in quarters of the room that the other apps leave.
const (
	// forGrowth is for a request that has begun, that is small, or that is its app's only one.
	forGrowth = 3
	// forEntry is for any other. It is less, so that in a crowd those that have begun can finish while the rest queue.
	forEntry = 2
	// forComfort is for memory that a request can do without.
	forComfort = 1
)

// Pool is safe for concurrent use.
type Pool struct {
	bound    size.Bytes
	deadline time.Duration
	// held is the sum of the holders.
	held atomic.Int64
	// waiting is len(queue), for those who do not hold mu.
	waiting atomic.Int64
	// brake is nil until SetBrake.
	brake atomic.Pointer[brake]

	mu      sync.Mutex
	holders map[string]*Holder
	// leased is the sum of the leases.
	leased int64
	// apps has those that lease anything.
	apps map[string]*account
	// queue is ordered by request, from the oldest.
	queue    []*waiter
	requests uint64
	refusals int64
}

// account is what the requests of one app lease.
type account struct {
	bytes int64
	// requests counts those that lease anything, and are not lasting.
	requests int
}

// NewPool returns a pool whose leases wait up to the deadline.
func NewPool(bound size.Bytes, deadline time.Duration) *Pool {
	return &Pool{bound: bound, deadline: deadline, holders: map[string]*Holder{}, apps: map[string]*account{}}
}

// countable is what holders and leases share. The rest of the bound is for garbage, and for what is too small to count.
func (p *Pool) countable() int64 { return int64(p.bound) / 4 * 3 }

// leastRoom is what requests have however much is held, so that a full server can still be read from and deleted from.
func (p *Pool) leastRoom() int64 { return int64(p.bound) / 8 }

// room is what all leases together may take.
func (p *Pool) room() int64 { return max(p.countable()-p.held.Load(), p.leastRoom()) }

// largestLease is what one request could have if nothing else were counted.
func (p *Pool) largestLease() int64 { return p.countable() / 4 * forGrowth }

// Full reports whether the holders have taken all that they should. One that can wait or shrink should then do so.
func (p *Pool) Full() bool { return p != nil && p.held.Load() > p.countable()-p.leastRoom() }

// Needed returns the bound, or if the pool is Full the bound at which it would not be.
func (p *Pool) Needed() size.Bytes {
	return max(p.bound, size.Bytes(p.held.Load()/5*8))
}

// Outgrown returns an error if the holders alone have more than may be counted, so that the bound cannot be kept.
func (p *Pool) Outgrown() error {
	if held := p.held.Load(); held > p.countable() {
		return fmt.Errorf("the series, heads and caches take %v, which is too much for --memory of %v; raise it to %v or more",
			size.Bytes(held), p.bound, p.Needed())
	}
	return nil
}

// Holder counts memory that outlasts requests. It is safe for concurrent use, and cheap enough to call for each batch of work.
type Holder struct {
	pool  *Pool
	bytes atomic.Int64
}

// Holder returns the holder of that name, which labels its metric. The same name gives the same holder.
func (p *Pool) Holder(name string) *Holder {
	if p == nil {
		return &Holder{}
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.holders[name] == nil {
		p.holders[name] = &Holder{pool: p}
	}
	return p.holders[name]
}

// Add counts that many bytes more, or fewer if it is negative.
func (h *Holder) Add(bytes int64) {
	h.bytes.Add(bytes)
	h.pool.addHeld(bytes)
}

// Set counts that many bytes in all.
func (h *Holder) Set(bytes int64) { h.pool.addHeld(bytes - h.bytes.Swap(bytes)) }

// Bytes returns what is counted.
func (h *Holder) Bytes() int64 { return h.bytes.Load() }

func (p *Pool) addHeld(bytes int64) {
	if p == nil {
		return
	}
	p.held.Add(bytes)
	if bytes < 0 && p.waiting.Load() > 0 {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.serveQueue()
	}
}
