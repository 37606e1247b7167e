package index

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"

	"github.com/weftdb/weft/pkg/gts"
)

// classKey is the key of which classes are the values.
const classKey = ""

// pairs interns each key and value of each app, and is the inverted index on them.
type pairs struct {
	slots  slots[pair]
	byText lookup
	seed   maphash.Seed
	keys   map[keyName]*key
	// bytes is the sum of those of its keys and pairs.
	bytes int
}

type keyName struct{ app, name string }

type key struct {
	keyName
	// values is the slots of its pairs.
	values   roaring.Bitmap
	verdicts verdictList
}

// pair is a key with one value. Most values belong to one set alone, which is then soleSet, and take no postings.
type pair struct {
	key      *key
	value    string
	soleSet  uint32
	postings *postings
}

// postings is the sets that have a pair as a label, and the series that have it as class or attribute.
type postings struct{ sets, series roaring.Bitmap }

// ensurePostings returns a pair's postings, to which it moves a sole set.
func (ps *pairs) ensurePostings(p *pair) *postings {
	if p.postings != nil {
		return p.postings
	}
	p.postings = new(postings)
	ps.bytes += postingsBytes
	if p.soleSet != 0 {
		p.postings.sets.Add(p.soleSet)
		p.soleSet = 0
	}
	return p.postings
}

// counts returns how many sets and series the pair is posted to.
func (p *pair) counts() (sets, series uint64) {
	if p.postings == nil {
		return 1, 0
	}
	return p.postings.sets.GetCardinality(), p.postings.series.GetCardinality()
}

// sets returns the sets that have the pair as a label: a bitmap that must not be changed, or else one set, or neither.
func (p *pair) sets() (many *roaring.Bitmap, sole uint32) {
	if p.postings == nil {
		return nil, p.soleSet
	}
	return &p.postings.sets, 0
}

// series is like sets, for the series that have the pair as class or attribute.
func (p *pair) series() (many *roaring.Bitmap, sole uint32) {
	if p.postings == nil {
		return nil, 0
	}
	return &p.postings.series, 0
}

func newPairs() pairs { return pairs{seed: maphash.MakeSeed(), keys: map[keyName]*key{}} }

func (ps *pairs) at(slot uint32) *pair { return ps.slots.at(slot) }

// key returns nil if no series of the app has the key.
func (ps *pairs) key(app, name string) *key { return ps.keys[keyName{app: app, name: name}] }

func (ps *pairs) hash(k *key, value string) uint32 {
	return uint32(maphash.String(ps.seed, value) ^ maphash.Comparable(ps.seed, k))
}

// get returns the slot of a pair, or 0. The key may be nil.
func (ps *pairs) get(k *key, value string) uint32 {
	return ps.byText.find(ps.hash(k, value), func(slot uint32) bool {
		p := ps.at(slot)
		return p.key == k && p.value == value
	})
}

// withKey returns the one of some pairs that has a key, or 0.
func (ps *pairs) withKey(slots []uint32, k *key) uint32 {
	for _, slot := range slots {
		if ps.at(slot).key == k {
			return slot
		}
	}
	return 0
}

// labels returns the text of some pairs, or nil for none.
func (ps *pairs) labels(slots []uint32) gts.Labels {
	if len(slots) == 0 {
		return nil
	}
	return ps.appendLabels(nil, slots)
}

func (ps *pairs) appendLabels(labels gts.Labels, slots []uint32) gts.Labels {
	labels = slices.Grow(labels, len(slots))
	for _, slot := range slots {
		p := ps.at(slot)
		labels = append(labels, gts.Label{Key: p.key.name, Value: p.value})
	}
	return labels
}

// intern returns the slot of a pair, which must be posted to next. It keeps none of the caller's memory.
func (ps *pairs) intern(app, name, value string) uint32 {
	k := ps.key(app, name)
	if k == nil {
		k = &key{keyName: keyName{app: strings.Clone(app), name: strings.Clone(name)}}
		ps.keys[k.keyName] = k
		ps.bytes += k.bytes()
	}
	slot := ps.get(k, value)
	if slot == 0 {
		slot = ps.slots.add(pair{key: k, value: strings.Clone(value)})
		ps.byText.add(ps.hash(k, value), slot)
		k.values.Add(slot)
		ps.bytes += textBytes(value)
	}
	return slot
}

func (ps *pairs) postSet(slot, set uint32) {
	p := ps.at(slot)
	if p.postings == nil && p.soleSet == 0 {
		p.soleSet = set
		return
	}
	ps.ensurePostings(p).sets.Add(set)
}

func (ps *pairs) postSeries(slot, series uint32) { ps.ensurePostings(ps.at(slot)).series.Add(series) }

// unpostSet undoes postSet, and forgets a pair that nothing has.
func (ps *pairs) unpostSet(slot, set uint32) {
	p := ps.at(slot)
	if p.postings == nil {
		ps.forget(slot)
		return
	}
	p.postings.sets.Remove(set)
	ps.forgetIfUnused(slot)
}

// unpostSeries undoes postSeries, and forgets a pair that nothing has.
func (ps *pairs) unpostSeries(slot, series uint32) {
	ps.at(slot).postings.series.Remove(series)
	ps.forgetIfUnused(slot)
}

func (ps *pairs) forgetIfUnused(slot uint32) {
	if posted := ps.at(slot).postings; posted.sets.IsEmpty() && posted.series.IsEmpty() {
		ps.forget(slot)
	}
}

func (ps *pairs) forget(slot uint32) {
	p := ps.at(slot)
	ps.byText.remove(ps.hash(p.key, p.value), slot)
	p.key.values.Remove(slot)
	p.key.verdicts.forget(slot)
	if p.key.values.IsEmpty() {
		delete(ps.keys, p.key.keyName)
		ps.bytes -= p.key.bytes()
	}
	ps.bytes -= p.bytes()
	ps.slots.remove(slot)
}
