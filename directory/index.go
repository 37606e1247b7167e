package directory

import (
	"hash/maphash"
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// index holds the series. Those that have the same labels share one set of them, as the many
// classes of one device do.
type index struct {
	series slots[series]
	byID   lookup
	sets   slots[labelSet]
	// setsByID finds a set by its labels id.
	setsByID lookup
	pairs    pairs
	// attributes holds the pairs of the series that have any, in the order of their keys.
	attributes map[uint32][]uint32
}

type series struct {
	id keys.ID
	// class is a pair. The series of one set form a list.
	set, class, next, previous uint32
	activity                   int64
	// changed is one past the offset of its last change, or 0 if it is as it was loaded.
	changed int64
}

type labelSet struct {
	pairs []uint32 // in the order of their keys
	first uint32   // series
}

func newIndex() index {
	return index{pairs: pairs{seed: maphash.MakeSeed(), keys: map[keyName]*key{}}, attributes: map[uint32][]uint32{}}
}

func hashOf(id keys.ID) uint32 { return uint32((id.Class ^ id.Labels) >> 32) }

// get returns the slot of a series, or 0.
func (x *index) get(id keys.ID) uint32 {
	return x.byID.find(hashOf(id), func(slot uint32) bool { return x.series.at(slot).id == id })
}

// setOf returns the slot of the set with that labels id, or 0.
func (x *index) setOf(labels uint64) uint32 {
	return x.setsByID.find(uint32(labels>>32), func(set uint32) bool { return x.series.at(x.sets.at(set).first).id.Labels == labels })
}

// addSet adds a set, to which a series must be added next.
func (x *index) addSet(id uint64, app string, labels gts.Labels) uint32 {
	set := x.sets.add(labelSet{pairs: make([]uint32, len(labels))})
	for i, l := range labels {
		pair := x.pairs.intern(app, l.Key, l.Value)
		x.sets.at(set).pairs[i] = pair
		x.pairs.postSet(pair, set)
	}
	x.setsByID.add(uint32(id>>32), set)
	return set
}

func (x *index) addSeries(id keys.ID, set, class uint32) uint32 {
	labels := x.sets.at(set)
	slot := x.series.add(series{id: id, set: set, class: class, next: labels.first})
	if labels.first != 0 {
		x.series.at(labels.first).previous = slot
	}
	labels.first = slot
	x.byID.add(hashOf(id), slot)
	x.pairs.postSeries(class, slot)
	return slot
}

// add adds a series that is not there.
func (x *index) add(s *record.Series) {
	set := x.setOf(s.ID.Labels)
	if set == 0 {
		set = x.addSet(s.ID.Labels, s.App, s.Labels)
	}
	slot := x.addSeries(s.ID, set, x.pairs.intern(s.App, "", s.Class))
	x.series.at(slot).activity = s.LastActivity
	x.setAttributes(slot, s.Attributes)
}

func (x *index) remove(slot uint32) {
	x.setAttributes(slot, nil)
	s := *x.series.at(slot)
	labels := x.sets.at(s.set)
	if s.next != 0 {
		x.series.at(s.next).previous = s.previous
	}
	if s.previous != 0 {
		x.series.at(s.previous).next = s.next
	} else if labels.first = s.next; s.next == 0 {
		for _, pair := range labels.pairs {
			x.pairs.unpost(pair, s.set, 0)
		}
		x.setsByID.remove(uint32(s.id.Labels>>32), s.set)
		x.sets.remove(s.set)
	}
	x.pairs.unpost(s.class, 0, slot)
	x.byID.remove(hashOf(s.id), slot)
	x.series.remove(slot)
}

func (x *index) app(s *series) string { return x.pairs.at(s.class).key.app }

func (x *index) setAttributes(slot uint32, attributes gts.Labels) {
	old := x.attributes[slot]
	var pairs []uint32
	for _, l := range attributes {
		pairs = append(pairs, x.pairs.intern(x.app(x.series.at(slot)), l.Key, l.Value))
		x.pairs.postSeries(pairs[len(pairs)-1], slot)
	}
	for _, pair := range old {
		if !slices.Contains(pairs, pair) {
			x.pairs.unpost(pair, 0, slot)
		}
	}
	if pairs != nil {
		x.attributes[slot] = pairs
	} else if old != nil {
		delete(x.attributes, slot)
	}
}

func (x *index) labelsOf(pairs []uint32) gts.Labels {
	if len(pairs) == 0 {
		return nil
	}
	labels := make(gts.Labels, len(pairs))
	for i, slot := range pairs {
		p := x.pairs.at(slot)
		labels[i] = gts.Label{Key: p.key.name, Value: p.value}
	}
	return labels
}

// describe returns a series in the form that others use.
func (x *index) describe(slot uint32) record.Series {
	s := x.series.at(slot)
	return record.Series{ID: s.id, Series: gts.Series{
		App: x.app(s), Class: x.pairs.at(s.class).value,
		Labels: x.labelsOf(x.sets.at(s.set).pairs), Attributes: x.labelsOf(x.attributes[slot]), LastActivity: s.activity,
	}}
}

// valueOf returns the pair that a series has for a key, or 0. Attributes count unless labelsOnly.
func (x *index) valueOf(slot uint32, k *key, labelsOnly bool) uint32 {
	s := x.series.at(slot)
	if k.name == "" {
		return s.class
	}
	for _, pair := range x.sets.at(s.set).pairs {
		if x.pairs.at(pair).key == k {
			return pair
		}
	}
	if !labelsOnly {
		for _, pair := range x.attributes[slot] {
			if x.pairs.at(pair).key == k {
				return pair
			}
		}
	}
	return 0
}
