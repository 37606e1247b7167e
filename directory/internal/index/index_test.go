package index

import (
	"context"
	"fmt"
	"hash/fnv"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// idOf is the same in every run. Its upper bits take few values, so that hashes collide.
func idOf(s *gts.Series) keys.ID {
	hash := func(text string) uint64 {
		h := fnv.New64a()
		_, _ = h.Write([]byte(s.App + " " + text))
		return h.Sum64() & (1<<38 - 1)
	}
	return keys.ID{Class: hash(s.Class), Labels: hash(string(s.Labels.AppendText(nil)))}
}

// randomPairs gives each of some keys a value, or leaves it out.
func randomPairs(r *rand.Rand, names ...string) gts.Labels {
	var pairs gts.Labels
	for _, name := range names {
		if r.IntN(3) > 0 {
			pairs = append(pairs, gts.Label{Key: name, Value: gtstest.Pick(r, "", "1", "2", "12", fmt.Sprint(r.IntN(30)))})
		}
	}
	return pairs
}

func randomMatcher(r *rand.Rand, key string) gts.Matcher {
	m := gts.Matcher{Key: key, Op: gtstest.Pick(r, gts.Equals, gts.Matches, gts.Matches, gts.NotEquals, gts.NotMatches, gts.Absent)}
	if m.Op.TakesPattern() {
		m.Value = gtstest.Pick(r, "1|2", "1|", "[0-9]", ".*", ".*", "1.*", ".*2", "(?!1).+", "none")
	} else {
		m.Value = gtstest.Pick(r, "", "1", "2", "none")
	}
	return m
}

// model is what an index should hold.
type model map[keys.ID]*gts.Series

// change makes one random change to the model and to an index. The key b is a label, an attribute or both.
func (m model) change(r *rand.Rand, x *Index, order *[]keys.ID) {
	if len(*order) == 0 || r.IntN(5) < 2 {
		s := &gts.Series{App: gtstest.Pick(r, "app", "other"), Class: gtstest.Pick(r, "1", "2", "12", "3")}
		s.Labels = randomPairs(r, "a", "b")
		if id := idOf(s); m[id] == nil {
			s.Attributes = randomPairs(r, "x")
			s.LastActivity = r.Int64N(10)
			x.Add(id, s)
			m[id] = s
			*order = append(*order, id)
		}
		return
	}
	i := r.IntN(len(*order))
	id := (*order)[i]
	switch r.IntN(3) {
	case 0:
		x.Remove(x.Get(id))
		delete(m, id)
		*order = slices.Delete(*order, i, i+1)
	case 1:
		m[id].Attributes = randomPairs(r, "b", "x")
		x.SetAttributes(x.Get(id), m[id].Attributes)
	default:
		activity := r.Int64N(10)
		m[id].LastActivity = max(m[id].LastActivity, activity)
		x.State(x.Get(id)).Activity = m[id].LastActivity
	}
}

func (m model) search(t *testing.T, q *Query) []keys.ID {
	var ids []keys.ID
	for id, s := range m {
		matches, err := q.Selector.Matches(s, match.LabelsAndAttributes)
		if err != nil { // cheaper than require, which marks itself as a helper
			t.Fatal(err)
		}
		if matches && s.App == q.App && s.Labels.Includes(q.Scope) && q.Active.Contains(s.LastActivity) {
			ids = append(ids, id)
		}
	}
	return ids
}

func randomScope(r *rand.Rand) gts.Labels {
	if r.IntN(4) > 0 {
		return nil
	}
	return randomPairs(r, "a", "b")
}

func randomQuery(t *testing.T, r *rand.Rand) *Query {
	selector := gts.Selector{Class: randomMatcher(r, "")}
	for range r.IntN(4) {
		selector.Matchers = append(selector.Matchers, randomMatcher(r, gtstest.Pick(r, "a", "a", "b", "b", "x", "none")))
	}
	compiled, err := match.Compile(selector)
	require.NoError(t, err)
	return &Query{App: "app", Scope: randomScope(r), Selector: compiled, Active: gts.AllTime().After(r.Int64N(8) - 4)}
}

func through(lock sync.Locker) Access { return Access{Lock: lock, Lease: new(memory.Lease)} }

func testLayout() keys.Layout { return keys.Layout{Salts: keys.MaxSalts} }

// idsOf returns a page of some matches.
func idsOf(t *testing.T, m *Matches, skip, count int64) (ids []keys.ID) {
	require.NoError(t, m.InRowOrder(testLayout(), skip, count, func(run []Match) error {
		for _, match := range run {
			ids = append(ids, match.ID)
		}
		return nil
	}))
	return ids
}

// search returns all the matches of a query.
func search(t *testing.T, x *Index, lock sync.Locker, q *Query) []keys.ID {
	m, err := x.Search(t.Context(), through(lock), q)
	require.NoError(t, err)
	defer m.Close()
	return idsOf(t, m, 0, math.MaxInt64)
}

// eachState checks an index after every one of many random changes, and then that removing its series leaves nothing.
func eachState(t *testing.T, check func(r *rand.Rand, x *Index, m model)) {
	for seed := range 8 {
		r := gtstest.Rand(seed)
		x := New()
		m := model{}
		var order []keys.ID
		for range 500 {
			m.change(r, x, &order)
			check(r, x, m)
		}
		require.ElementsMatch(t, order, search(t, x, new(sync.Mutex), &Query{AnyApp: true}))
		for _, id := range order {
			require.Equal(t, *m[id], x.Series(x.Get(id)))
			x.Remove(x.Get(id))
			require.Equal(t, None, x.Get(id))
		}
		require.Empty(t, x.pairs.keys)
		require.Empty(t, x.attributes)
		require.Empty(t, x.walks.all)
		require.Zero(t, x.pairs.bytes)
		require.Zero(t, x.labelCount)
		require.Zero(t, x.series.len()+x.sets.len()+x.pairs.slots.len()+x.seriesByID.count+x.setsByID.count+x.pairs.byText.count)
	}
}

func TestSearchAgreesWithTheMatcher(t *testing.T) {
	found := 0
	eachState(t, func(r *rand.Rand, x *Index, m model) {
		for range 3 {
			q := randomQuery(t, r)
			got := search(t, x, new(sync.Mutex), q)
			require.ElementsMatch(t, m.search(t, q), got, "%v in %v", q.Selector, q.Scope)
			found += min(1, len(got))
		}
	})
	require.Greater(t, found, 1000, "too few searches find anything")
}

func TestNamesAgreeWithAScan(t *testing.T) {
	eachState(t, func(r *rand.Rand, x *Index, m model) {
		q := NameQuery{App: "app", Scope: randomScope(r), Among: gtstest.Pick(r, nil, nil, []string{"1", "b", "x", "none"})}
		unwanted := gtstest.Pick(r, "2", "a", "none")
		q.Wants = func(name string) bool { return name != unwanted }

		var classes, labelKeys, labelValues []string
		for _, s := range m {
			if s.App != q.App || !s.Labels.Includes(q.Scope) {
				continue
			}
			classes = append(classes, s.Class)
			for _, l := range s.Labels {
				labelKeys = append(labelKeys, l.Key)
				labelValues = append(labelValues, l.Value)
			}
		}
		check := func(find func(context.Context, Access, *NameQuery) error, all []string) {
			want := map[string]bool{}
			for _, name := range all {
				if q.Wants(name) && (q.Among == nil || slices.Contains(q.Among, name)) {
					want[name] = true
				}
			}
			got := map[string]bool{}
			q.Found = func(name string) { got[name] = true }
			require.NoError(t, find(t.Context(), through(new(sync.Mutex)), &q))
			require.Equal(t, slices.Sorted(maps.Keys(want)), slices.Sorted(maps.Keys(got)))
		}
		check(x.Classes, classes)
		check(x.LabelKeys, labelKeys)
		check(x.LabelValues, labelValues)
	})
}

// observer is a lock that knows whether it is held, and can do something each time that it is let go.
type observer struct {
	locked   bool
	unlocked func()
}

func (o *observer) Lock() { o.locked = true }

func (o *observer) Unlock() {
	o.locked = false
	if o.unlocked != nil {
		o.unlocked()
	}
}

// fleet returns 10 classes on each of 500 hosts, which are in 50 racks.
func fleet() *Index {
	x := New()
	for i := range 5000 {
		host := i / 10
		s := &gts.Series{App: "app", Class: fmt.Sprint("c", i%10), Labels: gts.Labels{
			{Key: "host", Value: fmt.Sprint("h", host)}, {Key: "rack", Value: fmt.Sprint("r", host/10)},
		}}
		id := idOf(s)
		id.Labels *= 0x9e3779b97f4a7c15 // spreads the hashes
		x.Add(id, s)
	}
	return x
}

func queryOf(t *testing.T, text string) *Query {
	selector, err := gts.ParseSelector(text)
	require.NoError(t, err)
	compiled, err := match.Compile(selector)
	require.NoError(t, err)
	return &Query{App: "app", Selector: compiled, Active: gts.AllTime()}
}

func TestPatternsAreTestedOnFewValuesAndOutsideTheLock(t *testing.T) {
	x := fleet()
	for _, c := range []struct {
		selector        string
		matches, values int
	}{
		{selector: "c1{host=h7}", matches: 1},
		{selector: "~c[12]{host~h7|h8|none}", matches: 4},
		{selector: "c1{host~h.*7}", matches: 50, values: 500},
		{selector: "c1{rack~r1|r2,host~h.*7}", matches: 2, values: 20},
		{selector: "c1{host~h.*7,rack~r.*49}", matches: 1, values: 50 + 10},
		{selector: "none{host~h.*7}"},
	} {
		o := new(observer)
		tests := 0
		q := queryOf(t, c.selector)
		q.AfterPattern = func() error {
			require.False(t, o.locked, c.selector)
			tests++
			return nil
		}
		require.Len(t, search(t, x, o, q), c.matches, c.selector)
		require.Equal(t, c.values, tests, c.selector)
		require.False(t, o.locked)
	}
}

func TestAPatternThatBacktracksTooMuchFailsTheSearch(t *testing.T) {
	x := New()
	s := &gts.Series{App: "app", Class: strings.Repeat("a", 200)}
	x.Add(idOf(s), s)
	_, err := x.Search(t.Context(), through(new(sync.Mutex)), queryOf(t, `~(.*a)*(.*a)*\1b{}`))
	require.ErrorContains(t, err, "backtracks too much")
}

func TestLabelsWhoseIDsCollideAreKeptApart(t *testing.T) {
	x := New()
	one := &gts.Series{App: "app", Class: "c", Labels: gts.FromFlat([]string{"a", "1"})}
	other := &gts.Series{App: "app", Class: "d", Labels: gts.FromFlat([]string{"a", "2"})}
	oneID, otherID := keys.ID{Class: 2, Labels: 7}, keys.ID{Class: 4, Labels: 7}
	x.Add(oneID, one)
	x.Add(otherID, other)
	require.Equal(t, *other, x.Series(x.Get(otherID)))
	require.Len(t, slices.Collect(x.Sets(7)), 2)
	for selector, want := range map[string][]keys.ID{"~.*{a=1}": {oneID}, "~.*{a=2}": {otherID}, "=d{a=1}": nil} {
		m, err := x.Search(t.Context(), through(new(sync.Mutex)), queryOf(t, selector))
		require.NoError(t, err)
		require.Equal(t, want, idsOf(t, m, 0, 10), selector)
	}
	x.Remove(x.Get(oneID))
	require.Equal(t, *other, x.Series(x.Get(otherID)))
}

func TestRemovedSeriesGiveTheirMemoryBack(t *testing.T) {
	x := New()
	add := func(i int) Ref {
		s := &gts.Series{App: "app", Class: "c", Labels: gts.FromFlat([]string{"i", fmt.Sprint(i)})}
		return x.Add(keys.ID{Class: 2, Labels: uint64(i) * 0x9e3779b97f4a7c15}, s)
	}
	add(0)
	small := x.Bytes()
	for range 2 {
		var refs []Ref
		for i := range 5 * pageSize {
			refs = append(refs, add(1+i))
		}
		require.Greater(t, x.Bytes(), 5*small)
		for _, ref := range refs {
			x.Remove(ref)
		}
		require.Equal(t, small, x.Bytes())
	}
}
