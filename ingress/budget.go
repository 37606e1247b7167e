package ingress

import (
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
)

// leaseStep is the unit in which a lease grows, and covers a request's read buffer.
const leaseStep = 32 << 10

// budget is a number of bytes that requests share. It refuses rather than waits.
type budget struct {
	flag  string
	limit size.Bytes
	used  atomic.Int64
}

// lease is one request's part of a budget.
type lease struct {
	budget *budget
	held   int64
}

// cover grows the lease to at least n bytes.
func (l *lease) cover(n int64) error {
	if n <= l.held {
		return nil
	}
	more := n - l.held + leaseStep
	if l.budget.used.Add(more) > int64(l.budget.limit) {
		l.budget.used.Add(-more)
		if l.held+more > int64(l.budget.limit) {
			return fault.TooLarge.Errorf("the request needs more than %s of %v; send it in several", l.budget.flag, l.budget.limit)
		}
		return fault.Unavailable.Errorf("too many writes are in progress (%s is %v); try again shortly", l.budget.flag, l.budget.limit)
	}
	l.held += more
	return nil
}

func (l *lease) release() {
	l.budget.used.Add(-l.held)
	l.held = 0
}
