package index

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// term is a condition with no pattern left in it: a key, and the values that a series may have for it.
type term struct {
	key    string
	values []string
	// absent wants the series to lack the key instead.
	absent bool
	// labelsOnly says that an attribute does not count.
	labelsOnly bool
}

func wantsValue(t term) bool { return !t.absent }

// boundTerm is a term whose names have been looked up. It is good until the index changes.
type boundTerm struct {
	key                *key
	pairs              []uint32 // sorted
	absent, labelsOnly bool
	// sets is how many sets have the pairs as labels, and series how many series satisfy the term by class or attribute.
	sets, series uint64
}

// accepts reports whether a series satisfies the term, given its pair for the key, or 0.
func (b *boundTerm) accepts(pair uint32) bool {
	if b.absent {
		return pair == 0
	}
	_, listed := slices.BinarySearch(b.pairs, pair)
	return listed
}

// bind looks terms up, and leaves out those that every series satisfies. It returns false if no series can satisfy them all.
func (x *Index) bind(app string, terms []term) ([]*boundTerm, bool) {
	var bound []*boundTerm
	for _, t := range terms {
		b := &boundTerm{key: x.pairs.key(app, t.key), absent: t.absent, labelsOnly: t.labelsOnly}
		for _, value := range t.values {
			slot := x.pairs.get(b.key, value)
			if slot == 0 {
				continue
			}
			b.pairs = append(b.pairs, slot)
			sets, series := x.pairs.at(slot).counts()
			b.sets += sets
			if !t.labelsOnly {
				b.series += series
			}
		}
		if !t.absent && len(b.pairs) == 0 {
			return nil, false
		}
		if b.key != nil {
			slices.Sort(b.pairs)
			bound = append(bound, b)
		}
	}
	return bound, true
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

// narrowest returns the fewest candidates that it can for terms, of which at least one must want a value.
// The terms that only labels satisfy are intersected. Of the others the smallest is taken, if that is smaller still.
func (x *Index) narrowest(terms []*boundTerm) candidates {
	var best candidates
	seriesPerSet := uint64(max(1, x.series.len()/max(1, x.sets.len())))
	var onSets, others []*boundTerm
	for _, b := range terms {
		if b.key.name == classKey && len(b.pairs) == 1 {
			best.class = b.pairs[0]
			seriesPerSet = 1
		}
		switch {
		case b.absent:
		case b.series == 0:
			onSets = append(onSets, b)
		default:
			others = append(others, b)
		}
	}
	size := func(b *boundTerm) uint64 { return b.sets*seriesPerSet + b.series }
	bySize := func(a, b *boundTerm) int { return cmp.Compare(size(a), size(b)) }

	if len(onSets) > 0 {
		slices.SortFunc(onSets, bySize)
		best.sets = x.intersect(onSets)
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
		best.sets = x.pairs.setsWith(smallest.pairs...)
	}
	best.series = x.pairs.seriesWith(smallest.pairs)
	best.size = size(smallest)
	return best
}

// intersect returns sets among which are all that satisfy some terms, the smallest of which comes first.
// It passes over a term that has more values than there are sets left, since testing those costs less.
func (x *Index) intersect(terms []*boundTerm) *roaring.Bitmap {
	sets := x.pairs.setsWith(terms[0].pairs...)
	for _, b := range terms[1:] {
		if uint64(len(b.pairs)) <= sets.GetCardinality() {
			sets = roaring.And(sets, x.pairs.setsWith(b.pairs...))
		}
	}
	return sets
}

// eachMatch visits, once each, the candidates that satisfy terms, and returns how many it tested.
func (x *Index) eachMatch(from candidates, terms []*boundTerm, visit func(slot uint32)) int {
	tested := 0
	test := func(slot uint32) {
		tested++
		for _, b := range terms {
			if !b.accepts(x.pairOf(slot, b.key, b.labelsOnly)) {
				return
			}
		}
		visit(slot)
	}
	if from.sets != nil {
		x.eachOfSets(from.sets, from.class, test)
	}
	if from.series != nil {
		from.series.Iterate(func(slot uint32) bool {
			if from.sets == nil || !from.sets.Contains(x.series.at(slot).set) {
				test(slot)
			}
			return true
		})
	}
	return tested
}

// eachOfSets visits the series of some sets: those of one class, or with 0 all of them.
func (x *Index) eachOfSets(sets *roaring.Bitmap, class uint32, visit func(slot uint32)) {
	if class == 0 {
		sets.Iterate(func(set uint32) bool {
			for slot := x.sets.at(set).first; slot != 0; slot = x.series.at(slot).next {
				visit(slot)
			}
			return true
		})
		return
	}
	// Any series of the class has the first half of the id, and any series of the set the second.
	id := x.series.at(x.pairs.at(class).postings.series.Minimum()).id
	sets.Iterate(func(set uint32) bool {
		id.Labels = x.series.at(x.sets.at(set).first).id.Labels
		if ref := x.Get(id); ref != None {
			visit(uint32(ref))
		}
		return true
	})
}
