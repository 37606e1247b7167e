package store

import (
	"runtime"
	"slices"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/keys"
)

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

	t.prefetchHeads(hashes[:reports], func(i int) slot { return slot(firsts[i+1] - firsts[i]) })
}

// prefetchIDs is prefetch for the heads of some series.
func (t *headTable) prefetchIDs(ids []keys.ID) {
	if t.live == 0 {
		return
	}
	var hashes [entriesAtOnce]uint32
	for some := range slices.Chunk(ids, len(hashes)) {
		for i, id := range some {
			hashes[i] = hashOf(id)
		}
		t.prefetchHeads(hashes[:len(some)], func(int) slot { return 1 })
	}
}

// prefetchHeads loads so many heads from the first that has each of up to entriesAtOnce hashes.
func (t *headTable) prefetchHeads(hashes []uint32, heads func(i int) slot) {
	var sum uint64
	for _, hash := range hashes {
		sum += t.index[hash>>t.shift]
	}
	var slots [entriesAtOnce]slot
	for i, hash := range hashes {
		slots[i] = t.likelySlot(hash)
	}
	for i, first := range slots[:len(hashes)] {
		end := min(first+heads(i), t.end)
		for s := first; s < end; s++ {
			if page := t.pages[s/pageHeads].heads; page != nil {
				h := &page[s%pageHeads]
				sum += h.id.Class + uint64(h.run.Size())
			}
		}
	}
	runtime.KeepAlive(sum) // or the compiler would drop the loads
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
