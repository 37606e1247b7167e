package names

const (
	// PrefetchTexts is how many texts Prefetch takes, which is about how many reads of memory a processor has under way.
	PrefetchTexts = 16
	// nearBytes is the size up to which a cache stays near the processor.
	nearBytes = 512 << 10
)

// IsLarge reports whether lookups gain from Prefetch.
func (c *Cache) IsLarge() bool { return c.holder.Bytes() > nearBytes }

// Prefetch makes the coming lookups of some texts quicker, and changes none of their results.
//
// A lookup in a large cache mostly waits for memory: for its slot, and then for the name. Here each step is taken for all the
// texts in a short loop of its own, so that their waits overlap.
func (c *Cursor) Prefetch(texts [][]byte) {
	if len(texts) < 2 || !c.cache.IsLarge() {
		return
	}
	texts = texts[:min(len(texts), PrefetchTexts)]
	var hashes [PrefetchTexts]uint64
	var tables [PrefetchTexts]table
	for i, text := range texts {
		c.setKey(labelsEntry, text)
		hashes[i] = c.cache.hash(c.key)
		tables[i] = c.cache.shardOf(hashes[i]).slots()
	}

	var sum uint64
	for i, t := range tables[:len(texts)] {
		if t != nil {
			sum += t[t.home(hashes[i])].hash.Load()
		}
	}

	found := make([]*slot, 0, PrefetchTexts)
	for i, t := range tables[:len(texts)] {
		if t == nil {
			continue
		}
		if at, ok := t.seek(hashes[i], t.home(hashes[i])); ok {
			found = append(found, &t[at])
		}
	}
	for _, s := range found {
		sum += s.name.LabelsID + uint64(s.name.usedAt.Load())
		sum += uint64(s.key[0]) + uint64(s.key[len(s.key)/2]) + uint64(s.key[len(s.key)-1])
	}
	c.prefetched = sum
}
