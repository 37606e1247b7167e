package index

// The index holds millions of small things. These two containers number them from 1, with no
// pointer and no allocation for each.

const (
	pageBits = 12
	pageSize = 1 << pageBits
)

// slots is an array that grows by pages, and so is never copied, and that uses freed places again.
type slots[T any] struct {
	pages []*[pageSize]T
	last  uint32 // the highest slot that was ever used
	free  []uint32
}

func (s *slots[T]) at(slot uint32) *T { return &s.pages[slot>>pageBits][slot%pageSize] }

func (s *slots[T]) len() int { return int(s.last) - len(s.free) }

func (s *slots[T]) add(v T) uint32 {
	slot := s.unused()
	*s.at(slot) = v
	return slot
}

// unused takes a freed slot, or else a new one.
func (s *slots[T]) unused() uint32 {
	if n := len(s.free); n > 0 {
		slot := s.free[n-1]
		s.free = s.free[:n-1]
		return slot
	}
	s.last++
	if int(s.last>>pageBits) == len(s.pages) {
		s.pages = append(s.pages, new([pageSize]T))
	}
	return s.last
}

// remove frees a slot, which then holds the zero value.
func (s *slots[T]) remove(slot uint32) {
	var zero T
	*s.at(slot) = zero
	s.free = append(s.free, slot)
}

// lookup finds slots by a hash of what they hold. An entry is 32 bits of the hash and the slot, in an
// open-addressed table, so that growing it and most misses touch nothing else.
type lookup struct {
	entries []uint64 // as many as a power of two; 0 is an empty one
	count   int
}

func (l *lookup) mask() uint32 { return uint32(len(l.entries) - 1) }

// find returns the slot with that hash for which wanted reports true, or 0.
func (l *lookup) find(hash uint32, wanted func(slot uint32) bool) uint32 {
	if l.count == 0 {
		return 0
	}
	mask := l.mask()
	for i := hash; ; i++ {
		entry := l.entries[i&mask]
		if entry == 0 || (uint32(entry>>32) == hash && wanted(uint32(entry))) {
			return uint32(entry)
		}
	}
}

func (l *lookup) add(hash, slot uint32) {
	l.count++
	if 4*l.count > 3*len(l.entries) {
		l.grow()
	}
	l.place(uint64(hash)<<32 | uint64(slot))
}

func (l *lookup) grow() {
	old := l.entries
	l.entries = make([]uint64, max(16, 2*len(old)))
	for _, entry := range old {
		if entry != 0 {
			l.place(entry)
		}
	}
}

// place puts an entry in the first empty place from that of its hash on.
func (l *lookup) place(entry uint64) {
	mask := l.mask()
	i := uint32(entry >> 32)
	for l.entries[i&mask] != 0 {
		i++
	}
	l.entries[i&mask] = entry
}

// remove takes out an entry that is there, and places again those that had to pass over it.
func (l *lookup) remove(hash, slot uint32) {
	mask := l.mask()
	i := hash
	for uint32(l.entries[i&mask]) != slot {
		i++
	}
	l.entries[i&mask] = 0
	l.count--
	for i++; l.entries[i&mask] != 0; i++ {
		entry := l.entries[i&mask]
		l.entries[i&mask] = 0
		l.place(entry)
	}
}
