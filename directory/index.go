package directory

import (
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/record"
)

// index holds the series, and for each app, key and value the slots of those that have them.
// Labels and attributes are indexed together, and the class under the empty key.
// A series in it is never changed, only replaced.
type index struct {
	slots []*record.Series
	free  []uint32
	byID  map[keys.ID]uint32
	apps  map[string]*appIndex
}

type appIndex struct {
	name string
	all  roaring.Bitmap
	keys map[string]*keyIndex
}

type keyIndex struct {
	name   string
	values map[string]*posting
}

// posting also interns its value: every series shares that one string.
type posting struct {
	value string
	slots roaring.Bitmap
}

func newIndex() index { return index{byID: map[keys.ID]uint32{}, apps: map[string]*appIndex{}} }

func (x *index) get(id keys.ID) *record.Series {
	if slot, ok := x.byID[id]; ok {
		return x.slots[slot]
	}
	return nil
}

// replace puts changed, which nobody else may hold yet, in the place of old. Either may be nil.
// It returns the change in the number of series.
func (x *index) replace(old, changed *record.Series) int64 {
	switch {
	case old == nil:
		x.add(changed)
		return 1
	case changed == nil:
		x.remove(old)
		return -1
	}
	slot, app := x.byID[old.ID], x.apps[old.App]
	if slices.Equal(old.Attributes, changed.Attributes) {
		changed.Attributes = old.Attributes
	} else {
		app.unpost(slot, old.Attributes...)
		app.post(slot, changed.Attributes)
	}
	x.slots[slot] = changed
	return 0
}

func (x *index) add(s *record.Series) {
	slot := uint32(len(x.slots))
	if n := len(x.free); n > 0 {
		slot, x.free = x.free[n-1], x.free[:n-1]
	} else {
		x.slots = append(x.slots, nil)
	}
	app := x.apps[s.App]
	if app == nil {
		app = &appIndex{name: s.App, keys: map[string]*keyIndex{}}
		x.apps[s.App] = app
	}
	class := gts.Labels{{Value: s.Class}}
	app.post(slot, class)
	app.post(slot, s.Labels)
	app.post(slot, s.Attributes)
	app.all.Add(slot)
	s.App, s.Class = app.name, class[0].Value
	x.slots[slot], x.byID[s.ID] = s, slot
}

func (x *index) remove(s *record.Series) {
	slot, app := x.byID[s.ID], x.apps[s.App]
	app.unpost(slot, gts.Label{Value: s.Class})
	app.unpost(slot, s.Labels...)
	app.unpost(slot, s.Attributes...)
	if app.all.Remove(slot); app.all.IsEmpty() {
		delete(x.apps, s.App)
	}
	delete(x.byID, s.ID)
	x.slots[slot], x.free = nil, append(x.free, slot)
}

// post adds a slot under each pair, and replaces the pair's strings with the shared ones.
func (a *appIndex) post(slot uint32, pairs gts.Labels) {
	for i, l := range pairs {
		key := a.keys[l.Key]
		if key == nil {
			key = &keyIndex{l.Key, map[string]*posting{}}
			a.keys[l.Key] = key
		}
		p := key.values[l.Value]
		if p == nil {
			p = &posting{value: l.Value}
			key.values[l.Value] = p
		}
		p.slots.Add(slot)
		pairs[i] = gts.Label{Key: key.name, Value: p.value}
	}
}

func (a *appIndex) unpost(slot uint32, pairs ...gts.Label) {
	for _, l := range pairs {
		key := a.keys[l.Key]
		p := key.values[l.Value]
		if p.slots.Remove(slot); p.slots.IsEmpty() {
			delete(key.values, l.Value)
		}
		if len(key.values) == 0 {
			delete(a.keys, l.Key)
		}
	}
}

// values returns the postings of a key, by value.
func (a *appIndex) values(key string) map[string]*posting {
	if k := a.keys[key]; k != nil {
		return k.values
	}
	return nil
}

// union returns the slots that have key with any of those values. It must not be changed.
func (a *appIndex) union(key string, values []string) *roaring.Bitmap {
	var sets []*roaring.Bitmap
	postings := a.values(key)
	for _, value := range values {
		if p := postings[value]; p != nil {
			sets = append(sets, &p.slots)
		}
	}
	if len(sets) == 1 {
		return sets[0]
	}
	return roaring.FastOr(sets...)
}
