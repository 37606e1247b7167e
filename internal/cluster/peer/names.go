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

func (d directories) Names(ctx context.Context, q *service.NameQuery) ([]string, error) {
	shards, err := d.shards(ctx, q.MetadataEnds)
	if err != nil {
		return nil, err
	}
	request := &proto.NamesRequest{
		App: q.App, Scope: q.Scope.Flat(), Part: int8(q.Of), Prefix: q.Prefix, Excluded: q.Except,
		Among: q.Among, Limit: int32(q.Limit), MetadataEnds: q.MetadataEnds,
	}
	var names []string // a call that is made again only adds repeats
	for _, shard := range shards {
		err := d.peers.try(ctx, shard, func(to *peer) error {
			return call(ctx, d.peers, to, "names", d.peers.patience(), request, func(reply *proto.Names) error {
				names = append(names, reply.Names...)
				return nil
			})
		})
		if err != nil {
			return nil, err
		}
	}
	return service.FirstNames(names, q.Limit), nil
}

func (p *Peers) serveNames(mux *api.Mux, d service.Directory) {
	handleSearch(p, mux, "names", &proto.Names{}, func(ctx context.Context, r *proto.NamesRequest, send sender) error {
		q := &service.NameQuery{
			App: r.App, Scope: gts.FromFlat(r.Scope), Of: service.NamePart(r.Part), Prefix: r.Prefix, Except: r.Excluded,
			Limit: int(r.Limit), MetadataEnds: r.MetadataEnds,
		}
		if len(r.Among) > 0 { // Thrift makes an empty list of none
			q.Among = r.Among
		}
		names, err := d.Names(ctx, q)
		if err != nil {
			return err
		}
		for page := range slices.Chunk(names, namesPage) {
			if err := send(&proto.Names{Names: page}); err != nil {
				return err
			}
		}
		return nil
	})
}
