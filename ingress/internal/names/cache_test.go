package names

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

func newCache(limit int64) *Cache { return NewCache(keys.NewRing(), limit, new(memory.Holder)) }

func cursorOf(cache *Cache, scope string) *Cursor {
	c := new(Cursor)
	c.Reset(cache, []byte(scope))
	return c
}

func resolve(c *Cursor, text string) *Name {
	if n := c.Lookup([]byte(text)); n != nil {
		return n
	}
	return c.Remember([]byte(text), "app", gts.Labels{{Key: "k", Value: text}}, nil, 0)
}

// cached returns the number and the size of those of some names that a cache has. It counts as a lookup.
func cached(cache *Cache, all []*Name) (count int, bytes int64) {
	for _, n := range all {
		if cache.Get([]byte(n.Key)) == n {
			count++
			bytes += int64(n.Size())
		}
	}
	return count, bytes
}

func resolveMany(c *Cursor, prefix string, count int) (all []*Name) {
	for i := range count {
		all = append(all, resolve(c, fmt.Sprint(prefix, i)))
	}
	return all
}

func TestScopesAndKindsAreKeptApart(t *testing.T) {
	cache := newCache(1 << 20)
	one := cursorOf(cache, "1")
	a := resolve(one, "a")
	require.Nil(t, cursorOf(cache, "2").Lookup([]byte("a")))
	require.Nil(t, one.LookupClasses([]byte("a")))

	classes, _ := one.RememberClasses([]byte("a"), "app", []string{"a"})
	require.Same(t, classes, one.LookupClasses([]byte("a")))
	require.Same(t, a, cursorOf(cache, "1").Lookup([]byte("a")))
	one.Reset(cache, []byte("2"))
	require.Nil(t, one.Lookup([]byte("a")))
	require.Nil(t, one.LookupClasses([]byte("a")))
}

func TestEvictionBoundsTheCache(t *testing.T) {
	const limit = 200 * nameOverhead
	cache := newCache(limit)
	cursor := cursorOf(cache, "s")
	var all []*Name
	for i := range 2000 {
		n := resolve(cursor, fmt.Sprint(i))
		all = append(all, n)
		require.LessOrEqual(t, cache.holder.Bytes(), int64(limit+n.Size()))
	}
	_, bytes := cached(cache, all)
	require.Equal(t, bytes, cache.holder.Bytes())
	require.Greater(t, bytes, int64(limit/2))
}

func TestIdleNamesGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := newCache(1 << 20)
		go cache.Run(t.Context(), 10*time.Minute)
		cursor := cursorOf(cache, "s")
		idle, busy := resolveMany(cursor, "idle", 500), resolveMany(cursor, "busy", 500)
		busy[0].Holds(1000)
		var busyBytes int64
		for range 2 {
			require.Greater(t, cache.holder.Bytes(), int64(1000*nameOverhead))
			time.Sleep(10*time.Minute + time.Second)
			_, busyBytes = cached(cache, busy)
		}
		count, _ := cached(cache, append(idle, busy...))
		require.Equal(t, 500, count)
		require.Equal(t, busyBytes, cache.holder.Bytes())
	})
}

func TestAFullCacheDropsIdleNamesBeforeOthers(t *testing.T) {
	cache := newCache(1000 * nameOverhead)
	cursor := cursorOf(cache, "s")
	resolveMany(cursor, "idle", 500)
	cache.now.Add(2)
	count, _ := cached(cache, resolveMany(cursor, "busy", 700))
	require.Equal(t, 700, count)
}

func TestCursorsThatShareAFullCacheGetTheNamesTheyAskFor(t *testing.T) {
	cache := newCache(nearBytes + 100*nameOverhead)
	resolveMany(cursorOf(cache, "s"), "other", nearBytes/nameOverhead)
	var running sync.WaitGroup
	for seed := range uint64(4) {
		running.Go(func() {
			random := rand.New(rand.NewPCG(seed, 0))
			cursor := cursorOf(cache, "s")
			for range 2000 {
				text := fmt.Sprint(random.IntN(5000))
				cursor.Prefetch([][]byte{[]byte(text), nil, []byte("1")})
				assert.Equal(t, text, cursor.Text(resolve(cursor, text)))
			}
		})
	}
	running.Wait()
}
