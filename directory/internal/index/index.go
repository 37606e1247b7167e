// Package index holds series in memory, and finds them by id, by selector and by name.
//
// It is an inverted index in which the series that have the same labels share one set of them, as the many classes
// of one device do. It relies on a class id standing for one class of one app. Labels whose ids collide are kept apart.
//
// An Index has no lock of its own. Any number of goroutines may read it while none changes it. The reads that can take
// long are given the caller's lock, and hold it for a slice of their work at a time.
package index

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Index is a set of series.
type Index struct {
	series     slots[series]
	seriesByID lookup
	sets       slots[labelSet]
	// setsByID finds a set by its labels id.
	setsByID lookup
	pairs    pairs
	// attributes holds the pairs of the series that have any, in the order of their keys.
	attributes map[uint32][]uint32
	undated    roaring.Bitmap
	// labelCount is the number of pairs in all sets and attributes.
	labelCount int
	// recentClasses spares most additions the lookup of their class by name. A class id picks the entry.
	recentClasses [256]recentClass
	// sliceSteps is how many series, sets or values a walk looks at before it lets go of the lock.
	sliceSteps int
	// fewestRemembered is how many values a condition must be tested on for its verdicts to be kept.
	fewestRemembered uint64
	walks            walks
}

// Ref stands for a series of an Index, until that series is removed.
type Ref uint32

// None is the Ref of no series.
const None Ref = 0

type series struct {
	id    keys.ID
	set   uint32
	class uint32 // a pair
	// The series of one set form a list.
	next, previous uint32
	State
}

// State is what changes in a series, beside its attributes.
type State struct {
	// Activity is its last, in milliseconds.
	Activity int64
	// The others are the caller's, and start at 0.
	Revision int64
	Listed   keys.Version
}

type labelSet struct {
	pairs []uint32 // in the order of their keys
	first uint32   // the head of its list of series
	SetState
}

type recentClass struct {
	id   uint64
	pair uint32 // 0 if the entry is empty
}

// New returns an empty index.
func New() *Index {
	return &Index{pairs: newPairs(), attributes: map[uint32][]uint32{}, sliceSteps: 512, fewestRemembered: 1024}
}

// Ids are keyed hashes, so any 32 of their bits will do, but for the lowest, which a shard's series have in common.
func seriesHash(id keys.ID) uint32   { return uint32((id.Class ^ id.Labels) >> 32) }
func setHash(labelsID uint64) uint32 { return uint32(labelsID >> 32) }

// Get returns the series with that id, or None.
func (x *Index) Get(id keys.ID) Ref {
	return Ref(x.seriesByID.find(seriesHash(id), func(slot uint32) bool { return x.series.at(slot).id == id }))
}

// Series returns a copy of a series.
func (x *Index) Series(ref Ref) (copied gts.Series) {
	x.CopySeries(ref, &copied, nil)
	return copied
}

// CopySeries sets out to a copy of a series. It appends the labels to room, which it returns.
func (x *Index) CopySeries(ref Ref, out *gts.Series, room gts.Labels) gts.Labels {
	s := x.series.at(uint32(ref))
	class := x.pairs.at(s.class)
	out.App = class.key.app
	out.Class = class.value
	out.LastActivity = s.Activity
	out.Attributes = x.Attributes(ref)
	out.Labels = nil
	if pairs := x.sets.at(s.set).pairs; len(pairs) > 0 {
		room = x.pairs.appendLabels(room, pairs)
		out.Labels = slices.Clip(room[len(room)-len(pairs):])
	}
	return room
}

// Current returns the series of a match as it is now, or None.
func (x *Index) Current(m Match) Ref {
	if m.Ref != None && x.ID(m.Ref) == m.ID {
		return m.Ref
	}
	return x.Get(m.ID)
}

// Attributes returns a copy of a series' attributes.
func (x *Index) Attributes(ref Ref) gts.Labels {
	if len(x.attributes) == 0 {
		return nil
	}
	return x.pairs.labels(x.attributes[uint32(ref)])
}

// ID returns a series' id.
func (x *Index) ID(ref Ref) keys.ID { return x.series.at(uint32(ref)).id }

// State returns a series' state, for the caller to read or change.
func (x *Index) State(ref Ref) *State { return &x.series.at(uint32(ref)).State }

// Undated returns the series that may have points at any time, whatever the dates of their sets. The caller adds and removes them.
func (x *Index) Undated() *roaring.Bitmap { return &x.undated }

// Add adds a series that the index does not hold. It keeps none of the caller's memory.
func (x *Index) Add(id keys.ID, s *gts.Series) Ref {
	set := x.setsByID.find(setHash(id.Labels), func(set uint32) bool {
		first := Ref(x.sets.at(set).first)
		return x.ID(first).Labels == id.Labels && x.HasLabels(first, s.App, s.Labels)
	})
	if set == 0 {
		set = x.addSet(id.Labels, s.App, s.Labels)
	}
	ref := x.addToSet(set, id, s.App, s.Class)
	x.State(ref).Activity = s.LastActivity
	if len(s.Attributes) > 0 {
		x.setAttributes(uint32(ref), s.App, s.Attributes)
	}
	return ref
}

// AddBeside is Add for a series without attributes that has the app and the labels of another. It costs less.
func (x *Index) AddBeside(other Ref, classID uint64, class string) Ref {
	s := x.series.at(uint32(other))
	return x.addToSet(s.set, keys.ID{Class: classID, Labels: s.id.Labels}, x.appOf(uint32(other)), class)
}

func (x *Index) addToSet(set uint32, id keys.ID, app, className string) Ref {
	class := x.internClass(id.Class, app, className)
	labels := x.sets.at(set)
	lastSlot := x.series.last
	slot := x.series.add(series{id: id, set: set, class: class, next: labels.first})
	if slot <= lastSlot {
		x.walks.each(func(w *walk) { w.replaced.Add(slot) })
	}
	if labels.first != 0 {
		x.series.at(labels.first).previous = slot
	}
	labels.first = slot
	x.seriesByID.add(seriesHash(id), slot)
	x.pairs.postSeries(class, slot)
	return Ref(slot)
}

// HasLabels reports whether a series has that app and those very labels.
func (x *Index) HasLabels(ref Ref, app string, labels gts.Labels) bool {
	pairs := x.sets.at(x.series.at(uint32(ref)).set).pairs
	return x.appOf(uint32(ref)) == app && slices.EqualFunc(pairs, labels, func(slot uint32, l gts.Label) bool {
		p := x.pairs.at(slot)
		return p.key.name == l.Key && p.value == l.Value
	})
}

// addSet adds a set, to which a series must be added next.
func (x *Index) addSet(labelsID uint64, app string, labels gts.Labels) uint32 {
	pairs := make([]uint32, len(labels))
	set := x.sets.add(labelSet{pairs: pairs, SetState: SetState{Dates: gts.Nothing(), Posted: gts.Nothing()}})
	x.labelCount += len(pairs)
	for i, l := range labels {
		pairs[i] = x.pairs.intern(app, l.Key, l.Value)
		x.pairs.postSet(pairs[i], set)
	}
	x.setsByID.add(setHash(labelsID), set)
	return set
}

func (x *Index) recentClassFor(classID uint64) *recentClass {
	return &x.recentClasses[(classID>>32)%uint64(len(x.recentClasses))]
}

// internClass returns the pair of a class, to which a series must be posted next.
func (x *Index) internClass(classID uint64, app, name string) uint32 {
	recent := x.recentClassFor(classID)
	if recent.pair == 0 || recent.id != classID {
		*recent = recentClass{id: classID, pair: x.pairs.intern(app, classKey, name)}
	}
	return recent.pair
}

// Remove removes a series, and every name that no other series has.
func (x *Index) Remove(ref Ref) {
	slot := uint32(ref)
	s := *x.series.at(slot)
	x.setAttributes(slot, x.appOf(slot), nil)
	x.walks.each(func(w *walk) {
		if w.next == slot {
			w.next = s.next
		}
	})

	labels := x.sets.at(s.set)
	if s.next != 0 {
		x.series.at(s.next).previous = s.previous
	}
	if s.previous != 0 {
		x.series.at(s.previous).next = s.next
	} else {
		labels.first = s.next
	}
	if labels.first == 0 {
		x.removeSet(s.id.Labels, s.set)
	}

	x.pairs.unpostSeries(s.class, slot)
	*x.recentClassFor(s.id.Class) = recentClass{} // the pair may be gone
	x.seriesByID.remove(seriesHash(s.id), slot)
	x.undated.Remove(slot)
	x.series.remove(slot)
}

func (x *Index) removeSet(labelsID uint64, set uint32) {
	for _, pair := range x.sets.at(set).pairs {
		x.pairs.unpostSet(pair, set)
	}
	x.labelCount -= len(x.sets.at(set).pairs)
	x.setsByID.remove(setHash(labelsID), set)
	x.sets.remove(set)
	x.walks.each(func(w *walk) {
		if w.scope != nil {
			w.scope.Remove(set)
		}
	})
}

// SetAttributes replaces a series' attributes. It keeps none of the caller's memory.
func (x *Index) SetAttributes(ref Ref, attributes gts.Labels) {
	slot := uint32(ref)
	app := x.appOf(slot)
	x.setAttributes(slot, app, attributes)
	x.walks.each(func(w *walk) {
		if w.app == app {
			w.edited.Add(slot)
		}
	})
}

func (x *Index) appOf(slot uint32) string { return x.pairs.at(x.series.at(slot).class).key.app }

func (x *Index) setAttributes(slot uint32, app string, attributes gts.Labels) {
	var pairs []uint32
	for _, l := range attributes {
		pair := x.pairs.intern(app, l.Key, l.Value)
		x.pairs.postSeries(pair, slot)
		pairs = append(pairs, pair)
	}
	for _, old := range x.attributes[slot] {
		if !slices.Contains(pairs, old) {
			x.pairs.unpostSeries(old, slot)
		}
	}
	x.labelCount += len(pairs) - len(x.attributes[slot])
	if pairs == nil {
		delete(x.attributes, slot)
		return
	}
	x.attributes[slot] = pairs
}

// pairOf returns the pair that a series has for a key, or 0. A label hides an attribute.
func (x *Index) pairOf(slot uint32, k *key, labelsOnly bool) uint32 {
	s := x.series.at(slot)
	if k.name == classKey {
		return s.class
	}
	pair := x.pairs.withKey(x.sets.at(s.set).pairs, k)
	if pair != 0 || labelsOnly {
		return pair
	}
	return x.pairs.withKey(x.attributes[slot], k)
}
