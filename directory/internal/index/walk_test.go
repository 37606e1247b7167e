package index

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// changing is an index that pauses every few steps, and changes at every pause.
type changing struct {
	r     *rand.Rand
	x     *Index
	m     model
	order []keys.ID
}

func newChanging(seed int) *changing {
	c := &changing{r: gtstest.Rand(seed), x: New(), m: model{}}
	c.x.sliceSteps = 1 + c.r.IntN(6)
	c.x.fewestRemembered = c.r.Uint64N(4)
	for range 150 {
		c.m.change(c.r, c.x, &c.order)
	}
	return c
}

// fact is that a series gives a read one of its answers.
type fact[T comparable] struct {
	series keys.ID
	answer T
}

// checkRead requires that a read finds all that one series gives throughout, and only what is true at some time.
func checkRead[T comparable](t *testing.T, c *changing, truth func() []fact[T], read func(sync.Locker) []T) {
	looks := 0
	timesTrue := map[fact[T]]int{}
	ever := map[T]bool{}
	look := func() {
		looks++
		for _, f := range truth() {
			if timesTrue[f] == looks-1 {
				timesTrue[f] = looks
			}
			ever[f.answer] = true
		}
	}
	look()
	got := read(&observer{unlocked: func() {
		for range c.r.IntN(4) {
			c.m.change(c.r, c.x, &c.order)
			look()
		}
	}})
	for f, times := range timesTrue {
		require.True(t, times < looks || slices.Contains(got, f.answer), "%v is missing", f.answer)
	}
	for _, answer := range got {
		require.True(t, ever[answer], "%v was never true", answer)
	}
}

func TestASearchIsRightWhileTheIndexChanges(t *testing.T) {
	for seed := range 200 {
		c := newChanging(seed)
		queries := []*Query{randomQuery(t, c.r), randomQuery(t, c.r), randomQuery(t, c.r), randomQuery(t, c.r)}
		for _, q := range slices.Repeat(queries, 2) { // the second time with verdicts from the first
			q.Active = gts.AllTime()
			truth := func() (facts []fact[keys.ID]) {
				for _, id := range c.m.search(t, q) {
					facts = append(facts, fact[keys.ID]{series: id, answer: id})
				}
				return facts
			}
			checkRead(t, c, truth, func(lock sync.Locker) []keys.ID {
				ids := search(t, c.x, lock, q)
				require.Equal(t, testLayout().Sorted(slices.Clone(ids)), ids, "they are in order, once each")
				return ids
			})
		}
	}
}

func TestNamesAreRightWhileTheIndexChanges(t *testing.T) {
	for seed := range 100 {
		c := newChanging(seed)
		q := NameQuery{App: "app", Scope: randomPairs(c.r, "a"), Wants: func(string) bool { return true }}
		check := func(find func(context.Context, Access, *NameQuery) error, namesOf func(*gts.Series) []string) {
			truth := func() (facts []fact[string]) {
				for id, s := range c.m {
					if s.App == q.App && s.Labels.Includes(q.Scope) {
						for _, name := range namesOf(s) {
							facts = append(facts, fact[string]{series: id, answer: name})
						}
					}
				}
				return facts
			}
			checkRead(t, c, truth, func(lock sync.Locker) (names []string) {
				q.Found = func(name string) { names = append(names, name) }
				require.NoError(t, find(t.Context(), through(lock), &q))
				return names
			})
		}
		check(c.x.Classes, func(s *gts.Series) []string { return []string{s.Class} })
		check(c.x.LabelKeys, func(s *gts.Series) (names []string) {
			for _, l := range s.Labels {
				names = append(names, l.Key)
			}
			return names
		})
		check(c.x.LabelValues, func(s *gts.Series) (names []string) {
			for _, l := range s.Labels {
				names = append(names, l.Value)
			}
			return names
		})
	}
}

// wide returns an index of series on some hosts, each of which has that many classes.
func wide(hosts, classes int) *Index {
	r := gtstest.Rand(1)
	classIDs := make([]uint64, classes)
	for i := range classIDs {
		classIDs[i] = r.Uint64()
	}
	x := New()
	for host := range hosts {
		labels := gts.Labels{{Key: "dc", Value: "one"}, {Key: "host", Value: fmt.Sprint("host-", host)}}
		labelsID := r.Uint64()
		for class, classID := range classIDs {
			x.Add(keys.ID{Class: classID, Labels: labelsID}, &gts.Series{App: "app", Class: fmt.Sprint("c", class), Labels: labels})
		}
	}
	return x
}

func TestEveryLongReadPausesAndStopsWithItsContext(t *testing.T) {
	const series = 5000
	manyHosts, manyClasses := wide(series, 1), wide(1, series)
	searching := func(x *Index, q *Query) func(context.Context, Access) error {
		return func(ctx context.Context, access Access) error {
			m, err := x.Search(ctx, access, q)
			if err == nil {
				m.Close()
			}
			return err
		}
	}
	naming := func(find func(context.Context, Access, *NameQuery) error) func(context.Context, Access) error {
		return func(ctx context.Context, access Access) error {
			return find(ctx, access, &NameQuery{App: "app", Wants: func(string) bool { return true }, Found: func(string) {}})
		}
	}
	for name, read := range map[string]func(context.Context, Access) error{
		"a class":             searching(manyHosts, queryOf(t, "c0{}")),
		"a class in a label":  searching(manyHosts, queryOf(t, "c0{dc=one}")),
		"a pattern":           searching(manyHosts, queryOf(t, "c0{host~.*x}")),
		"one host's classes":  searching(manyClasses, queryOf(t, "~.*{dc=one}")),
		"every app":           searching(manyHosts, &Query{AnyApp: true}),
		"ids":                 searching(manyHosts, &Query{IDs: make([]keys.ID, series)}),
		"the names of hosts":  naming(manyHosts.LabelValues),
		"the list of classes": naming(manyClasses.Classes),
	} {
		pauses := 0
		lock := &observer{unlocked: func() { pauses++ }}
		require.NoError(t, read(t.Context(), through(lock)), name)
		require.Greater(t, pauses, series/manyHosts.sliceSteps, name)

		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		pauses = 0
		require.ErrorIs(t, read(ctx, through(lock)), context.Canceled, name)
		require.Equal(t, 2, pauses, "%s: one pause, and the end", name)
		require.False(t, lock.locked, name)
	}
	require.Empty(t, manyHosts.walks.all)
	require.Empty(t, manyClasses.walks.all)
}

func TestAPatternIsTestedOnEachValueOnce(t *testing.T) {
	const hosts = 2000
	x := wide(hosts, 1)
	tests := 0
	found := func(selector string) int {
		tests = 0
		q := queryOf(t, selector)
		q.AfterPattern = func() error {
			tests++
			return nil
		}
		return len(search(t, x, new(sync.Mutex), q))
	}
	require.Equal(t, []int{20, hosts}, []int{found("c0{host~.*77}"), tests})
	require.Equal(t, []int{20, 0}, []int{found("c0{host~.*77}"), tests})

	// Each new value takes the slot of the one before, but not its verdict.
	id := search(t, x, new(sync.Mutex), queryOf(t, "c0{host=host-77}"))[0]
	for _, c := range []struct {
		host string
		want int
	}{{"other", 19}, {"other-77", 20}} {
		x.Remove(x.Get(id))
		x.Add(id, &gts.Series{App: "app", Class: "c0", Labels: gts.Labels{{Key: "host", Value: c.host}}})
		require.Equal(t, []int{c.want, 1}, []int{found("c0{host~.*77}"), tests})
	}

	for i := range conditionsRemembered {
		found(fmt.Sprintf("c0{host~.*%d}", i))
	}
	require.Equal(t, []int{20, hosts}, []int{found("c0{host~.*77}"), tests})
}

func TestPagesOfMatches(t *testing.T) {
	for _, x := range []*Index{wide(700, 2), wide(1, 1400), wide(30, 1), wide(8000, 1)} {
		m, err := x.Search(t.Context(), through(new(sync.Mutex)), &Query{AnyApp: true})
		require.NoError(t, err)
		all := idsOf(t, m, 0, math.MaxInt64)
		require.Len(t, all, x.series.len())
		require.True(t, slices.IsSortedFunc(all, testLayout().Compare))
		var unordered []keys.ID
		require.NoError(t, m.InAnyOrder(func(run []Match) error {
			for _, match := range run {
				unordered = append(unordered, match.ID)
			}
			return nil
		}))
		require.Len(t, unordered, len(all))
		require.Equal(t, all, testLayout().Sorted(unordered))
		for _, skip := range []int{0, 1, 6, 29, 701, 1399, 1400, math.MaxInt64} {
			for _, count := range []int{0, 1, 10, 1000, math.MaxInt64} {
				want := all[min(skip, len(all)):]
				want = want[:min(count, len(want))]
				require.True(t, slices.Equal(want, idsOf(t, m, int64(skip), int64(count))), "%d after %d", count, skip)
			}
		}
	}
}

func TestWhatASearchHoldsIsSmallAndLeased(t *testing.T) {
	const series = 100_000
	x := wide(series/10, 10)
	find := func(pool *memory.Pool, count int64) (allocated uint64, leased int64, err error) {
		x.pairs.key("app", "host").verdicts.all = nil // so that each tests every value
		access := Access{Lock: new(sync.Mutex), Lease: pool.Lease(t.Context(), "app")}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := x.Search(t.Context(), access, queryOf(t, "~.*{host~.*}"))
		require.NoError(t, err)
		defer m.Close()
		err = m.InRowOrder(testLayout(), 0, count, func([]Match) error { return nil })
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc, access.Lease.Bytes(), err
	}
	first, _, err := find(nil, 10)
	require.NoError(t, err)
	require.Less(t, first, uint64(4*series), "a list of the matches' ids would take 16 bytes for each")

	all, leased, err := find(nil, series)
	require.NoError(t, err)
	require.Less(t, all-first, uint64(5*series))
	require.InEpsilon(t, all-first, leased, 0.25)

	_, _, err = find(memory.NewPool(256*size.KiB, time.Minute), series)
	require.ErrorIs(t, err, fault.TooLarge)
}

func TestTheSizeOfAnIndexIsAboutItsHeap(t *testing.T) {
	liveHeap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	for _, classes := range []int{1, 10, 40_000} {
		before := liveHeap()
		x := wide(40_000/classes, classes)
		require.InEpsilon(t, liveHeap()-before, x.Bytes(), 0.15, "%d classes to a host", classes)
	}
}
