package wait

import (
	"context"
	"time"
)

// Elapsed returns the time between two readings of a clock, for those who must not take it for less than it is. It is the greater
// of what the two clocks say: the monotonic one stops while the machine is suspended, and the wall clock may be set back.
func Elapsed(from, to time.Time) time.Duration {
	return max(to.Sub(from), to.Round(0).Sub(from.Round(0)))
}

// Overdue reports whether the deadline of ctx has passed by either clock, even if ctx has not ended yet.
func Overdue(ctx context.Context) bool {
	deadline, ok := ctx.Deadline()
	return ok && Elapsed(deadline, time.Now()) > 0
}
