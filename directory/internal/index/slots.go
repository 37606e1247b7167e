package index

// The index holds millions of small things. These two containers number them from 1, with no
// pointer and no allocation for each.

const (
	pageBits = 12
	pageSize = 1 << pageBits
	// fewestEntries is the size of the smallest lookup.
	fewestEntries = 16
)

// slots is an array that grows by pages, and so is never copied. It fills the lowest page that has room, and gives a page's
// memory back when the last of its slots is freed.
type slots[T any] struct {
	// items has blank for each page that is not in use.
	items []*[pageSize]T
	pages []page
	// blank is never written. It lets a freed slot be read.
	blank *[pageSize]T
	// roomFrom is a page below which all are full.
	roomFrom int
	// count and usedPages are those in use.
	count, usedPages int
	last             uint32 // the highest slot that was ever used
}

// page says which slots of a page are in use: those below fresh, less the freed.
type page struct {
	fresh uint16
	freed []uint16
}

func (p *page) used() int { return int(p.fresh) - len(p.freed) }

func (s *slots[T]) at(slot uint32) *T { return &s.items[slot>>pageBits][slot%pageSize] }

func (s *slots[T]) len() int { return s.count }

func (s *slots[T]) add(v T) uint32 {
	slot := s.unused()
	if slot == 0 { // which stands for none
		slot = s.unused()
	}
	*s.at(slot) = v
	s.count++
	s.last = max(s.last, slot)
	return slot
}

// unused takes a slot of the lowest page that has one.
func (s *slots[T]) unused() uint32 {
	for s.roomFrom < len(s.pages) && s.pages[s.roomFrom].used() == pageSize {
		s.roomFrom++
	}
	if s.roomFrom == len(s.pages) {
		s.pages = append(s.pages, page{})
		s.items = append(s.items, nil)
	}
	p := &s.pages[s.roomFrom]
	first := uint32(s.roomFrom) << pageBits
	if n := len(p.freed); n > 0 {
		slot := first + uint32(p.freed[n-1])
		p.freed = p.freed[:n-1]
		return slot
	}
	if p.fresh == 0 {
		s.items[s.roomFrom] = new([pageSize]T)
		s.usedPages++
	}
	p.fresh++
	return first + uint32(p.fresh) - 1
}

// remove frees a slot, which then holds the zero value.
func (s *slots[T]) remove(slot uint32) {
	var zero T
	*s.at(slot) = zero
	s.count--
	number := int(slot >> pageBits)
	s.roomFrom = min(s.roomFrom, number)
	p := &s.pages[number]
	p.freed = append(p.freed, uint16(slot%pageSize))
	if p.used() > 0 {
		return
	}
	if s.blank == nil {
		s.blank = s.items[number]
	}
	s.items[number] = s.blank
	*p = page{}
	s.usedPages--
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
		l.resize(max(fewestEntries, 2*len(l.entries)))
	}
	l.place(uint64(hash)<<32 | uint64(slot))
}

func (l *lookup) resize(entries int) {
	old := l.entries
	l.entries = make([]uint64, entries)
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
	if 8*l.count < len(l.entries) && len(l.entries) > fewestEntries {
		l.resize(len(l.entries) / 2)
	}
}
