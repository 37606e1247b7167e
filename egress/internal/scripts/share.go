package scripts

import (
	"context"

	"github.com/weftdb/weft/internal/base/memory"
)

// Scripts that are of no app share places and memory as if they were these, which no app can be: the names are not UTF-8.
const (
	anonymousApp = "\xffanonymous"
	scheduleApp  = "\xffschedule"
	// unreadApp has the texts that are still arriving, in which a token may yet come.
	unreadApp = "\xffunread"
)

// share is one script's part of the server's memory. It implements warpscript.Budget.
type share struct {
	lease *memory.Lease
	// refusal is set once the pool has refused it.
	refusal error
}

func (s *share) Resize(ctx context.Context, needed, wanted int64) (int64, error) {
	s.lease.Shrink(s.lease.Bytes() - wanted)
	if err := s.lease.Pace(ctx); err != nil {
		return s.lease.Bytes(), err
	}
	if s.lease.TryGrow(wanted - s.lease.Bytes()) {
		return wanted, nil
	}
	err := s.lease.Cover(ctx, needed)
	if ctx.Err() == nil {
		s.refusal = err
	}
	return s.lease.Bytes(), err
}
