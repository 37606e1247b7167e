package gate

import (
	"context"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/weftdb/weft/internal/base/fault"
)

// Places bounds how many requests of one kind are at work at once. It is safe for concurrent use.
type Places struct {
	free     *semaphore.Weighted
	deadline time.Duration
	refusal  string
}

// NewPlaces returns that many places. A request that gets none within the deadline is told the refusal.
func NewPlaces(count int, deadline time.Duration, refusal string) *Places {
	return &Places{free: semaphore.NewWeighted(int64(count)), deadline: deadline, refusal: refusal}
}

// Enter waits for a place, which must be given back with Leave. At the deadline it fails with fault.Unavailable.
func (p *Places) Enter(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, p.deadline)
	defer cancel()
	return p.EnterWithoutDeadline(ctx)
}

// EnterWithoutDeadline is Enter for work that no client waits for.
func (p *Places) EnterWithoutDeadline(ctx context.Context) error {
	if err := p.free.Acquire(ctx, 1); err != nil {
		return fault.Unavailable.Errorf("%s", p.refusal)
	}
	return nil
}

// Leave gives a place back.
func (p *Places) Leave() { p.free.Release(1) }
