package store

import (
	"sync/atomic"

	"github.com/weftdb/weft/pkg/keys"
)

// recentFences remembers, in bounded memory, the fence of each series' last complete delete. That spares listing rule 5 a look at
// the markers in the table, which hold all that have not expired. It is for the goroutine that applies records.
type recentFences struct {
	limit func() int
	// held is len(bySeries), for other goroutines.
	held atomic.Int64
	// expired is the fence up to which the expirer may have removed markers. A replay could not tell those deletes apart, so nor may this.
	expired atomic.Int64
	// bySeries holds every series whose last fence is above horizon.
	bySeries map[keys.ID]int64
	horizon  int64
	// latest is the highest fence of any series.
	latest int64
	// hasGaps says that records were lost, so that there may be deletes of any fence which only the markers know.
	hasGaps bool
}

// newRecentFences returns the memory of a consumer that starts from a checkpoint with that fence.
func newRecentFences(limit func() int, fence int64) *recentFences {
	return &recentFences{limit: limit, bySeries: map[keys.ID]int64{}, horizon: fence, latest: fence}
}

// add notes a delete that has been placed. If it holds more series than its limit, it first forgets them all.
func (r *recentFences) add(ids []keys.ID, fence int64) {
	if len(r.bySeries) > r.limit() {
		r.bySeries = map[keys.ID]int64{}
		r.horizon = r.latest
	}
	for _, id := range ids {
		r.bySeries[id] = fence
	}
	r.latest = fence
	r.held.Store(int64(len(r.bySeries)))
}

// of returns the last fence of a series, or 0 if it remembers none.
func (r *recentFences) of(id keys.ID) int64 { return r.bySeries[id] }

// coverAllAfter reports whether it remembers every placed delete that a stamp has not seen.
func (r *recentFences) coverAllAfter(stamp int64) bool {
	return !r.hasGaps && stamp >= max(r.horizon, r.expired.Load())
}

// allSeenBy reports whether a stamp is known to be past every placed delete, as nearly every stamp is.
func (r *recentFences) allSeenBy(stamp int64) bool {
	return r.coverAllAfter(stamp) && stamp >= r.latest
}
