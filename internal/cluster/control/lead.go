package control

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/storage/log"
)

// Lead runs duties on one of the servers that call it for a group, the one that owns the topic's partition, until ctx ends.
// They start once the topic is ready. A leader that is cut off learns late that it is none, so a duty must bear a second run of itself.
func (t *Topic) Lead(ctx context.Context, group string, duties ...func(context.Context)) error {
	elected := log.NewOwned(func(ctx context.Context, _ int32) *leader {
		ctx, cancel := context.WithCancel(ctx)
		l := &leader{cancel: cancel}
		for _, duty := range duties {
			l.running.Go(func() {
				always := func(error) bool { return true }
				if wait.Retry(ctx, always, t.Ready) == nil {
					duty(ctx)
				}
			})
		}
		return l
	})
	return elected.Run(ctx, t.log, group, log.Control)
}

// leader is the duties of a server that has been elected. It implements log.Worker.
type leader struct {
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (l *leader) Stop(bool) {
	l.cancel()
	l.running.Wait()
}
