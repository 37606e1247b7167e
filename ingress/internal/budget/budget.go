// Package budget shares a number of bytes, of memory or of disk, among the requests in progress.
package budget

import (
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
)

// leaseStep is what a lease takes beyond what it is asked for, and covers a request's read buffer.
const leaseStep = 32 << 10

// Budget refuses rather than waits. It is safe for concurrent use.
type Budget struct {
	flag  string
	limit size.Bytes
	used  atomic.Int64
}

// New returns a budget whose refusals name the flag that sets its limit.
func New(flag string, limit size.Bytes) *Budget { return &Budget{flag: flag, limit: limit} }

// Used returns the bytes that leases hold.
func (b *Budget) Used() int64 { return b.used.Load() }

// Lease returns an empty lease, which must be released.
func (b *Budget) Lease() Lease { return Lease{budget: b} }

// Lease is one request's part of a budget. It is for one goroutine.
type Lease struct {
	budget *Budget
	held   int64
}

// Cover grows the lease to at least n bytes. It fails with fault.TooLarge if the whole budget is too small for that,
// and with fault.Unavailable if other leases are in the way.
func (l *Lease) Cover(n int64) error {
	if n <= l.held {
		return nil
	}
	return l.grow(n)
}

func (l *Lease) grow(n int64) error {
	b := l.budget
	more := n - l.held + leaseStep
	if b.used.Add(more) <= int64(b.limit) {
		l.held += more
		return nil
	}
	b.used.Add(-more)
	if l.held+more > int64(b.limit) {
		return fault.TooLarge.Errorf("the request needs more than %s of %v; send it in several", b.flag, b.limit)
	}
	return fault.Unavailable.Errorf("too many writes are in progress (%s is %v); try again shortly", b.flag, b.limit)
}

// Release gives back all that the lease holds.
func (l *Lease) Release() {
	l.budget.used.Add(-l.held)
	l.held = 0
}
