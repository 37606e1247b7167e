package retention

import (
	"time"
)

// stagesPerWait is about how many stages a history keeps, however often passes come.
const stagesPerWait = 16

// stage is a stretch of the metadata topic.
type stage struct {
	// ends is where it ends in each partition, which the topic had reached at the time ended.
	ends         []int64
	began, ended time.Time
	reach        reach
}

// history remembers the stages of the metadata topic until they have settled. An Ingress goes on writing under an announcement for
// a while, so its points may come after the pass that learns of it. A stage has settled once all of them must have been stored.
type history struct {
	// settleAfter is how long that takes.
	settleAfter time.Duration
	// stages is oldest first.
	stages []stage
}

// add notes that the topic has reached some ends, and the reach of the records since the last call.
func (h *history) add(ends []int64, r reach, now time.Time) {
	n := len(h.stages)
	if n == 0 || now.Sub(h.stages[n-1].began) >= h.settleAfter/stagesPerWait {
		h.stages = append(h.stages, stage{began: now, reach: noReach()})
	}
	last := &h.stages[len(h.stages)-1]
	last.ends = ends
	last.ended = now
	last.reach.join(r)
}

// settle returns the reach of all stages, and the latest that has settled by now, or nil. It forgets those before that one, which
// itself stays for another pass: its postings may have versions from the next stage.
func (h *history) settle(now time.Time) (all reach, settled *stage) {
	all = noReach()
	kept := h.stages
	for i, s := range h.stages {
		all.join(s.reach)
		if now.Sub(s.ended) >= h.settleAfter {
			settled = &s
			kept = h.stages[i:]
		}
	}
	h.stages = kept
	return all, settled
}
