package store

import "github.com/weftdb/weft/internal/storage/record"

// prefetch brings into the processor's cache the heads that some points are likely to go to, and changes no head.
//
// Among many series nearly every lookup misses the cache twice, in the index and then in the head. Made between appends, those
// misses come one after another. Here each loop is short and no turn needs the one before, so they overlap.
func (t *headTable) prefetch(entries []record.Entry) {
	if t.live == 0 {
		return
	}
	// A report is points that follow one another with the same labels. Only its first is looked up.
	var firsts [entriesAtOnce + 1]uint16
	var hashes [entriesAtOnce]uint32
	reports := 0
	for i := range entries {
		if i == 0 || entries[i].ID.Labels != entries[i-1].ID.Labels {
			firsts[reports] = uint16(i)
			hashes[reports] = hashOf(entries[i].ID)
			reports++
		}
	}
	firsts[reports] = uint16(len(entries))

	var sum uint64
	for _, hash := range hashes[:reports] {
		sum += t.index[hash>>t.shift]
	}
	var slots [entriesAtOnce]slot
	for i, hash := range hashes[:reports] {
		slots[i] = t.likelySlot(hash)
	}
	for i, first := range slots[:reports] {
		points := slot(firsts[i+1] - firsts[i])
		for s := first; s < min(first+points, t.end); s++ {
			if page := t.pages[s/pageHeads].heads; page != nil {
				h := &page[s%pageHeads]
				sum += h.id.Class + uint64(h.run.Size())
			}
		}
	}
	t.prefetched = sum
}

// likelySlot returns the slot of the first head with a hash, or t.end if there is none. It reads only the index.
func (t *headTable) likelySlot(hash uint32) slot {
	for position := int(hash >> t.shift); ; position = (position + 1) & (len(t.index) - 1) {
		entry := t.index[position]
		if entry == 0 {
			return t.end
		}
		if uint32(entry>>32) == hash {
			return slot(entry) - 1
		}
	}
}
