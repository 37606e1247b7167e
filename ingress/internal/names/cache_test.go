package names

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func resolve(c *Cursor, text string) *Name {
	if n := c.Lookup([]byte(text)); n != nil {
		return n
	}
	return c.Remember([]byte(text), "app", gts.Labels{{Key: "k", Value: text}}, &record.Classes{}, 0)
}

func TestARepeatedOrderIsFollowedWithoutTheMap(t *testing.T) {
	cache := NewCache(keys.NewRing(), 1<<20, new(memory.Holder))
	first := cache.Cursor([]byte("s"))
	a := resolve(&first, "a")
	b := resolve(&first, "b")
	c := resolve(&first, "c")

	second := cache.Cursor([]byte("s"))
	require.Same(t, a, second.Lookup([]byte("a")))
	clear(cache.byKey)
	require.Same(t, b, second.Lookup([]byte("b")))
	require.Same(t, b, second.Lookup([]byte("b")))
	require.Nil(t, second.Lookup([]byte("d")))
	require.Same(t, c, second.Lookup([]byte("c")))
}

func TestScopesAreKeptApart(t *testing.T) {
	cache := NewCache(keys.NewRing(), 1<<20, new(memory.Holder))
	one := cache.Cursor([]byte("1"))
	other := cache.Cursor([]byte("2"))
	resolve(&one, "a")
	require.Nil(t, other.Lookup([]byte("a")))
}

func TestEvictionBoundsTheCacheAndCutsTheChains(t *testing.T) {
	const limit = 20 * nameOverhead
	cache := NewCache(keys.NewRing(), limit, new(memory.Holder))
	cursor := cache.Cursor([]byte("s"))
	var all []*Name
	for i := range 500 {
		n := resolve(&cursor, fmt.Sprint(i))
		all = append(all, n)
		require.LessOrEqual(t, cache.bytes, limit+n.Size())
	}

	cachedBytes := 0
	for _, n := range all {
		if cache.byKey[n.Key] == n {
			cachedBytes += n.Size()
		} else {
			require.Same(t, &cache.evicted, n.next.Load(), "an evicted name keeps another alive")
		}
	}
	require.Equal(t, cachedBytes, cache.bytes)
	require.Greater(t, cachedBytes, limit/2)
}

func TestACursorGoesOnFromAnEvictedName(t *testing.T) {
	cache := NewCache(keys.NewRing(), 1, new(memory.Holder))
	stale := cache.Cursor([]byte("s"))
	a := resolve(&stale, "a")
	other := cache.Cursor([]byte("s"))
	b := resolve(&other, "b")
	require.Nil(t, cache.Get([]byte("sa")))

	require.Nil(t, stale.Lookup(nil), "the mark of eviction is no name")
	require.Same(t, a, stale.Lookup([]byte("a")))
	require.Same(t, b, stale.Lookup([]byte("b")))
	require.Same(t, &cache.evicted, a.next.Load())
}

func TestCursorsThatShareASmallCacheGetTheNamesTheyAskFor(t *testing.T) {
	cache := NewCache(keys.NewRing(), 16*nameOverhead, new(memory.Holder))
	var running sync.WaitGroup
	for seed := range uint64(4) {
		running.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			cursor := cache.Cursor([]byte("s"))
			for i := range 2000 {
				text := fmt.Sprint((i + random.IntN(2)) % 24)
				assert.Equal(t, text, cursor.Text(resolve(&cursor, text)))
			}
		})
	}
	running.Wait()
}

func TestIncludesGoesByIDsInAnyOrder(t *testing.T) {
	named := &record.Classes{Names: []string{"c", "a"}, IDs: []uint64{3, 1}}
	union := Union(named, &record.Classes{IDs: []uint64{2, 3}})
	require.Equal(t, []uint64{1, 2, 3}, union.IDs)
	require.True(t, Includes(union, named))
	require.True(t, Includes(named, &record.Classes{IDs: []uint64{1}}))
	require.False(t, Includes(named, union))
}
