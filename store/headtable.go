package store

import (
	"iter"
	"math/bits"

	"github.com/weftdb/weft/pkg/keys"
)

const (
	// pageHeads is how many heads are allocated at a time.
	pageHeads = 512
	// leastIndex is the fewest entries of an index.
	leastIndex = 64
)

// slot is the place of a head in a headTable.
type slot uint32

// headTable holds the open heads of a partition side by side, in the order in which they began. The series of one report begin
// together and are flushed together, so the head for a point is mostly the one after that of the point before, whatever the
// order of the reports. Only the others are looked up.
//
// A slot is in use while its head has points. Slots and pointers to heads are valid until compact is called.
// The zero value is empty. It is not safe for concurrent use.
type headTable struct {
	pages []headPage
	// No slot below oldest is in use, and none from end on.
	oldest, end slot
	// live counts the heads, and heldPages the pages that have any.
	live, heldPages int
	// index is a hash table with linear probing. An entry is 0, or a series' hash above its slot plus 1. The hash's high bits
	// say where it belongs, so entries are moved without a look at their heads.
	index []uint64
	shift uint8
}

// headPage has no heads once none is in use.
type headPage struct {
	heads *[pageHeads]head
	live  int
}

func hashOf(id keys.ID) uint32 {
	const odd = 0x9e3779b97f4a7c15
	return uint32((id.Class*odd + id.Labels) * odd >> 32)
}

// at returns the head in a slot, or nil if that is not in use.
func (t *headTable) at(s slot) *head {
	if s >= t.end {
		return nil
	}
	page := t.pages[s/pageHeads].heads
	if page == nil || page[s%pageHeads].run.Size() == 0 {
		return nil
	}
	return &page[s%pageHeads]
}

// probe returns where in the index a series is, with its head and slot. If the head is nil, that is where it belongs.
// The index must not be empty.
func (t *headTable) probe(id keys.ID) (position int, h *head, s slot) {
	hash := hashOf(id)
	for position = int(hash >> t.shift); ; position = (position + 1) & (len(t.index) - 1) {
		entry := t.index[position]
		if entry == 0 {
			return position, nil, 0
		}
		if uint32(entry>>32) != hash {
			continue
		}
		s = slot(entry) - 1
		if h = t.at(s); h.id == id {
			return position, h, s
		}
	}
}

// find returns the head of a series, or nil.
func (t *headTable) find(id keys.ID) *head {
	if t.live == 0 {
		return nil
	}
	_, h, _ := t.probe(id)
	return h
}

// findOrBegin returns the head of a series. A new one begins at an offset, and must be given a point before t is used again.
func (t *headTable) findOrBegin(id keys.ID, offset int64) (*head, slot) {
	if 4*t.live >= 3*len(t.index) {
		t.resizeIndex(max(leastIndex, 2*len(t.index)))
	}
	position, h, s := t.probe(id)
	if h != nil {
		return h, s
	}
	h, s = t.push()
	h.id = id
	h.firstOffset = offset
	t.index[position] = entryOf(id, s)
	return h, s
}

func entryOf(id keys.ID, s slot) uint64 { return uint64(hashOf(id))<<32 | uint64(s+1) }

// push takes the next slot.
func (t *headTable) push() (*head, slot) {
	s := t.end
	if s%pageHeads == 0 {
		t.pages = append(t.pages, headPage{})
	}
	page := &t.pages[s/pageHeads]
	if page.heads == nil {
		page.heads = new([pageHeads]head)
		t.heldPages++
	}
	page.live++
	t.live++
	t.end++
	return &page.heads[s%pageHeads], s
}

// resizeIndex gives the index a size that is a power of two.
func (t *headTable) resizeIndex(size int) {
	old := t.index
	t.index = make([]uint64, size)
	t.shift = uint8(32 - bits.TrailingZeros(uint(size)))
	for _, entry := range old {
		if entry != 0 {
			t.enter(entry)
		}
	}
}

// home returns where an entry belongs in the index.
func (t *headTable) home(entry uint64) int { return int(entry >> 32 >> t.shift) }

func (t *headTable) enter(entry uint64) {
	position := t.home(entry)
	for t.index[position] != 0 {
		position = (position + 1) & (len(t.index) - 1)
	}
	t.index[position] = entry
}

// remove moves the head of a series to taken, and reports whether there was one.
func (t *headTable) remove(id keys.ID, taken *head) bool {
	if t.live == 0 {
		return false
	}
	position, h, s := t.probe(id)
	if h == nil {
		return false
	}
	*taken = *h
	*h = head{}
	t.vacate(position)
	t.live--

	page := &t.pages[s/pageHeads]
	page.live--
	isFilling := s/pageHeads == t.end/pageHeads
	if page.live == 0 && !isFilling {
		page.heads = nil
		t.heldPages--
	}
	for t.oldest < t.end && t.at(t.oldest) == nil {
		t.oldest++
	}
	return true
}

// vacate empties a position of the index, and moves up the entries that were kept from it.
func (t *headTable) vacate(hole int) {
	mask := len(t.index) - 1
	for next := (hole + 1) & mask; t.index[next] != 0; next = (next + 1) & mask {
		displaced := (next - t.home(t.index[next])) & mask
		if displaced >= (next-hole)&mask {
			t.index[hole] = t.index[next]
			hole = next
		}
	}
	t.index[hole] = 0
}

// compact gives back the memory of the slots that are out of use, if they have become many. The heads keep their order.
func (t *headTable) compact() {
	hasGaps := t.heldPages*pageHeads > t.live+t.live/2+2*pageHeads
	hasManyFreedPages := len(t.pages) > 8*t.heldPages+pageHeads
	hasIdleIndex := len(t.index) > 8*t.live+2*pageHeads
	if !hasGaps && !hasManyFreedPages && !hasIdleIndex {
		return
	}
	old := *t
	*t = headTable{}
	t.resizeIndex(max(leastIndex, 1<<bits.Len(uint(old.live+old.live/2))))
	for i, page := range old.pages {
		if page.heads == nil {
			continue
		}
		for j := range page.heads {
			if h := &page.heads[j]; h.run.Size() > 0 {
				moved, s := t.push()
				*moved = *h
				t.enter(entryOf(h.id, s))
			}
		}
		old.pages[i].heads = nil // so that the two are never both in memory whole
	}
}

// all visits the heads from the oldest.
func (t *headTable) all() iter.Seq[*head] {
	return func(yield func(*head) bool) {
		for s := t.oldest; s < t.end; s++ {
			if h := t.at(s); h != nil && !yield(h) {
				return
			}
		}
	}
}
