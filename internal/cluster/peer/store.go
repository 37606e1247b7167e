package peer

import (
	"cmp"
	"context"
	"sync"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// headsFrameBytes is about the size of a frame of heads.
const headsFrameBytes = 1 << 20

// Store returns the cluster's Stores as one.
func (p *Peers) Store() service.Store { return stores{p} }

type stores struct{ *Peers }

// headsCall is the reads that go to one Store.
type headsCall struct {
	to    *peer
	reads []service.PartitionRead
	heads []service.Head
	err   error
}

// Heads asks the owners in parallel. A Store that wrongly believes it owns a partition still
// answers rightly, since it waits until it has applied the log that far.
func (s stores) Heads(ctx context.Context, reads []service.PartitionRead) (heads []service.Head, err error) {
	for a := s.attempts(); ; {
		var left []service.PartitionRead
		calls := map[string]*headsCall{}
		err = nil
		for _, read := range reads {
			owner := wanted{role: service.RoleStore, partition: read.Partition}
			if to := a.choose(owner); to == nil {
				left, err = append(left, read), owner.absent()
			} else {
				c := cmp.Or(calls[to.ID], &headsCall{to: to})
				calls[to.ID], c.reads = c, append(c.reads, read)
			}
		}
		var running sync.WaitGroup
		for _, c := range calls {
			running.Go(func() { c.err = c.run(ctx, s.Peers) })
		}
		running.Wait()
		for _, c := range calls {
			if c.err == nil {
				heads = append(heads, c.heads...)
			} else {
				left, err = append(left, c.reads...), c.to.blame(c.err)
				a.failures[c.to.ID]++
			}
		}
		if reads = left; !a.again(ctx, err) {
			return heads, err
		}
	}
}

func (c *headsCall) run(ctx context.Context, p *Peers) error {
	var request proto.HeadsRequest
	for _, r := range c.reads {
		request.Reads = append(request.Reads, &proto.PartitionRead{
			Partition: r.Partition, DataEnd: r.DataEnd, MetadataEnd: r.MetadataEnd, Ids: keys.AppendIDs(nil, r.IDs),
		})
	}
	return call(ctx, p, c.to, "heads", p.patience(), &request, func(reply *proto.HeadsReply) error {
		for _, h := range reply.Heads {
			id, err := keys.ParseID(h.ID)
			if err != nil {
				return err
			}
			c.heads = append(c.heads, service.Head{ID: id, Run: h.Points, Version: keys.Version(h.Version), Deleted: h.Deleted})
		}
		return nil
	})
}

func (s stores) Upkeep(ctx context.Context, u service.Upkeep) error {
	request := &proto.UpkeepRequest{Partition: u.Partition, Flush: u.Flush, Pack: u.Pack, Resweep: keys.AppendIDs(nil, u.Resweep), Reseal: u.Reseal}
	return s.tell(ctx, wanted{role: service.RoleStore, partition: u.Partition}, "upkeep", request)
}

// ServeStore lets the others call s.
func (p *Peers) ServeStore(mux *api.Mux, s service.Store) {
	handle(p, mux, "upkeep", func(ctx context.Context, r *proto.UpkeepRequest, _ func(proto.Message) error) error {
		ids, err := keys.ParseIDs(r.Resweep)
		if err != nil {
			return err
		}
		return s.Upkeep(ctx, service.Upkeep{Partition: r.Partition, Flush: r.Flush, Pack: r.Pack, Resweep: ids, Reseal: r.Reseal})
	})
	handle(p, mux, "heads", func(ctx context.Context, request *proto.HeadsRequest, send func(proto.Message) error) error {
		reads := make([]service.PartitionRead, len(request.Reads))
		for i, r := range request.Reads {
			ids, err := keys.ParseIDs(r.Ids)
			if err != nil {
				return err
			}
			reads[i] = service.PartitionRead{Partition: r.Partition, DataEnd: r.DataEnd, MetadataEnd: r.MetadataEnd, IDs: ids}
		}
		heads, err := s.Heads(ctx, reads)
		for len(heads) > 0 && err == nil {
			var reply proto.HeadsReply
			for size := 0; len(heads) > 0 && size < headsFrameBytes; heads = heads[1:] {
				h := heads[0]
				reply.Heads = append(reply.Heads, &proto.Head{ID: h.ID.Append(nil), Version: int64(h.Version), Points: h.Run, Deleted: h.Deleted})
				size += len(h.Run)
			}
			err = send(&reply)
		}
		return err
	})
}
