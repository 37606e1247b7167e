package store

import (
	"github.com/prometheus/client_golang/prometheus"
)

const (
	// openShare is the fraction of a partition's memory for heads that the open ones may take. The rest is for the points that
	// come while those are written.
	openShare = 0.75
	// evictionSteps is in how many steps the evictor would close all that the open heads may take.
	evictionSteps = 16
	// ripeBytes is the size of a run from which its cell costs little for each point.
	ripeBytes = 384
)

// evictor closes heads before they are due, to keep their memory down. It takes the oldest, which make the largest cells and hold
// the checkpoint back, and a few at a time, so that they are written while records go on being applied.
//
// Past the lean budget it closes only those that lose little by it. So the memory of very many series follows their number,
// and they get small cells only past the whole budget.
type evictor struct {
	heads *heads
	// budget and leanBudget return the memory that the partition's heads may take, and that they keep to if they can.
	budget, leanBudget func() int
	forcedFlushes      prometheus.Counter
	// fruitlessAt is what the open heads took when the last search found too few that were ripe, or 0.
	fruitlessAt int
}

// evict closes heads if they have outgrown a budget with the record at an offset. The applier's lock must be held.
func (e *evictor) evict(offset int64) {
	_, open, backlog := e.heads.size()
	lean := int(openShare * float64(e.leanBudget()))
	if open <= lean {
		e.fruitlessAt = 0
		return
	}
	step := lean / evictionSteps
	if most := int(openShare * float64(e.budget())); open > most {
		e.forcedFlushes.Inc()
		e.heads.close(e.heads.oldest(open-most+step, func(*head) bool { return true }))
		return
	}

	// While the table is slow or away, closing more would free nothing. And a search walks over every head.
	e.fruitlessAt = min(e.fruitlessAt, open)
	if backlog > 2*step || open < e.fruitlessAt+e.fruitlessAt/evictionSteps {
		return
	}
	e.heads.close(e.heads.oldest(step, func(h *head) bool { return h.isRipe(offset) }))
	e.fruitlessAt = 0
	if _, left, _ := e.heads.size(); open-left < step {
		e.fruitlessAt = left
	}
}

// isRipe reports whether a head is large, or by an offset has been quiet for twice as long as it took points. Records are the
// clock, so that this holds at any rate. A head of one record may only be slow.
func (h *head) isRipe(offset int64) bool {
	active := h.lastOffset - h.firstOffset
	return h.run.Size() >= ripeBytes || active > 0 && offset-h.lastOffset > 2*active
}
