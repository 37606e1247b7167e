package plasma

import (
	"context"

	"github.com/weftdb/weft/internal/base/fair"
)

// turn is a socket's share of the cores. One record wakes every socket at once, and if all of them ran, any other
// request would wait behind them for a core at each of its steps. It is for one goroutine.
type turn struct {
	slots *fair.Slots
	// app is whose slot is held, while taken is set.
	app   string
	taken bool
}

// take waits for a slot of an app.
func (t *turn) take(ctx context.Context, app string) error {
	err := t.slots.Acquire(ctx, app)
	t.app = app
	t.taken = err == nil
	return err
}

// end gives the slot back, if one is held.
func (t *turn) end() {
	if t.taken {
		t.taken = false
		t.slots.Release(t.app)
	}
}

// pause runs wait without the slot, if one is held.
func (t *turn) pause(ctx context.Context, wait func() error) error {
	if !t.taken {
		return wait()
	}
	t.end()
	if err := wait(); err != nil {
		return err
	}
	return t.take(ctx, t.app)
}
