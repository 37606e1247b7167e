package pebbletable

import (
	"context"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/weftdb/weft/internal/base/wait"
)

const (
	// CacheBytes is the memory of a table's cache, from which Pebble takes that of its memtables too.
	CacheBytes = 64 << 20
	// cachedBlockBytes is the most of it that blocks get. The system caches the files too, so a miss costs little.
	cachedBlockBytes = 24 << 20
)

// blockBound reserves the part of a cache that is for memtables and that they do not take. It is for one goroutine.
//
// Memtables start small, and their room would go to blocks. A start fills any room: among idle series it reads a block for each
// active label set, and has no further use for it.
type blockBound struct {
	db      *pebble.DB
	cache   *pebble.Cache
	release func()
}

func newBlockBound(db *pebble.DB, cache *pebble.Cache) *blockBound {
	b := &blockBound{db: db, cache: cache, release: func() {}}
	b.adjust()
	return b
}

// run follows the memtables' size until ctx ends.
func (b *blockBound) run(ctx context.Context) {
	for wait.Sleep(ctx, time.Second) {
		b.adjust()
	}
}

func (b *blockBound) adjust() {
	memtables := b.db.Metrics().MemTable
	taken := int(memtables.Size + memtables.ZombieSize)
	b.release() // first, or both reservations together would empty the cache
	b.release = b.cache.Reserve(max(0, CacheBytes-cachedBlockBytes-taken))
}
