package control

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// Lead runs duties on one of the servers that call it for a group, the one that owns the topic's partition, until ctx ends.
// A leader that is cut off learns late that it is none, so a duty must bear a second run of itself.
func (t *Topic) Lead(ctx context.Context, group string, duties ...func(context.Context)) error {
	return log.NewOwned(func(ctx context.Context, _ int32) *leader {
		l := new(leader)
		ctx, l.cancel = context.WithCancel(ctx)
		for _, duty := range duties {
			l.running.Go(func() {
				for backoff := new(wait.Backoff); t.Ready() != nil; {
					if !backoff.Sleep(ctx) {
						return
					}
				}
				duty(ctx)
			})
		}
		return l
	}).Run(ctx, t.Log, group, log.Control)
}

type leader struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (l *leader) Stop(bool) {
	l.cancel()
	l.running.Wait()
}
