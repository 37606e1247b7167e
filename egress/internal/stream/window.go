package stream

import (
	"context"

	"github.com/weftdb/weft/internal/base/memory"
)

// window bounds the batches that a fetch has between reading and sending. It starts at one, and widens only into memory
// that is ample, so that in a crowd a fetch goes slower rather than fails.
type window struct {
	lease *memory.Lease
	// ahead is how often it has widened. Only enter uses it.
	ahead int
	// free has a value for each batch that may start.
	free chan struct{}
}

func newWindow(lease *memory.Lease) *window {
	w := &window{lease: lease, free: make(chan struct{}, 1+batchesAhead)}
	w.free <- struct{}{}
	return w
}

// enter waits until one more batch may start. It is for one goroutine.
func (w *window) enter(ctx context.Context) error {
	if len(w.free) == 0 && w.ahead < batchesAhead && w.lease.TryGrowIfAmple(batchBytes) {
		w.ahead++
		return ctx.Err()
	}
	select {
	case <-w.free:
		return ctx.Err()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// leave says that a batch has been sent.
func (w *window) leave() { w.free <- struct{}{} }
