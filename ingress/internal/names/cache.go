package names

import (
	"sync"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/pkg/keys"
)

// Cache holds names up to about a number of bytes. It is safe for concurrent use.
type Cache struct {
	ring   *keys.Ring
	limit  int
	holder *memory.Holder
	// evicted is the next of every name that has left the cache, so that a chain of such names is not kept alive.
	evicted Name

	mu    sync.RWMutex // guards byKey and bytes
	byKey map[string]*Name
	bytes int
}

// NewCache returns an empty cache, whose size it counts in the holder.
func NewCache(ring *keys.Ring, limit int, holder *memory.Holder) *Cache {
	return &Cache{ring: ring, limit: limit, holder: holder, byKey: map[string]*Name{}}
}

// Get returns the name with a key, or nil.
func (c *Cache) Get(key []byte) *Name {
	c.mu.RLock()
	defer c.mu.RUnlock()
	return c.byKey[string(key)]
}

// put adds n and returns it, or returns the name that has its key already.
func (c *Cache) put(n *Name) *Name {
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.byKey[n.Key]; known != nil {
		return known
	}
	if c.bytes > c.limit {
		c.evict()
	}
	c.byKey[n.Key] = n
	c.bytes += n.Size()
	c.holder.Set(int64(c.bytes))
	return n
}

// evict frees an eighth of the cache. It goes in the map's random order, which suits a working set that is cycled through.
// c.mu must be held.
func (c *Cache) evict() {
	for key, n := range c.byKey {
		delete(c.byKey, key)
		n.next.Store(&c.evicted)
		c.bytes -= n.Size()
		if c.bytes < c.limit/8*7 {
			return
		}
	}
}

// link notes that n came after previous, which may be nil. An evicted name gets no successor.
func (c *Cache) link(previous, n *Name) {
	if previous == nil || previous == n {
		return
	}
	if old := previous.next.Load(); old != &c.evicted {
		previous.next.CompareAndSwap(old, n)
	}
}
