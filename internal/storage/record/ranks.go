package record

import "encoding/binary"

// ranks numbers ids, from 1, in the order in which they are first seen. The ids are keyed hashes
// already, so their high bits serve as the index; the low ones are alike within a partition.
type ranks struct {
	ids   []uint64
	slots []uint32
}

func (r *ranks) reset() {
	if len(r.slots) > 16*len(r.ids) { // a small record must not pay for clearing after a large one
		r.slots = nil
	}
	clear(r.slots)
	r.ids = r.ids[:0]
}

// append writes 0 and the id the first time, and from then on its rank.
func (r *ranks) append(dst []byte, id uint64) []byte {
	if 2*len(r.ids) >= len(r.slots) {
		r.slots = make([]uint32, max(8, 2*len(r.slots)))
		for i, known := range r.ids {
			*r.slot(known) = uint32(i + 1)
		}
	}
	slot := r.slot(id)
	if *slot != 0 {
		return binary.AppendUvarint(dst, uint64(*slot))
	}
	r.ids = append(r.ids, id)
	*slot = uint32(len(r.ids))
	return binary.BigEndian.AppendUint64(append(dst, 0), id)
}

// slot returns where an id's rank is, or the empty slot where it belongs.
func (r *ranks) slot(id uint64) *uint32 {
	mask := uint64(len(r.slots) - 1)
	for i := id >> 32; ; i++ {
		slot := &r.slots[i&mask]
		if *slot == 0 || r.ids[*slot-1] == id {
			return slot
		}
	}
}
