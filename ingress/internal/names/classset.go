package names

import (
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
)

// ClassSet is a set of classes, by their ids. It takes no memory of its own until classes are added to those that it began with.
// The zero value is empty.
type ClassSet struct {
	first *record.Classes
	// slots, unless nil, is a hash table of all the ids, of which count are filled. The ids are keyed hashes already.
	// An empty slot holds the first id of first, which so needs none.
	slots []uint64
	count int
}

// NewClassSet returns the set of some classes, which must be one or more.
func NewClassSet(classes *record.Classes) ClassSet { return ClassSet{first: classes} }

// Empty reports whether the set has no class.
func (s *ClassSet) Empty() bool { return s.first == nil }

// Size returns the memory that the set does not share.
func (s *ClassSet) Size() int { return 8 * len(s.slots) }

// Includes reports whether the set, which must not be empty, has all of some classes.
func (s *ClassSet) Includes(classes *record.Classes) bool {
	if s.slots == nil || s.first == classes {
		return Includes(s.first, classes)
	}
	for _, id := range classes.IDs {
		if *s.slot(id) != id {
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
	if s.slots == nil {
		s.resize(8, s.first.IDs)
	}
	s.add(classes.IDs)
}

func (s *ClassSet) add(ids []uint64) {
	for _, id := range ids {
		slot := s.slot(id)
		if *slot == id {
			continue
		}
		*slot = id
		s.count++
		if s.count > len(s.slots)/8*7 {
			s.resize(2*len(s.slots), s.slots)
		}
	}
}

// resize makes a new table of some ids.
func (s *ClassSet) resize(length int, ids []uint64) {
	s.slots = slices.Repeat(s.first.IDs[:1], length)
	s.count = 0
	s.add(ids)
}

// slot returns where an id is, or the empty slot where it belongs.
func (s *ClassSet) slot(id uint64) *uint64 {
	empty := s.first.IDs[0]
	mask := uint64(len(s.slots) - 1)
	for i := id >> 1; ; i++ { // the lowest bit is nearly always 0
		if slot := &s.slots[i&mask]; *slot == id || *slot == empty {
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
