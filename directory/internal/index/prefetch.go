package index

import "runtime"

// Among many series nearly every look at one misses the processor's cache. In the loops here no turn needs the one before, so those
// misses overlap. The sums keep the compiler from dropping the loads.

func (x *Index) prefetchSeries(slots []uint32) {
	var sum uint32
	for _, slot := range slots {
		sum += x.series.at(slot).set
	}
	runtime.KeepAlive(sum)
}

// Prefetch brings into the processor's cache what CopySeries reads of some series, and returns how many labels they have.
func (x *Index) Prefetch(matches []Match) (labels int) {
	setOf := func(m Match) *labelSet { return x.sets.at(x.series.at(uint32(m.Ref)).set) }
	for _, m := range matches {
		labels += len(setOf(m).pairs)
	}
	var sum uint32
	for _, m := range matches {
		if pairs := setOf(m).pairs; len(pairs) > 0 {
			sum += pairs[0]
		}
	}
	for _, m := range matches {
		for _, pair := range setOf(m).pairs {
			sum += x.pairs.at(pair).soleSet
		}
	}
	runtime.KeepAlive(sum)
	return labels
}
