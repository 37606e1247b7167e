package ingress

import (
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/storage/record"
)

// nameOverhead is about what a name costs beside its text.
const nameOverhead = 160

// name is a set of labels as requests write it, checked and hashed, with the classes it comes with.
type name struct {
	// key is the text, behind a prefix that stands for the protocol and for what the token adds.
	key string
	// labels is the app and the labels, as encoder.AppendLabels writes them.
	labels string
	id     uint64
	// prefix is the length of what all its classes start with: an InfluxDB measurement and a dot.
	prefix int
	// classes is those of the last line that had this name.
	classes atomic.Pointer[record.Classes]
	// next is the name that followed this one last time. Devices and agents repeat their order,
	// so trying it first spares most lines the hashing and the lock.
	next    atomic.Pointer[name]
	cleared atomic.Pointer[clearance]

	// The lock of the name's listedPartition guards the rest: these classes were announced, at
	// that time or later, and none was deleted from then up to that offset of the metadata partition.
	listed              *record.Classes
	listedAt, listedFor int64
}

func (n *name) size() int { return len(n.key) + len(n.labels) + nameOverhead }

// names spares a series' text from being parsed and hashed each time it comes.
// Forgetting one only costs that, and another announcement.
type names struct {
	limit int
	// evicted is the next of every name that has left the cache, so that chains of those are not kept alive.
	evicted name

	mu    sync.RWMutex
	byKey map[string]*name
	bytes int
}

func (c *names) get(key []byte) *name {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.byKey[string(key)]
}

// put adds n, or returns the name that has its key already.
func (c *names) put(n *name) *name {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.byKey[n.key]; known != nil {
		return known
	}
	if c.bytes > c.limit {
		for key, old := range c.byKey { // in random order, which suits a working set that is cycled through
			delete(c.byKey, key)
			old.next.Store(&c.evicted)
			if c.bytes -= old.size(); c.bytes < c.limit/8*7 {
				break
			}
		}
	}
	c.byKey[n.key], c.bytes = n, c.bytes+n.size()
	return n
}

// link notes that n came after previous, which may be nil.
func (c *names) link(previous, n *name) {
	if previous != nil && previous != n {
		if old := previous.next.Load(); old != &c.evicted {
			previous.next.CompareAndSwap(old, n)
		}
	}
}
