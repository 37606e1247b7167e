package peer

import (
	"context"
	"sync"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// headsFrameBytes is about the size of a frame of heads.
const headsFrameBytes = 1 << 20

// Store returns the cluster's Stores as one.
func (p *Peers) Store() service.Store { return stores{peers: p} }

// stores implements service.Store by asking the owner of each partition.
type stores struct{ peers *Peers }

// headsCall is the reads that go to one Store.
type headsCall struct {
	to    *peer
	reads []service.PartitionRead
	heads []service.Head
	err   error
}

// Heads asks the owners in parallel. A Store that wrongly believes it owns a partition still
// answers rightly, since it waits until it has applied the log that far.
func (s stores) Heads(ctx context.Context, reads []service.PartitionRead) ([]service.Head, error) {
	for _, read := range reads {
		if read.DataEnd == log.Unknown { // which no Store can catch up to
			return nil, log.NoLeader(log.Data, read.Partition)
		}
	}
	attempts := s.peers.attempts()
	var heads []service.Head
	for {
		calls, left, err := assignReads(attempts, reads)
		var running sync.WaitGroup
		for _, c := range calls {
			running.Go(func() { c.err = c.run(ctx, s.peers) })
		}
		running.Wait()

		for _, c := range calls {
			if c.err == nil {
				heads = append(heads, c.heads...)
				continue
			}
			left = append(left, c.reads...)
			err = c.to.blame(c.err)
			attempts.failures[c.to.ID]++
		}
		if !attempts.again(ctx, err) {
			return heads, err
		}
		reads = left
	}
}

// assignReads returns a call for each owner, by its id. If some reads have no owner it returns those too, and an error that says so.
func assignReads(a *attempts, reads []service.PartitionRead) (calls map[string]*headsCall, unowned []service.PartitionRead, err error) {
	calls = map[string]*headsCall{}
	for _, read := range reads {
		owner := wanted{role: service.RoleStore, partition: read.Partition}
		to := a.choose(owner)
		if to == nil {
			unowned = append(unowned, read)
			err = owner.absent()
			continue
		}
		if calls[to.ID] == nil {
			calls[to.ID] = &headsCall{to: to}
		}
		calls[to.ID].reads = append(calls[to.ID].reads, read)
	}
	return calls, unowned, err
}

func (c *headsCall) run(ctx context.Context, p *Peers) error {
	request := proto.HeadsRequest{TakesBlocks: true}
	for _, r := range c.reads {
		read := &proto.PartitionRead{Partition: r.Partition, DataEnd: r.DataEnd, MetadataEnd: r.MetadataEnd, Ids: keys.AppendIDs(nil, r.IDs)}
		if r.Wanted != nil {
			read.Wanted = &proto.Wanted{First: r.Wanted.Span.First, Last: r.Wanted.Span.Last, Most: r.Wanted.Newest}
		}
		request.Reads = append(request.Reads, read)
	}
	return call(ctx, p, c.to, "heads", p.patience(), &request, func(reply *proto.HeadsReply) error {
		for _, h := range reply.Heads {
			head, err := parseHead(h)
			if err != nil {
				return err
			}
			c.heads = append(c.heads, head)
		}
		return nil
	})
}

func parseHead(h *proto.Head) (head service.Head, err error) {
	head = service.Head{Version: keys.Version(h.Version), Deleted: h.Deleted}
	head.ID, err = keys.ParseID(h.ID)
	if err != nil {
		return head, err
	}
	if len(h.Points) > 0 {
		head.Run, err = encoder.ParseRun1(h.Points)
	} else {
		head.Run, err = encoder.ParseRun(h.Blocks)
	}
	return head, err
}

func (s stores) Upkeep(ctx context.Context, u service.Upkeep) error {
	request := &proto.UpkeepRequest{
		Partition: u.Partition, Flush: u.Flush, Pack: u.Pack, Resweep: keys.AppendIDs(nil, u.Resweep), Reseal: u.Reseal,
	}
	return s.peers.tell(ctx, wanted{role: service.RoleStore, partition: u.Partition}, "upkeep", request)
}

// ServeStore lets the others call s.
func (p *Peers) ServeStore(mux *api.Mux, s service.Store) {
	handle(p, mux, "upkeep", func(ctx context.Context, r *proto.UpkeepRequest, _ sender) error {
		ids, err := keys.ParseIDs(r.Resweep)
		if err != nil {
			return err
		}
		return s.Upkeep(ctx, service.Upkeep{Partition: r.Partition, Flush: r.Flush, Pack: r.Pack, Resweep: ids, Reseal: r.Reseal})
	})
	handle(p, mux, "heads", func(ctx context.Context, request *proto.HeadsRequest, send sender) error {
		return serveHeads(ctx, s, request, send)
	})
}

// serveHeads sends the heads that a request asks for, in messages of about headsFrameBytes.
func serveHeads(ctx context.Context, s service.Store, request *proto.HeadsRequest, send sender) error {
	reads := make([]service.PartitionRead, len(request.Reads))
	wanted := map[keys.ID]*service.Wanted{}
	for i, r := range request.Reads {
		ids, err := keys.ParseIDs(r.Ids)
		if err != nil {
			return err
		}
		reads[i] = service.PartitionRead{Partition: r.Partition, DataEnd: r.DataEnd, MetadataEnd: r.MetadataEnd, IDs: ids}
		if r.Wanted == nil {
			continue
		}
		reads[i].Wanted = &service.Wanted{Span: gts.Span{First: r.Wanted.First, Last: r.Wanted.Last}, Newest: r.Wanted.Most}
		for _, id := range ids {
			wanted[id] = reads[i].Wanted
		}
	}
	heads, err := s.Heads(ctx, reads)
	if err != nil {
		return err
	}

	var reply proto.HeadsReply
	size := 0
	for i, h := range heads {
		head, err := headToSend(h, wanted[h.ID], request.TakesBlocks)
		if err != nil {
			return err
		}
		reply.Heads = append(reply.Heads, head)
		size += len(head.Points) + len(head.Blocks)
		if size < headsFrameBytes && i < len(heads)-1 {
			continue
		}
		if err := send(&reply); err != nil {
			return err
		}
		reply.Heads = nil
		size = 0
	}
	return nil
}

// headToSend returns what is wanted of a head, which is all of it if wanted is nil, in the form that the caller takes.
func headToSend(h service.Head, wanted *service.Wanted, takesBlocks bool) (*proto.Head, error) {
	run, err := wanted.Trim(h.Run)
	if err != nil {
		return nil, err
	}
	head := &proto.Head{ID: h.ID.Append(nil), Version: int64(h.Version), Deleted: h.Deleted}
	if takesBlocks {
		head.Blocks = encoder.AppendRun(nil, run)
		return head, nil
	}
	head.Points, err = encoder.AppendRun1(nil, run)
	return head, err
}
