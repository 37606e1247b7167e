package directory

import (
	"cmp"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"
)

// term is a key and the values that a series may have for it. With absent it must have none.
type term struct {
	key                string
	values             []string
	absent, labelsOnly bool
}

// boundTerm is a term in the words of the index, good while its lock is held.
type boundTerm struct {
	term
	key   *key
	pairs []uint32 // sorted
	// How many sets have the pairs as labels, and how many series have them otherwise.
	sets, series uint64
}

// bind returns nil if no series can match.
func (x *index) bind(app string, terms []term) (bound []*boundTerm) {
	for _, t := range terms {
		b := &boundTerm{term: t, key: x.pairs.keys[keyName{app, t.key}]}
		for _, value := range t.values {
			if slot := x.pairs.get(b.key, value); slot != 0 {
				sets, series := x.pairs.at(slot).counts()
				b.pairs, b.sets, b.series = append(b.pairs, slot), b.sets+sets, b.series+series
			}
		}
		if slices.Sort(b.pairs); t.labelsOnly {
			b.series = 0
		}
		if !t.absent && b.pairs == nil {
			return nil
		} else if b.key != nil {
			bound = append(bound, b)
		}
	}
	return bound
}

// source is where the candidates for some terms come from: every series of some sets, and some other series.
type source struct {
	sets, series *roaring.Bitmap
	// class, if not 0, is the only class wanted of the sets.
	class uint32
	size  uint64 // about
}

func (x *index) union(b *boundTerm) source {
	var sets, series []*roaring.Bitmap
	var sole []uint32
	for _, slot := range b.pairs {
		if p := x.pairs.at(slot); p.more == nil {
			sole = append(sole, p.soleSet)
		} else if sets = append(sets, &p.more.sets); b.series > 0 {
			series = append(series, &p.more.series)
		}
	}
	if sole != nil {
		sets = append(sets, roaring.BitmapOf(sole...))
	}
	or := func(all []*roaring.Bitmap) *roaring.Bitmap {
		if len(all) == 1 { // shared, and so only read
			return all[0]
		}
		return roaring.FastOr(all...)
	}
	return source{sets: or(sets), series: or(series)}
}

// narrowest returns the smallest source for terms, of which at least one is not absent. The terms
// that only labels satisfy are intersected; the others are only compared with that.
func (x *index) narrowest(terms []*boundTerm) source {
	perSet := uint64(max(1, x.series.len()/max(1, x.sets.len())))
	var class uint32
	var onSets, others []*boundTerm
	for _, b := range terms {
		if b.key.name == "" && len(b.pairs) == 1 {
			class, perSet = b.pairs[0], 1
		}
		if b.absent {
			continue
		} else if b.series == 0 {
			onSets = append(onSets, b)
		} else {
			others = append(others, b)
		}
	}
	size := func(b *boundTerm) uint64 { return b.sets*perSet + b.series }
	bySize := func(a, b *boundTerm) int { return cmp.Compare(size(a), size(b)) }
	slices.SortFunc(onSets, bySize)
	slices.SortFunc(others, bySize)

	var best source
	if len(onSets) > 0 {
		best = x.union(onSets[0])
		for _, b := range onSets[1:] {
			if uint64(len(b.pairs)) <= best.sets.GetCardinality() {
				best.sets = roaring.And(best.sets, x.union(b).sets)
			}
		}
		best.size = best.sets.GetCardinality() * perSet
	}
	if len(others) > 0 && (len(onSets) == 0 || size(others[0]) < best.size) {
		best = x.union(others[0])
		best.size = size(others[0])
	}
	best.class = class
	return best
}

// each calls visit with the series of a source that satisfy terms, and returns how many it tested.
func (x *index) each(from source, terms []*boundTerm, visit func(slot uint32)) (tested int) {
	test := func(slot uint32) {
		tested++
		for _, b := range terms {
			pair := x.valueOf(slot, b.key, b.labelsOnly)
			if _, listed := slices.BinarySearch(b.pairs, pair); (b.absent && pair != 0) || (!b.absent && !listed) {
				return
			}
		}
		visit(slot)
	}
	var classID uint64
	if from.class != 0 {
		classID = x.series.at(x.pairs.at(from.class).more.series.Minimum()).id.Class
	}
	from.sets.Iterate(func(set uint32) bool {
		slot := x.sets.at(set).first
		if from.class != 0 {
			id := x.series.at(slot).id
			id.Class = classID
			if slot = x.get(id); slot != 0 {
				test(slot)
			}
			return true
		}
		for ; slot != 0; slot = x.series.at(slot).next {
			test(slot)
		}
		return true
	})
	from.series.Iterate(func(slot uint32) bool { test(slot); return true })
	return tested
}

// valuesFor returns the values that the series which satisfy terms have for a key, or all the key's
// values where those are fewer to go through.
func (x *index) valuesFor(app, name string, terms []term) (values []string) {
	k := x.pairs.keys[keyName{app, name}]
	if k == nil {
		return nil
	}
	pairs := &k.values
	if slices.ContainsFunc(terms, func(t term) bool { return !t.absent }) {
		bound := x.bind(app, terms)
		if bound == nil {
			return nil
		}
		if from := x.narrowest(bound); from.size < pairs.GetCardinality() {
			pairs = roaring.New()
			x.each(from, bound, func(slot uint32) { pairs.Add(x.valueOf(slot, k, false)) })
			pairs.Remove(0)
		}
	}
	pairs.Iterate(func(slot uint32) bool {
		values = append(values, x.pairs.at(slot).value)
		return true
	})
	return values
}
