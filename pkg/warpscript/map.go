package warpscript

import (
	"maps"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// Entry is a key and its value.
type Entry struct{ Key, Value any }

// Map takes keys of any type, which are the same if they are Equal. The zero value is empty, and keeps the order of
// insertion. A function that changes one calls Stack.Mutable first.
type Map struct {
	Frozen bool

	entries []Entry // a removed one has the key removed{}
	index   map[any]int
	// buckets, unless 0, is the size of the table of Java's HashMap, whose order it then keeps.
	buckets int
}

type removed struct{}

// NewMap returns a map of key, value, key, value.
func NewMap(pairs ...any) *Map { return new(Map).with(pairs) }

// NewHashMap is NewMap for a map in the order of Java's HashMap.
func NewHashMap(pairs ...any) *Map { return (&Map{buckets: 16}).with(pairs) }

// NewHashMapOfCapacity returns an empty one that Java made with an initial capacity, on which its order depends.
func NewHashMapOfCapacity(capacity int) *Map {
	m := &Map{buckets: 1}
	for m.buckets < min(capacity, 1<<30) {
		m.buckets *= 2
	}
	return m
}

func (m *Map) with(pairs []any) *Map {
	for i := 0; i < len(pairs); i += 2 {
		m.Put(pairs[i], pairs[i+1])
	}
	return m
}

// MapOfLabels returns labels or attributes as a script sees them.
func MapOfLabels(labels gts.Labels) *Map {
	m := NewHashMap()
	for _, l := range labels {
		m.Put(l.Key, l.Value)
	}
	return m
}

// Clone returns a copy that can be changed, and keeps its order in the same way.
func (m *Map) Clone() *Map {
	entries := slices.Clone(m.live())
	return &Map{entries: entries, index: maps.Clone(m.index), buckets: m.buckets}
}

// Clear removes every entry. From then on the map keeps the order of insertion.
func (m *Map) Clear() { m.entries, m.index, m.buckets = nil, nil, 0 }

// Len returns the number of entries.
func (m *Map) Len() int { return len(m.index) }

// Get returns the value of a key.
func (m *Map) Get(key any) (any, bool) {
	if i, ok := m.index[keyOf(key)]; ok {
		return m.entries[i].Value, true
	}
	return nil, false
}

// Value returns the value of a key, or nil.
func (m *Map) Value(key any) any {
	v, _ := m.Get(key)
	return v
}

// Put sets the value of a key, which keeps its place, and reports whether the key is new.
func (m *Map) Put(key, value any) bool {
	k := keyOf(key)
	if i, ok := m.index[k]; ok {
		m.entries[i].Value = value
		return false
	} else if m.index == nil {
		m.index = map[any]int{}
	}
	if m.index[k], m.entries = len(m.entries), append(m.entries, Entry{key, value}); m.buckets > 0 && isCrowded(m.Len(), m.buckets) {
		m.buckets *= 2
	}
	return true
}

// Remove removes a key, and returns its value.
func (m *Map) Remove(key any) (value any, ok bool) {
	k := keyOf(key)
	i, ok := m.index[k]
	if !ok {
		return nil, false
	}
	value, m.entries[i] = m.entries[i].Value, Entry{Key: removed{}}
	if delete(m.index, k); len(m.entries) > 2*m.Len()+8 {
		m.live()
	}
	return value, true
}

// live returns the entries in the order of insertion, having closed the gaps. They belong to the map.
func (m *Map) live() []Entry {
	if len(m.entries) > m.Len() {
		moved, kept := make([]int, len(m.entries)), make([]Entry, 0, m.Len())
		for i, e := range m.entries {
			if _, gone := e.Key.(removed); !gone {
				moved[i], kept = len(kept), append(kept, e)
			}
		}
		for k, i := range m.index {
			m.index[k] = moved[i]
		}
		m.entries = kept
	}
	return m.entries
}

// Entries returns a copy of the entries, in the map's order.
func (m *Map) Entries() []Entry {
	entries := slices.Clone(m.live())
	if m.buckets == 0 {
		return entries
	}
	hashes := make([]int32, len(entries))
	for i, e := range entries {
		hashes[i] = JavaHash(e.Key)
	}
	for i, place := range tableOrder(hashes, m.buckets) {
		entries[i] = m.entries[place]
	}
	return entries
}

// HashOrder returns the indexes of some distinct keys, which have those hashes, in the order that they would have in a
// NewHashMapOfCapacity to which they were added in turn.
func HashOrder(hashes []int32, capacity int) []int {
	buckets := NewHashMapOfCapacity(capacity).buckets
	for isCrowded(len(hashes), buckets) {
		buckets *= 2
	}
	return tableOrder(hashes, buckets)
}

func isCrowded(entries, buckets int) bool { return 4*entries > 3*buckets }

// tableOrder returns the indexes of some hashes, by their buckets in a table of that size, and within a bucket as they come.
func tableOrder(hashes []int32, buckets int) []int {
	const indexBits = 32
	order := make([]int, len(hashes))
	for i, hash := range hashes {
		h := uint32(hash)
		bucket := int(h^h>>16) & (buckets - 1)
		order[i] = bucket<<indexBits | i
	}
	slices.Sort(order)
	for i := range order {
		order[i] &= 1<<indexBits - 1
	}
	return order
}

// HashOfLabels returns the JavaHash of their MapOfLabels.
func HashOfLabels(labels gts.Labels) (hash int32) {
	for _, l := range labels {
		hash += hashOfText(l.Key) ^ hashOfText(l.Value)
	}
	return hash
}

// Keys returns the keys, in the map's order.
func (m *Map) Keys() []any {
	keys := make([]any, 0, m.Len())
	for _, e := range m.Entries() {
		keys = append(keys, e.Key)
	}
	return keys
}

// Set is a set, in the order of Java's HashSet. A function that changes one calls Stack.Mutable first.
type Set struct {
	Frozen  bool
	members Map
}

// NewSet returns a set as Java makes one by adding items one by one.
func NewSet(items ...any) *Set { return NewSetOfCapacity(16, items...) }

// NewSetOfCapacity is NewSet for one that Java made with an initial capacity, on which its order depends.
func NewSetOfCapacity(capacity int, items ...any) *Set {
	set := &Set{members: *NewHashMapOfCapacity(capacity)}
	for _, item := range items {
		set.Add(item)
	}
	return set
}

// Len returns the number of items.
func (s *Set) Len() int { return s.members.Len() }

// Add adds an item, and reports whether it is new.
func (s *Set) Add(item any) bool { return s.members.Put(item, nil) }

// Has reports whether the set holds an item.
func (s *Set) Has(item any) bool {
	_, ok := s.members.Get(item)
	return ok
}

// Remove removes an item, and reports whether it was there.
func (s *Set) Remove(item any) bool {
	_, ok := s.members.Remove(item)
	return ok
}

// Items returns a copy of the items, in order.
func (s *Set) Items() []any { return s.members.Keys() }
