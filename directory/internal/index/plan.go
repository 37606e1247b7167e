package index

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// term is a condition with no pattern left in it: a key, and the pairs that a series may have for it.
type term struct {
	key   *key
	pairs roaring.Bitmap
	// absent wants the series to lack the key instead.
	absent bool
	// labelsOnly says that an attribute does not count.
	labelsOnly bool
	// sets is how many sets have the pairs as labels, and series how many series satisfy the term by class or attribute.
	sets, series uint64
}

func wantsValue(t *term) bool { return !t.absent }

func isImpossible(t *term) bool { return !t.absent && t.pairs.IsEmpty() }

// allow adds a pair to those that a series may have.
func (t *term) allow(slot uint32, p *pair) {
	t.pairs.Add(slot)
	sets, series := p.counts()
	t.sets += sets
	if !t.labelsOnly {
		t.series += series
	}
}

// accepts reports whether a series satisfies the term, given its pair for the key, or 0.
func (t *term) accepts(pair uint32) bool {
	if t.absent {
		return pair == 0
	}
	return t.pairs.Contains(pair)
}

// listedTerm returns the term that wants one of some values.
func (w *walk) listedTerm(name string, values []string, labelsOnly bool) *term {
	t := &term{key: w.x.pairs.key(w.app, name), labelsOnly: labelsOnly}
	for _, value := range values {
		if slot := w.x.pairs.get(t.key, value); slot != 0 {
			t.allow(slot, w.x.pairs.at(slot))
		}
		if !w.step(1) {
			break
		}
	}
	return t
}

// candidates is series among which are all that satisfy some terms: those of some sets, and some others.
type candidates struct {
	// Either may be nil. They may be the index's own, and must not be changed.
	sets, series *roaring.Bitmap
	// class, if not 0, is the pair of the only class that is wanted of the sets.
	class uint32
	// size is about how many they are.
	size uint64
}

// narrowest returns the fewest candidates that it can for possible terms, of which at least one must want a value.
// The terms that only labels satisfy are intersected. Of the others the smallest is taken, if that is smaller still.
func (w *walk) narrowest(terms []*term) candidates {
	var best candidates
	seriesPerSet := uint64(max(1, w.x.series.len()/max(1, w.x.sets.len())))
	var onSets, others []*term
	for _, t := range terms {
		if t.key.name == classKey && t.pairs.GetCardinality() == 1 {
			best.class = t.pairs.Minimum()
			seriesPerSet = 1
		}
		switch {
		case t.absent:
		case t.series == 0:
			onSets = append(onSets, t)
		default:
			others = append(others, t)
		}
	}
	size := func(t *term) uint64 { return t.sets*seriesPerSet + t.series }
	bySize := func(a, b *term) int { return cmp.Compare(size(a), size(b)) }

	if len(onSets) > 0 {
		slices.SortFunc(onSets, bySize)
		best.sets = w.intersect(onSets)
		best.size = best.sets.GetCardinality() * seriesPerSet
	}
	if len(others) == 0 {
		return best
	}
	smallest := slices.MinFunc(others, bySize)
	if len(onSets) > 0 && best.size <= size(smallest) {
		return best
	}
	best.sets = nil
	if smallest.sets > 0 {
		best.sets = w.union(&smallest.pairs, (*pair).sets)
	}
	best.series = w.union(&smallest.pairs, (*pair).series)
	best.size = size(smallest)
	return best
}

// intersect returns sets among which are all that satisfy some terms, the smallest of which comes first.
// It passes over a term that has more values than there are sets left, since testing those costs less.
func (w *walk) intersect(terms []*term) *roaring.Bitmap {
	sets := w.union(&terms[0].pairs, (*pair).sets)
	for _, t := range terms[1:] {
		count := sets.GetCardinality()
		if t.pairs.GetCardinality() <= count {
			sets = roaring.And(sets, w.union(&t.pairs, (*pair).sets))
			w.step(int(count / bulkPerStep))
		}
	}
	return sets
}

// union returns all that some pairs are posted to. The result may be the index's own, and must not be changed.
func (w *walk) union(pairs *roaring.Bitmap, postedTo func(*pair) (many *roaring.Bitmap, sole uint32)) *roaring.Bitmap {
	if pairs.GetCardinality() == 1 {
		if many, _ := postedTo(w.x.pairs.at(pairs.Minimum())); many != nil {
			return many
		}
	}
	all := roaring.New()
	w.each(pairs, func(slot uint32) bool {
		many, sole := postedTo(w.x.pairs.at(slot))
		if sole != 0 {
			all.Add(sole)
		}
		if many == nil {
			return true
		}
		count := many.GetCardinality()
		if count == 1 {
			all.Add(many.Minimum()) // far cheaper than Or
		} else {
			all.Or(many)
		}
		return w.step(int(count / bulkPerStep))
	})
	return all
}

// eachMatch visits the candidates that satisfy terms, and returns how many it tested.
func (w *walk) eachMatch(from candidates, terms []*term, visit func(slot uint32)) int {
	tested := 0
	test := func(slot uint32) {
		tested++
		for _, t := range terms {
			if !t.accepts(w.x.pairOf(slot, t.key, t.labelsOnly)) {
				return
			}
		}
		visit(slot)
	}
	if from.sets != nil {
		w.eachOfSets(from.sets, from.class, test)
	}
	if from.series != nil {
		w.each(from.series, func(slot uint32) bool {
			set := w.x.series.at(slot).set
			if set != 0 && (from.sets == nil || !from.sets.Contains(set)) {
				test(slot)
			}
			return true
		})
	}
	return tested
}

// eachOfSets visits the series of some sets: those of one class, or with 0 all of them.
func (w *walk) eachOfSets(sets *roaring.Bitmap, class uint32, visit func(slot uint32)) {
	x := w.x
	if class == 0 {
		w.each(sets, func(set uint32) bool {
			w.eachOfSet(set, visit)
			return true
		})
		return
	}
	ofClass, _ := x.pairs.at(class).series()
	if ofClass == nil || ofClass.IsEmpty() { // the class has gone meanwhile
		return
	}
	// Any series of the class has the first half of the id, and any series of the set the second.
	id := x.series.at(ofClass.Minimum()).id
	w.each(sets, func(set uint32) bool {
		id.Labels = x.series.at(x.sets.at(set).first).id.Labels
		if ref := x.Get(id); ref != None {
			visit(uint32(ref))
		}
		return true
	})
}
