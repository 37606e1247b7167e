package index

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Query asks for series of one app.
type Query struct {
	App string
	// Scope is labels that a series must have. Attributes do not count.
	Scope gts.Labels
	// Selector must have a condition on the class. Labels and attributes can meet its other conditions.
	Selector match.Selector
	// Active is where the last activity must lie.
	Active gts.Span
}

// Result is what a search found.
type Result struct {
	// IDs is the matches, in no order.
	IDs []keys.ID
	// Tested is how many series it looked at to pick them.
	Tested int
}

// Search returns the series that a query asks for. It holds lock, which must keep changes out, whenever it reads the index,
// and never while it runs a pattern, so that a slow one holds nobody up. A series that changes meanwhile may be left out.
//
// A condition that lists its values costs a lookup for each. Any other is tested once on each value that could matter,
// and fails the search if ctx ends or if the test fails.
func (x *Index) Search(ctx context.Context, lock sync.Locker, q *Query) (Result, error) {
	terms, unlisted := termsOf(q)
	if len(unlisted) > 1 {
		lock.Lock()
		x.sortByValueCount(q.App, unlisted)
		lock.Unlock()
	}
	for _, condition := range unlisted {
		lock.Lock()
		values := x.valuesToTest(q.App, condition.Key, terms)
		lock.Unlock()

		values, err := keepAccepted(ctx, condition, values)
		if err != nil {
			return Result{}, err
		}
		terms = append(terms, term{key: condition.Key, values: values})
	}

	lock.Lock()
	defer lock.Unlock()
	return x.collect(q, terms), nil
}

// termsOf returns the terms that a query spells out, and the conditions that do not list their values.
func termsOf(q *Query) (terms []term, unlisted []*match.Condition) {
	terms = make([]term, 0, len(q.Scope)+len(q.Selector))
	for _, l := range q.Scope {
		terms = append(terms, term{key: l.Key, values: []string{l.Value}, labelsOnly: true})
	}
	for i := range q.Selector {
		condition := &q.Selector[i]
		values, listed := condition.Literals()
		switch {
		case listed:
			terms = append(terms, term{key: condition.Key, values: values})
		case condition.Op == gts.Absent:
			terms = append(terms, term{key: condition.Key, absent: true})
		default:
			unlisted = append(unlisted, condition)
		}
	}
	return terms, unlisted
}

// sortByValueCount puts the conditions on keys with few values first. They cost least, and narrow the values of the others.
func (x *Index) sortByValueCount(app string, conditions []*match.Condition) {
	count := func(c *match.Condition) uint64 {
		k := x.pairs.key(app, c.Key)
		if k == nil {
			return 0
		}
		return k.values.GetCardinality()
	}
	slices.SortFunc(conditions, func(a, b *match.Condition) int { return cmp.Compare(count(a), count(b)) })
}

// valuesToTest returns the values that the series which satisfy terms have for a key, or all the key's
// values where those are fewer to go through.
func (x *Index) valuesToTest(app, name string, terms []term) []string {
	k := x.pairs.key(app, name)
	if k == nil {
		return nil
	}
	if !slices.ContainsFunc(terms, wantsValue) {
		return x.valuesOf(&k.values)
	}
	bound, possible := x.bind(app, terms)
	if !possible {
		return nil
	}
	from := x.narrowest(bound)
	if from.size >= k.values.GetCardinality() {
		return x.valuesOf(&k.values)
	}
	pairs := roaring.New()
	x.eachMatch(from, bound, func(slot uint32) {
		if pair := x.pairOf(slot, k, false); pair != 0 {
			pairs.Add(pair)
		}
	})
	return x.valuesOf(pairs)
}

func (x *Index) valuesOf(pairs *roaring.Bitmap) []string {
	values := make([]string, 0, pairs.GetCardinality())
	pairs.Iterate(func(slot uint32) bool {
		values = append(values, x.pairs.at(slot).value)
		return true
	})
	return values
}

// keepAccepted filters values in place.
func keepAccepted(ctx context.Context, condition *match.Condition, values []string) ([]string, error) {
	kept := values[:0]
	for _, value := range values {
		accepted, err := condition.Accepts(value)
		if err != nil {
			return nil, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if accepted {
			kept = append(kept, value)
		}
	}
	return kept, nil
}

// collect returns the series that satisfy terms, and were active when a query wants.
func (x *Index) collect(q *Query, terms []term) Result {
	if !slices.ContainsFunc(terms, wantsValue) { // not even the class, and no series lacks one
		return Result{}
	}
	bound, possible := x.bind(q.App, terms)
	if !possible {
		return Result{}
	}
	var ids []keys.ID
	tested := x.eachMatch(x.narrowest(bound), bound, func(slot uint32) {
		if s := x.series.at(slot); q.Active.Contains(s.activity) {
			ids = append(ids, s.id)
		}
	})
	return Result{IDs: ids, Tested: tested}
}
