package promengine

import (
	"context"
	"sync"
)

// overlap runs produce, and meanwhile calls consume with all that has been produced since its last call, until one of them fails.
// produce never waits for consume, so a search that passes a limit is refused as soon as if nothing were read.
func overlap[T any](
	ctx context.Context, produce func(ctx context.Context, take func([]T)) error, consume func(context.Context, []T) error,
) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var mu sync.Mutex
	var waiting []T
	// produced has a token while something may be waiting.
	produced := make(chan struct{}, 1)

	keepConsuming := func() {
		for range produced {
			mu.Lock()
			due := waiting
			waiting = nil
			mu.Unlock()
			if err := consume(ctx, due); err != nil {
				cancel(err)
				return
			}
		}
	}
	// Most searches give one page, for which another goroutine is not worth waking.
	var consuming sync.WaitGroup
	pages := 0
	err := produce(ctx, func(more []T) {
		mu.Lock()
		waiting = append(waiting, more...)
		mu.Unlock()
		select {
		case produced <- struct{}{}:
		default:
		}
		if pages++; pages == 2 {
			consuming.Go(keepConsuming)
		}
	})
	close(produced)
	switch {
	case err != nil:
		cancel(err)
	case pages < 2:
		keepConsuming()
	}
	consuming.Wait()
	return context.Cause(ctx) // the first failure, or nil
}
