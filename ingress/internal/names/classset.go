package names

import (
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
)

// ClassSet is a set of classes, by their ids. It takes no memory of its own until classes are added to those that it began with.
// The zero value is empty.
type ClassSet struct {
	first *record.Classes
	// all is nil until the set has more than first.
	all *idTable
}

// NewClassSet returns the set of some classes, which must be one or more.
func NewClassSet(classes *record.Classes) ClassSet { return ClassSet{first: classes} }

// Empty reports whether the set has no class.
func (s *ClassSet) Empty() bool { return s.first == nil }

// Size returns the memory that the set does not share.
func (s *ClassSet) Size() int {
	if s.all == nil {
		return 0
	}
	return idTableOverhead + 8*len(s.all.slots)
}

// Includes reports whether the set, which must not be empty, has all of some classes.
func (s *ClassSet) Includes(classes *record.Classes) bool {
	if s.all == nil || s.first == classes {
		return Includes(s.first, classes)
	}
	for _, id := range classes.IDs {
		if *s.all.slot(id) != id {
			return false
		}
	}
	return true
}

// Add adds classes to a set that is not empty.
func (s *ClassSet) Add(classes *record.Classes) {
	if s.Includes(classes) {
		return
	}
	if s.all == nil {
		s.all = &idTable{empty: s.first.IDs[0]}
		s.all.resize(8, s.first.IDs)
	}
	s.all.add(classes.IDs)
}

// idTableOverhead is about what an idTable costs beside its slots.
const idTableOverhead = 48

// idTable is a hash table of ids, which are keyed hashes already.
type idTable struct {
	slots []uint64
	count int // of the slots that are filled
	// empty is one of the ids. An empty slot holds it, so it needs none.
	empty uint64
}

func (t *idTable) add(ids []uint64) {
	for _, id := range ids {
		slot := t.slot(id)
		if *slot == id {
			continue
		}
		*slot = id
		t.count++
		if t.count > len(t.slots)/8*7 {
			t.resize(2*len(t.slots), t.slots)
		}
	}
}

// resize makes new slots, with some ids.
func (t *idTable) resize(length int, ids []uint64) {
	t.slots = slices.Repeat([]uint64{t.empty}, length)
	t.count = 0
	t.add(ids)
}

// slot returns where an id is, or the empty slot where it belongs.
func (t *idTable) slot(id uint64) *uint64 {
	mask := uint64(len(t.slots) - 1)
	for i := id >> 1; ; i++ { // the lowest bit is nearly always 0
		if slot := &t.slots[i&mask]; *slot == id || *slot == t.empty {
			return slot
		}
	}
}

// Includes reports whether all has every class of some. Only the ids of either count.
func Includes(all, some *record.Classes) bool {
	const short = 16
	switch {
	case all == some:
		return true
	case len(all.IDs) <= short:
		for _, id := range some.IDs {
			if !slices.Contains(all.IDs, id) {
				return false
			}
		}
		return true
	case findsAll(all.IDs, some.IDs) || slices.Equal(all.IDs, some.IDs):
		return true
	}
	return !slices.IsSorted(all.IDs) && findsAll(slices.Sorted(slices.Values(all.IDs)), some.IDs)
}

// findsAll reports whether a binary search finds each of some ids. Unless all is sorted, it may miss any.
func findsAll(all, some []uint64) bool {
	for _, id := range some {
		if _, found := slices.BinarySearch(all, id); !found {
			return false
		}
	}
	return true
}
