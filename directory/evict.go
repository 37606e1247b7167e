package directory

import (
	"context"
	"time"

	"github.com/weftdb/weft/directory/internal/index"
	"github.com/weftdb/weft/internal/storage/periods"
	"github.com/weftdb/weft/pkg/gts"
)

// recentFor is how far back the points lie whose series are in memory before any query asks for them.
const recentFor = 15 * time.Minute

// recently returns the need for the series that have recent points, or points in the future.
func recently(now time.Time) need {
	return need{during: periods.Rounded(gts.AllTime().After(now.Add(-recentFor).UnixMicro()))}
}

// evict takes out of memory the label sets that are all in the table, have no recent points, and that no query has needed for so long.
// It does nothing while the index takes up to small bytes.
func (r *replica) evict(ctx context.Context, idle time.Duration, small int64) error {
	release, err := r.recall(ctx, recently(r.residency.now()), false)
	if err != nil {
		return err
	}
	defer release()

	r.mu.RLock()
	memoryWanted := r.index.Bytes() > small
	r.mu.RUnlock()
	r.residency.expire(idle, memoryWanted)
	if !memoryWanted || r.residency.hasEvery() {
		return nil
	}
	var cursor index.SetCursor
	for r.evictSome(&cursor) {
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

// evictSome looks at the next few label sets, and reports whether any are left.
func (r *replica) evictSome(cursor *index.SetCursor) (more bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.residency.whileFixed(func(mustStay func(uint64, gts.Span) bool) {
		more = r.index.VisitSets(cursor, func(first index.Ref) {
			labelsID := r.index.ID(first).Labels
			if mustStay(labelsID, r.index.SetOf(first).Dates) || !r.canRecall(labelsID, first) {
				return
			}
			for ref := range r.index.Members(first) {
				r.remove(ref)
			}
			for colliding := range r.index.Sets(labelsID) { // it shares the row, of which memory now lacks a part
				r.index.SetOf(colliding).Whole = false
			}
			r.metrics.evicted.Inc()
		})
	})
	r.countMemory()
	return more
}

// canRecall reports whether the rows of names and the postings have all that memory does of a series' label set. r.mu must be held.
func (r *replica) canRecall(labelsID uint64, first index.Ref) bool {
	p := r.partitionOf(labelsID)
	if p.unwritten[labelsID] != nil {
		return false
	}
	for ref := range r.index.Members(first) {
		if r.apart.Contains(uint32(ref)) || p.renewed.Contains(uint32(ref)) {
			return false
		}
	}
	return true
}
