package directory

import (
	"hash/maphash"
	"strings"

	"github.com/RoaringBitmap/roaring/v2"
)

// pairs interns each key and value of each app, and is the inverted index on them. A class is the value of the empty key.
type pairs struct {
	slots[pair]
	byText lookup
	seed   maphash.Seed
	keys   map[keyName]*key
}

type keyName struct{ app, name string }

type key struct {
	keyName
	// values is the slots of its pairs.
	values roaring.Bitmap
}

type pair struct {
	key   *key
	value string
	// The posting lists: the sets that have the pair as a label, and the series that have it as class or attribute.
	// Most values belong to one set alone, which takes no bitmap.
	soleSet uint32
	more    *postings
}

type postings struct{ sets, series roaring.Bitmap }

func (p *pair) postings() *postings {
	if p.more == nil {
		if p.more = new(postings); p.soleSet != 0 {
			p.more.sets.Add(p.soleSet)
			p.soleSet = 0
		}
	}
	return p.more
}

func (p *pair) counts() (sets, series uint64) {
	if p.more == nil {
		return uint64(min(1, p.soleSet)), 0
	}
	return p.more.sets.GetCardinality(), p.more.series.GetCardinality()
}

func (ps *pairs) hash(k *key, value string) uint32 {
	return uint32(maphash.String(ps.seed, value) ^ maphash.Comparable(ps.seed, k))
}

// get returns the slot of a pair, or 0. The key may be nil.
func (ps *pairs) get(k *key, value string) uint32 {
	return ps.byText.find(ps.hash(k, value), func(slot uint32) bool { p := ps.at(slot); return p.key == k && p.value == value })
}

// intern returns the slot of a pair, which must then be posted to. It keeps none of the caller's memory.
func (ps *pairs) intern(app, name, value string) uint32 {
	k := ps.keys[keyName{app, name}]
	if k == nil {
		k = &key{keyName: keyName{strings.Clone(app), strings.Clone(name)}}
		ps.keys[k.keyName] = k
	}
	slot := ps.get(k, value)
	if slot == 0 {
		slot = ps.add(pair{key: k, value: strings.Clone(value)})
		ps.byText.add(ps.hash(k, value), slot)
		k.values.Add(slot)
	}
	return slot
}

func (ps *pairs) postSet(slot, set uint32) {
	if p := ps.at(slot); p.more == nil && p.soleSet == 0 {
		p.soleSet = set
	} else {
		p.postings().sets.Add(set)
	}
}

func (ps *pairs) postSeries(slot, series uint32) { ps.at(slot).postings().series.Add(series) }

// unpost takes a set or a series, the other being 0, off a pair's lists, and forgets a pair that nothing has.
func (ps *pairs) unpost(slot, set, series uint32) {
	p := ps.at(slot)
	if p.more != nil {
		p.more.sets.Remove(set)
		if p.more.series.Remove(series); !p.more.sets.IsEmpty() || !p.more.series.IsEmpty() {
			return
		}
	}
	ps.byText.remove(ps.hash(p.key, p.value), slot)
	if p.key.values.Remove(slot); p.key.values.IsEmpty() {
		delete(ps.keys, p.key.keyName)
	}
	ps.remove(slot)
}
