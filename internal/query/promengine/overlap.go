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

	var consuming sync.WaitGroup
	consuming.Go(func() {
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
	})
	err := produce(ctx, func(more []T) {
		mu.Lock()
		waiting = append(waiting, more...)
		mu.Unlock()
		select {
		case produced <- struct{}{}:
		default:
		}
	})
	if err != nil {
		cancel(err)
	}
	close(produced)
	consuming.Wait()
	return context.Cause(ctx) // the first failure, or nil
}
