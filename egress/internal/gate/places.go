package gate

import (
	"context"
	"time"

	"github.com/weftdb/weft/internal/base/fair"
	"github.com/weftdb/weft/internal/base/fault"
)

// Places bounds how many requests of one kind are at work at once, as fair.Slots does. It is safe for concurrent use.
type Places struct {
	slots    *fair.Slots
	deadline time.Duration
	refusal  string
}

// NewPlaces returns places of which one app may have that many. A request that gets none within the deadline is told the refusal.
func NewPlaces(count int, deadline time.Duration, refusal string) *Places {
	return &Places{slots: fair.NewSlots(count), deadline: deadline, refusal: refusal}
}

// Reserve adds places that go only to apps which have none.
func (p *Places) Reserve(count int) { p.slots.Reserve(count) }

// Enter waits for a place, which must be given back with Leave. At the deadline it fails with fault.Unavailable.
func (p *Places) Enter(ctx context.Context, app string) error {
	ctx, cancel := context.WithTimeout(ctx, p.deadline)
	defer cancel()
	return p.EnterWithoutDeadline(ctx, app)
}

// EnterWithoutDeadline is Enter for work that no client waits for.
func (p *Places) EnterWithoutDeadline(ctx context.Context, app string) error {
	if err := p.slots.Acquire(ctx, app); err != nil {
		return fault.Unavailable.Errorf("%s", p.refusal)
	}
	return nil
}

// Leave gives back a place of that app.
func (p *Places) Leave(app string) { p.slots.Release(app) }
