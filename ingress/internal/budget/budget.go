// Package budget shares a number of bytes, of memory or of disk, among the writes in progress. Writes have a budget of
// their own, and do not queue in the server's memory.Pool, so that an app's readers cannot hold up its writers.
package budget

import (
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
)

const (
	// leaseStep is what a lease takes beyond what it is asked for, and covers a request's read buffer.
	leaseStep = 32 << 10
	// heldPerFree is how many bytes the several writes of an app may hold for each that they leave to other apps.
	heldPerFree = 7
)

// Budget refuses rather than waits. It is safe for concurrent use.
type Budget struct {
	flag   string
	limit  size.Bytes
	holder *memory.Holder

	// mu guards used, and byApp, which has no zeros.
	mu    sync.Mutex
	used  int64
	byApp map[string]int64
}

// New returns a budget whose refusals name the flag that sets its limit. What is used is counted in the holder too.
func New(flag string, limit size.Bytes, holder *memory.Holder) *Budget {
	return &Budget{flag: flag, limit: limit, holder: holder, byApp: map[string]int64{}}
}

// Used returns the bytes that leases hold.
func (b *Budget) Used() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

// Lease returns an empty lease of an app, which must be released.
func (b *Budget) Lease(app string) Lease { return Lease{budget: b, app: app} }

// Lease is one request's part of a budget. It is for one goroutine.
type Lease struct {
	budget *Budget
	app    string
	held   int64
}

// Cover grows the lease to at least n bytes. It fails with fault.TooLarge if the whole budget is too small for that,
// and with fault.Unavailable if other leases are in the way.
func (l *Lease) Cover(n int64) error {
	if n <= l.held {
		return nil
	}
	return l.grow(n - l.held + leaseStep)
}

func (l *Lease) grow(more int64) error {
	b := l.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	free := int64(b.limit) - b.used - more
	hasOthers := b.byApp[l.app] > l.held
	switch {
	case l.held+more > int64(b.limit):
		return fault.TooLarge.Errorf("the request needs more than %s of %v; send it in several", b.flag, b.limit)
	case free < 0, hasOthers && (b.byApp[l.app]+more)/heldPerFree > free:
		return fault.Unavailable.Errorf("too many writes are in progress (%s is %v); try again shortly", b.flag, b.limit)
	}
	l.add(more)
	return nil
}

// Release gives back all that the lease holds.
func (l *Lease) Release() {
	l.budget.mu.Lock()
	defer l.budget.mu.Unlock()
	l.add(-l.held)
}

// add changes what the lease holds. The budget's mutex must be held.
func (l *Lease) add(bytes int64) {
	b := l.budget
	l.held += bytes
	b.used += bytes
	b.holder.Add(bytes)
	b.byApp[l.app] += bytes
	if b.byApp[l.app] == 0 {
		delete(b.byApp, l.app)
	}
}
