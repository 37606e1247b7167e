package index

import (
	"cmp"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Query asks for series of one app.
type Query struct {
	App string
	// AnyApp asks instead for the series of every app: those of IDs, or all.
	AnyApp bool
	// IDs, if there are any, are looked up instead of Selector.
	IDs []keys.ID
	// Scope is labels that a series must have. Attributes do not count.
	Scope gts.Labels
	// Selector must have a condition on the class. Labels and attributes can meet its other conditions.
	Selector match.Selector
	// Active is where the last activity must lie.
	Active gts.Span
	// During, unless it is nil, leaves out the series that can have no point in it. It goes with Selector.
	During *gts.Span
	// Undated asks instead for the undated series of every app.
	Undated bool
	// AfterPattern, if set, is called after each test of a value against a pattern. Its error fails the search.
	AfterPattern func() error
}

// Search returns the series that a query asks for, which must be closed. It fails if ctx ends, or a pattern or the lease fails.
//
// The index may change meanwhile. A series that matches from start to end is found, and one that never matches is not.
// A condition that lists its values costs a lookup for each. Any other is tested once on each value that could matter.
func (x *Index) Search(ctx context.Context, access Access, q *Query) (*Matches, error) {
	access.Lock.Lock()
	defer access.Lock.Unlock()
	m := &Matches{walk: x.beginWalk(ctx, access, q.App)}
	switch {
	case len(q.IDs) > 0:
		m.addByID(q)
	case q.Undated:
		m.walk.each(&x.undated, func(slot uint32) bool {
			m.add(slot)
			return true
		})
	case q.AnyApp:
		m.addAll()
	default:
		m.addBySelector(q)
		m.reviewEdited(q)
	}
	if m.walk.err != nil {
		m.Close()
		return nil, m.walk.err
	}
	return m, nil
}

func (m *Matches) addByID(q *Query) {
	x := m.walk.x
	for _, id := range q.IDs {
		if slot := uint32(x.Get(id)); slot != 0 && x.isWithin(slot, q) {
			m.add(slot)
		}
		if !m.walk.step(1) {
			return
		}
	}
}

// isWithin reports whether a series has the app, the scope and the activity that a query wants.
func (x *Index) isWithin(slot uint32, q *Query) bool {
	s := x.series.at(slot)
	switch {
	case !q.AnyApp && x.appOf(slot) != q.App:
		return false
	case !q.Active.Contains(s.Activity):
		return false
	default:
		return len(q.Scope) == 0 || x.pairs.labels(x.sets.at(s.set).pairs).Includes(q.Scope)
	}
}

// isDuring reports whether a series may have points when a query wants them.
func (x *Index) isDuring(slot uint32, q *Query) bool {
	return q.During == nil || x.SetOf(Ref(slot)).Dates.Overlaps(*q.During) || x.undated.Contains(slot)
}

func (m *Matches) addAll() {
	for slot := uint32(1); slot <= m.walk.lastSlot && m.walk.step(1); slot++ {
		m.add(slot)
	}
}

// addBySelector is right about the series whose attributes stay as they are.
func (m *Matches) addBySelector(q *Query) {
	w := m.walk
	terms, unlisted := w.termsOf(q)
	w.sortByValueCount(unlisted)
	for _, condition := range unlisted {
		if slices.ContainsFunc(terms, isImpossible) {
			return
		}
		terms = append(terms, w.testedTerm(condition, terms, q.AfterPattern))
	}
	// No series lacks a class, so one of the terms must want a value.
	if slices.ContainsFunc(terms, isImpossible) || !slices.ContainsFunc(terms, wantsValue) {
		return
	}
	m.Tested = w.eachMatch(w.narrowest(terms), terms, func(slot uint32) {
		if q.Active.Contains(w.x.series.at(slot).Activity) && w.x.isDuring(slot, q) {
			m.add(slot)
		}
	})
}

// reviewEdited decides anew on the series whose attributes were set during the search, each as it is at present.
func (m *Matches) reviewEdited(q *Query) {
	w := m.walk
	if w.edited.IsEmpty() {
		return
	}
	edited := w.edited.Clone()
	m.slots.AndNot(edited)
	w.each(edited, func(slot uint32) bool {
		if !w.isOld(slot) || !w.x.isWithin(slot, q) || !w.x.isDuring(slot, q) {
			return true
		}
		series := w.x.Series(Ref(slot))
		w.pause(func() error {
			matches, err := q.Selector.Matches(&series, match.LabelsAndAttributes)
			if matches {
				m.slots.Add(slot)
			}
			return cmp.Or(err, w.ctx.Err())
		})
		return true
	})
}

// termsOf returns the terms that a query spells out, less those that every series satisfies, and the conditions that
// do not list their values.
func (w *walk) termsOf(q *Query) (terms []*term, unlisted []*match.Condition) {
	terms = make([]*term, 0, len(q.Scope)+len(q.Selector))
	for _, l := range q.Scope {
		terms = append(terms, w.listedTerm(l.Key, []string{l.Value}, true))
	}
	for i := range q.Selector {
		condition := &q.Selector[i]
		values, listed := condition.Literals()
		switch {
		case listed:
			terms = append(terms, w.listedTerm(condition.Key, values, false))
		case condition.Op != gts.Absent:
			unlisted = append(unlisted, condition)
		default:
			if k := w.x.pairs.key(w.app, condition.Key); k != nil {
				terms = append(terms, &term{key: k, absent: true})
			}
		}
	}
	return terms, unlisted
}

// sortByValueCount puts the conditions on keys with few values first. They cost least, and narrow the values of the others.
func (w *walk) sortByValueCount(conditions []*match.Condition) {
	count := func(c *match.Condition) uint64 {
		k := w.x.pairs.key(w.app, c.Key)
		if k == nil {
			return 0
		}
		return k.values.GetCardinality()
	}
	slices.SortFunc(conditions, func(a, b *match.Condition) int { return cmp.Compare(count(a), count(b)) })
}

// valueTest is that of a pair's value, which can be read without the lock.
type valueTest struct {
	value    string
	slot     uint32
	accepted bool
}

// testedTerm returns the term for a condition that does not list its values, as far as it matters beside other terms.
func (w *walk) testedTerm(condition *match.Condition, others []*term, afterPattern func() error) *term {
	t := &term{key: w.x.pairs.key(w.app, condition.Key)}
	if t.key == nil {
		return t
	}
	allow := func(slot uint32) bool {
		if p := w.x.pairs.at(slot); p.key == t.key {
			t.allow(slot, p)
		}
		return true
	}
	accepted, untested, remembered := t.key.verdicts.recall(condition, w.pairsToTest(t.key, others), w.x.fewestRemembered)
	w.each(accepted, allow)

	batch := make([]valueTest, 0, min(untested.GetCardinality(), uint64(2*w.x.sliceSteps)))
	testBatch := func() {
		w.pause(func() error { return testValues(w.ctx, condition, batch, afterPattern) })
		if w.err != nil {
			return
		}
		batch = slices.DeleteFunc(batch, func(test valueTest) bool {
			p := w.x.pairs.at(test.slot)
			return p.key != t.key || p.value != test.value
		})
		for _, test := range batch {
			if test.accepted {
				allow(test.slot)
			}
		}
		if remembered != nil {
			t.key.verdicts.record(remembered, batch)
		}
		batch = batch[:0]
	}
	w.each(untested, func(slot uint32) bool {
		if p := w.x.pairs.at(slot); p.key == t.key {
			batch = append(batch, valueTest{slot: slot, value: p.value})
		}
		if len(batch) == 2*w.x.sliceSteps { // so that every other pause is one that gives way
			testBatch()
		}
		return true
	})
	testBatch()
	return t
}

// pairsToTest returns the pairs that the series which satisfy possible terms have for a key, or all the key's
// pairs where those are fewer to go through. The result must not be changed.
func (w *walk) pairsToTest(k *key, terms []*term) *roaring.Bitmap {
	if !slices.ContainsFunc(terms, wantsValue) {
		return &k.values
	}
	from := w.narrowest(terms)
	if from.size >= k.values.GetCardinality() {
		return &k.values
	}
	pairs := roaring.New()
	w.eachMatch(from, terms, func(slot uint32) {
		if pair := w.x.pairOf(slot, k, false); pair != 0 {
			pairs.Add(pair)
		}
	})
	return pairs
}

// testValues gives each test of a batch its result.
func testValues(ctx context.Context, condition *match.Condition, batch []valueTest, afterPattern func() error) (err error) {
	for i := range batch {
		batch[i].accepted, err = condition.Accepts(batch[i].value)
		if err == nil && afterPattern != nil {
			err = afterPattern()
		}
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
	}
	return ctx.Err()
}
