package peer

import (
	"context"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/proto"
)

const statusPatience = 2 * time.Second

// ServeStatus lets the others ask how far this Directory or Store has got.
func (p *Peers) ServeStatus(mux *api.Mux, status func() []*proto.PartitionStatus) {
	handle(p, mux, "status", func(_ context.Context, _ *proto.Empty, send func(proto.Message) error) error {
		return send(&proto.Status{Partitions: status()})
	})
}

// Daemons describes every daemon that is up.
func (p *Peers) Daemons(ctx context.Context) []service.Daemon {
	wait.Sleep(ctx, time.Until(p.started.Add(beatEvery)))
	all := p.list(func(*peer) bool { return true })
	daemons := make([]service.Daemon, len(all))
	var running sync.WaitGroup
	for i, to := range all {
		d := &daemons[i]
		*d = service.Daemon{Role: to.Role, URL: to.URL, Problem: to.Problem, Keys: to.Keys, Shard: to.shard(), Written: to.Written, Read: to.Fetched}
		into := map[string]*[]*proto.PartitionStatus{service.RoleDirectory: &d.Directory, service.RoleStore: &d.Store}[to.Role]
		if into == nil {
			continue
		}
		running.Go(func() {
			if err := call(ctx, p, to, "status", statusPatience, &proto.Empty{}, func(s *proto.Status) error {
				*into = s.Partitions
				return nil
			}); err != nil {
				d.Problem = err.Error()
			}
		})
	}
	running.Wait()
	return daemons
}
