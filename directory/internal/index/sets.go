package index

import (
	"iter"

	"github.com/weftdb/weft/pkg/gts"
)

// SetState is what the series that have the same labels share. It goes with the last of them.
type SetState struct {
	// Whole and Posted are the caller's. They start as false and empty.
	Whole  bool
	Posted gts.Span
	// Dates holds the times of their points, as far as the caller has told the index.
	Dates gts.Span
}

// SetOf returns the state of a series' set, for the caller to read or change.
func (x *Index) SetOf(ref Ref) *SetState { return &x.sets.at(x.series.at(uint32(ref)).set).SetState }

// Sets gives a series of each set that has a labels id. The index must not gain or lose a series meanwhile.
func (x *Index) Sets(labelsID uint64) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		x.setsByID.find(setHash(labelsID), func(set uint32) bool {
			first := Ref(x.sets.at(set).first)
			return x.ID(first).Labels == labelsID && !yield(first)
		})
	}
}

// Members gives the series of the set that one is in, itself included. The caller may remove the one that it is given.
func (x *Index) Members(ref Ref) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		for slot := x.sets.at(x.series.at(uint32(ref)).set).first; slot != 0; {
			next := x.series.at(slot).next
			if !yield(Ref(slot)) {
				return
			}
			slot = next
		}
	}
}

// Class returns a series' class.
func (x *Index) Class(ref Ref) string { return x.pairs.at(x.series.at(uint32(ref)).class).value }

// SetCursor is a place among the sets of an index. The zero value is before the first.
type SetCursor uint32

// VisitSets gives visit a series of each of the next few sets, which it may remove, and moves the cursor past them.
// It reports whether any are left. The index may change between calls: a set that it has throughout is visited once.
func (x *Index) VisitSets(cursor *SetCursor, visit func(Ref)) (more bool) {
	for range x.sliceSteps {
		if uint32(*cursor) >= x.sets.last {
			return false
		}
		*cursor++
		if first := x.sets.at(uint32(*cursor)).first; first != 0 {
			visit(Ref(first))
		}
	}
	return true
}
