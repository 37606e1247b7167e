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

// statusPatience is how long a Directory or a Store may take to say how far it has got.
const statusPatience = 2 * time.Second

// ServeStatus lets the others ask how far this Directory or Store has got.
func (p *Peers) ServeStatus(mux *api.Mux, status func() []*proto.PartitionStatus) {
	handle(p, mux, "status", func(_ context.Context, _ *proto.Empty, send sender) error {
		return send(&proto.Status{Partitions: status()})
	})
}

// everyone returns every daemon that is up. A server that has just started first gives each the time to be heard.
func (p *Peers) everyone(ctx context.Context) []*peer {
	wait.Sleep(ctx, p.started.Add(beatEvery).Sub(p.now()))
	return p.list(func(*peer) bool { return true })
}

// Daemons describes everyone.
func (p *Peers) Daemons(ctx context.Context) []service.Daemon {
	all := p.everyone(ctx)
	daemons := make([]service.Daemon, len(all))
	var asking sync.WaitGroup
	for i, other := range all {
		asking.Go(func() { daemons[i] = p.describe(ctx, other) })
	}
	asking.Wait()
	return daemons
}

// describe returns what a peer's heartbeat says, and asks a Directory or a Store for its partitions.
func (p *Peers) describe(ctx context.Context, other *peer) service.Daemon {
	d := service.Daemon{
		Role: other.Role, URL: other.URL, Problem: other.Problem, Problems: other.Problems, Keys: other.Keys,
		Shard: other.shard(), Written: other.Written, Read: other.Fetched, Reads: other.reads(), Far: other.Far,
	}
	var partitions *[]*proto.PartitionStatus
	switch other.Role {
	case service.RoleDirectory:
		partitions = &d.Directory
	case service.RoleStore:
		partitions = &d.Store
	default:
		return d
	}
	err := call(ctx, p, other, "status", statusPatience, &proto.Empty{}, func(status *proto.Status) error {
		*partitions = status.Partitions
		return nil
	})
	if err != nil {
		d.Problem = err.Error()
	}
	return d
}
