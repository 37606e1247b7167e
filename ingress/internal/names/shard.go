package names

import (
	"math/bits"
	"sync"
	"sync/atomic"

	"github.com/weftdb/weft/internal/base/memory"
)

// shard is a hash table that is read without a lock. A slot is filled once: to grow or to drop names, a new table takes the
// place of the old. A reader of the old one may so miss a new name, which costs it only a put.
type shard struct {
	table atomic.Pointer[table] // nil while empty

	// mu guards the fields below, and every change of the table.
	mu    sync.Mutex
	count int
	bytes int64 // that the holder counts for the names
}

// table is probed linearly. Its length is a power of two, and at most three quarters of it are filled.
type table []slot

// slot is empty while its hash is 0, and its other fields may be read only once that is set.
type slot struct {
	hash atomic.Uint64
	name *Name
	// key is name.Key. Having it here lets the processor fetch the name and the text from memory at once.
	key string
}

// newTable returns a table that some names fill to a half at most.
func newTable(names int) table { return make(table, 2<<bits.Len(uint(names))) }

// home returns the index at which the search for a hash starts.
func (t table) home(hash uint64) uint64 { return hash & uint64(len(t)-1) }

func (t table) after(i uint64) uint64 { return t.home(i + 1) }

func (t table) add(hash uint64, n *Name) {
	i := t.home(hash)
	for t[i].hash.Load() != 0 {
		i = t.after(i)
	}
	t[i].name = n
	t[i].key = n.Key
	t[i].hash.Store(hash)
}

// seek returns the first index, from one on, whose slot has a hash. It reports false if an empty slot comes first.
func (t table) seek(hash, from uint64) (uint64, bool) {
	for i := from; ; i = t.after(i) {
		if held := t[i].hash.Load(); held == hash || held == 0 {
			return i, held == hash
		}
	}
}

func (s *shard) slots() table {
	if t := s.table.Load(); t != nil {
		return *t
	}
	return nil
}

func (s *shard) get(hash uint64, key []byte) *Name {
	t := s.slots()
	if t == nil {
		return nil
	}
	for i, found := t.seek(hash, t.home(hash)); found; i, found = t.seek(hash, t.after(i)) {
		if t[i].key == string(key) {
			return t[i].name
		}
	}
	return nil
}

// put is Cache.put. It adds the name's size to the holder.
func (s *shard) put(hash uint64, key []byte, n *Name, holder *memory.Holder) *Name {
	s.mu.Lock()
	defer s.mu.Unlock()
	if known := s.get(hash, key); known != nil {
		return known
	}
	s.count++
	if old := s.slots(); s.count > len(old)/4*3 {
		s.rebuild(nil)
	}
	s.slots().add(hash, n)
	s.bytes += int64(n.Size())
	holder.Add(int64(n.Size()))
	return n
}

// drop drops the chosen names. It has the holder count what the others take now, which may be more than they did.
func (s *shard) drop(chosen func(*Name) bool, holder *memory.Holder) {
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.slots()
	var dropped []int
	var bytes int64
	for i := range t {
		switch n := t[i].name; {
		case n == nil:
		case chosen(n):
			dropped = append(dropped, i)
		default:
			bytes += int64(n.Size())
		}
	}
	if len(dropped) > 0 {
		s.count -= len(dropped)
		s.rebuild(dropped)
	}
	holder.Add(bytes - s.bytes)
	s.bytes = bytes
}

// rebuild makes a table for s.count names, of all but those at some indexes, which are sorted. s.mu must be held.
func (s *shard) rebuild(dropped []int) {
	old := s.slots()
	t := newTable(s.count)
	for i := range old {
		if len(dropped) > 0 && dropped[0] == i {
			dropped = dropped[1:]
		} else if hash := old[i].hash.Load(); hash != 0 {
			t.add(hash, old[i].name)
		}
	}
	s.table.Store(&t)
}
