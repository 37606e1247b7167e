package index

import "unsafe"

// About what the parts take that are allocated one by one.
const (
	// keyBytes is a key with its entry in a map, and one container of values.
	keyBytes = 256
	// postingsBytes is a pair's postings with one container, and memberBytes what each member adds.
	postingsBytes = 224
	memberBytes   = 2
	// attributesBytes is a series' entry in the map of attributes.
	attributesBytes = 56
)

// Bytes estimates the memory that the index takes, in constant time.
func (x *Index) Bytes() int64 {
	arrays := x.series.bytes() + x.sets.bytes() + x.pairs.slots.bytes()
	lookups := 8 * (len(x.seriesByID.entries) + len(x.setsByID.entries) + len(x.pairs.byText.entries))
	postings := x.series.len()*memberBytes + x.labelCount*(slotBytes+memberBytes) + len(x.attributes)*attributesBytes
	return int64(arrays + lookups + postings + x.pairs.bytes)
}

func (s *slots[T]) bytes() int {
	var element T
	return s.usedPages * pageSize * int(unsafe.Sizeof(element))
}

// textBytes returns what the allocator gives for a string.
func textBytes(text string) int { return (len(text) + 15) &^ 15 }

func (k *key) bytes() int { return keyBytes + textBytes(k.app) + textBytes(k.name) }

// bytes leaves out the pair's slot, and the members of its postings.
func (p *pair) bytes() int {
	if p.postings == nil {
		return textBytes(p.value)
	}
	return textBytes(p.value) + postingsBytes
}
