package peer

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// namesPage is how many names one message of a reply holds.
const namesPage = 1024

func (d directories) Names(ctx context.Context, q *service.NameQuery) (names []string, err error) {
	request := &proto.NamesRequest{
		App: q.App, Scope: q.Scope.Flat(), Part: int8(q.Of), Prefix: q.Prefix, Excluded: q.Except, Among: q.Among, Limit: int32(q.Limit), MetadataEnds: q.MetadataEnds,
	}
	shards, err := d.shards(ctx)
	for i := 0; i < len(shards) && err == nil; i++ {
		err = d.try(ctx, shards[i], func(to *peer) error {
			return call(ctx, d.Peers, to, "names", d.patience(), request, func(reply *proto.Names) error { names = append(names, reply.Names...); return nil })
		})
	}
	return service.FirstNames(names, q.Limit), err
}

func (p *Peers) serveNames(mux *api.Mux, d service.Directory) {
	handle(p, mux, "names", func(ctx context.Context, r *proto.NamesRequest, send func(proto.Message) error) error {
		names, err := d.Names(ctx, &service.NameQuery{
			App: r.App, Scope: gts.FromFlat(r.Scope), Of: service.NamePart(r.Part), Prefix: r.Prefix, Except: r.Excluded,
			Among: append([]string(nil), r.Among...), Limit: int(r.Limit), MetadataEnds: r.MetadataEnds,
		})
		for page := range slices.Chunk(names, namesPage) {
			if err := send(&proto.Names{Names: page}); err != nil {
				return err
			}
		}
		return err
	})
}
