package retention

import (
	"time"

	"github.com/weftdb/weft/pkg/keys"
)

const (
	day = 24 * time.Hour
	// periodsPerRule is how many periods a rule must span to be cut by them. So a point outlives its rule by a twentieth at most.
	periodsPerRule = 20
)

// cutOf returns the earliest time that a rule keeps as of now. That is the start of a row of the table if the rule is long enough,
// so that whole rows go and none is packed again; or else the start of a day in UTC; and for a short rule the very moment.
func cutOf(keep time.Duration, layout keys.Layout, now time.Time) int64 {
	oldest := now.Add(-keep)
	longestPeriod := keep / periodsPerRule
	switch {
	case layout.RowSpan <= longestPeriod.Microseconds():
		return layout.RowOf(oldest.UnixMicro()).First
	case day <= longestPeriod:
		return oldest.Truncate(day).UnixMicro()
	default:
		return oldest.UnixMicro()
	}
}
