package directory

// The index holds millions of small things. These two containers number them from 1, with no
// pointer and no allocation for each.

const (
	pageBits = 12
	pageSize = 1 << pageBits
)

// slots is an array that grows by pages, and so is never copied, and that uses freed places again.
type slots[T any] struct {
	pages []*[pageSize]T
	end   uint32
	free  []uint32
}

func (s *slots[T]) at(slot uint32) *T { return &s.pages[slot>>pageBits][slot%pageSize] }

func (s *slots[T]) len() int { return int(s.end) - len(s.free) }

func (s *slots[T]) add(v T) (slot uint32) {
	if n := len(s.free); n > 0 {
		slot, s.free = s.free[n-1], s.free[:n-1]
	} else {
		if s.end++; int(s.end>>pageBits) == len(s.pages) {
			s.pages = append(s.pages, new([pageSize]T))
		}
		slot = s.end
	}
	*s.at(slot) = v
	return slot
}

func (s *slots[T]) remove(slot uint32) {
	var zero T
	*s.at(slot), s.free = zero, append(s.free, slot)
}

// lookup finds slots by a hash of what they hold. An entry is 32 bits of the hash and the slot, in an
// open-addressed table, so that growing it and most misses touch nothing else.
type lookup struct {
	entries []uint64
	count   int
}

// find returns the slot with that hash for which is reports true, or 0.
func (l *lookup) find(hash uint32, is func(slot uint32) bool) uint32 {
	if l.count == 0 {
		return 0
	}
	for i, mask := hash, uint32(len(l.entries)-1); ; i++ {
		if entry := l.entries[i&mask]; entry == 0 || (uint32(entry>>32) == hash && is(uint32(entry))) {
			return uint32(entry)
		}
	}
}

func (l *lookup) add(hash, slot uint32) {
	if l.count++; 4*l.count > 3*len(l.entries) {
		old := l.entries
		l.entries = make([]uint64, max(16, 2*len(old)))
		for _, entry := range old {
			if entry != 0 {
				l.place(entry)
			}
		}
	}
	l.place(uint64(hash)<<32 | uint64(slot))
}

func (l *lookup) place(entry uint64) {
	i, mask := uint32(entry>>32), uint32(len(l.entries)-1)
	for l.entries[i&mask] != 0 {
		i++
	}
	l.entries[i&mask] = entry
}

// remove takes out an entry that is there, and places again those that had to pass over it.
func (l *lookup) remove(hash, slot uint32) {
	i, mask := hash, uint32(len(l.entries)-1)
	for uint32(l.entries[i&mask]) != slot {
		i++
	}
	l.entries[i&mask], l.count = 0, l.count-1
	for i++; l.entries[i&mask] != 0; i++ {
		entry := l.entries[i&mask]
		l.entries[i&mask] = 0
		l.place(entry)
	}
}
