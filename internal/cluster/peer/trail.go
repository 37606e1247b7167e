package peer

import (
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/proto"
)

// ServeTrail lets the others have this daemon write what its audit trail holds in memory.
func (p *Peers) ServeTrail(mux *api.Mux, flush func(context.Context) (*proto.TrailState, error)) {
	handle(p, mux, "trail", func(ctx context.Context, _ *proto.Empty, send sender) error {
		state, err := flush(ctx)
		if err != nil {
			return err
		}
		return send(state)
	})
}

// FlushTrails asks that of every daemon that is up, and fails if one does not do it.
func (p *Peers) FlushTrails(ctx context.Context) ([]*proto.TrailState, error) {
	all := p.everyone(ctx)
	states := make([]*proto.TrailState, len(all))
	group, ctx := errgroup.WithContext(ctx)
	for i, other := range all {
		states[i] = new(proto.TrailState)
		group.Go(func() error {
			err := call(ctx, p, other, "trail", p.patience(), &proto.Empty{}, func(state *proto.TrailState) error {
				states[i] = state
				return nil
			})
			if err != nil {
				return fmt.Errorf("the %s at %s has not written its audit trail: %w", other.Role, other.URL, err)
			}
			return nil
		})
	}
	return states, group.Wait()
}
