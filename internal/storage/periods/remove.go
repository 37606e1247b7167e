package periods

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Postings of a set that is still listed are removed without a word to those who wrote them. IsOld and RemovableBefore are the two
// sides of the agreement that allows it.
const (
	// oldAfter is the age from which a time is posted anew for every announcement.
	oldAfter = 24 * time.Hour
	// clockSkew is by how much the clocks of servers may differ.
	clockSkew = time.Hour
)

// IsOld reports whether a span reaches back to times whose postings may be removed. An announcement of such a span must be posted
// in full, at its own version or higher, whatever the writer remembers having posted.
func IsOld(span gts.Span, now time.Time) bool { return span.First < now.Add(-oldAfter).UnixMicro() }

// RemovableBefore returns the time before which every announcement that is made from a moment on is posted anew. So a posting whose
// period ends before then, and whose version was reached by that moment, stands only for earlier announcements.
func RemovableBefore(moment time.Time) int64 { return moment.Add(-oldAfter - clockSkew).UnixMicro() }

// Remove deletes the stale ones among the postings of one salt whose periods overlap a span, which is not empty. One that is written
// again meanwhile stays. It looks again, since in HBase a delete may uncover an earlier version.
func Remove(ctx context.Context, t table.Table, salt byte, span gts.Span, isStale func(Posting, keys.Version) bool) error {
	for {
		var stale []table.Cell
		err := Each(ctx, t, salt, span, func(p Posting, c *table.Cell) error {
			if isStale(p, c.Version) {
				stale = append(stale, *c)
			}
			return nil
		})
		if err != nil || len(stale) == 0 {
			return err
		}
		if err := t.Delete(ctx, table.Meta, stale); err != nil {
			return err
		}
	}
}
