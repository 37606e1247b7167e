package names

import (
	"context"
	"hash/maphash"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// shardBits is how many of a hash's top bits choose the shard.
	shardBits = 5
	// tick is the unit in which a cache tells how long a name has been idle.
	tick = time.Minute
)

// Cache holds names up to about a number of bytes. It is safe for concurrent use, and a lookup takes no lock.
type Cache struct {
	ring   *keys.Ring
	limit  int64
	holder *memory.Holder // counts the Size of each name
	seed   maphash.Seed
	now    atomic.Uint32 // in ticks

	evicting sync.Mutex
	shards   [1 << shardBits]shard
}

// NewCache returns an empty cache, whose size it counts in the holder.
func NewCache(ring *keys.Ring, limit int64, holder *memory.Holder) *Cache {
	return &Cache{ring: ring, limit: limit, holder: holder, seed: maphash.MakeSeed()}
}

// Run lets go of the names that have not been looked up for a time, until ctx ends.
func (c *Cache) Run(ctx context.Context, idle time.Duration) {
	for wait.Sleep(ctx, tick) {
		c.now.Add(1)
		c.dropIdle(uint32(idle/tick) + 1)
	}
}

// Get returns the name with a key, or nil.
func (c *Cache) Get(key []byte) *Name {
	hash := c.hash(key)
	n := c.shardOf(hash).get(hash, key)
	if n == nil {
		return nil
	}
	if now := c.now.Load(); n.usedAt.Load() != now { // a store each time would have the cores pass the name back and forth
		n.usedAt.Store(now)
	}
	return n
}

// hash is never 0.
func (c *Cache) hash(key []byte) uint64 { return max(maphash.Bytes(c.seed, key), 1) }

func (c *Cache) shardOf(hash uint64) *shard { return &c.shards[hash>>(64-shardBits)] }

// put adds n, whose Key is key, and returns it, or returns the name that has that key already.
func (c *Cache) put(key []byte, n *Name) *Name {
	if c.holder.Bytes() > c.limit {
		c.evict()
	}
	n.usedAt.Store(c.now.Load())
	hash := c.hash(key)
	return c.shardOf(hash).put(hash, key, n, c.holder)
}

// evict frees an eighth of a full cache. The names that have been idle for a whole tick go first.
// The others go at random, which suits a working set that is cycled through.
func (c *Cache) evict() {
	c.evicting.Lock()
	defer c.evicting.Unlock()
	if c.holder.Bytes() <= c.limit {
		return
	}
	c.dropIdle(1)
	for c.holder.Bytes() > c.limit/8*7 {
		c.drop(func(*Name) bool { return rand.IntN(7) == 0 })
	}
}

// dropIdle drops the names that were last looked up more than some ticks ago.
func (c *Cache) dropIdle(ticks uint32) {
	now := int64(c.now.Load())
	c.drop(func(n *Name) bool { return now-int64(n.usedAt.Load()) > int64(ticks) })
}

func (c *Cache) drop(chosen func(*Name) bool) {
	for i := range c.shards {
		c.shards[i].drop(chosen, c.holder)
	}
}
