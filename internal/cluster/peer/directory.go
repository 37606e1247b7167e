package peer

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// Directory returns the cluster's Directories as one.
func (p *Peers) Directory() service.Directory { return directories{peers: p} }

// directories implements service.Directory by asking one Directory of each shard.
type directories struct{ peers *Peers }

func (d directories) Find(ctx context.Context, q *service.Query, page func([]*record.Series) error) error {
	shards, err := d.shards(ctx, q.MetadataEnds)
	if err != nil {
		return err
	}
	if len(shards) > 1 {
		return d.merge(ctx, shards, q, page)
	}
	return d.findIn(ctx, shards[0], q, page)
}

func (d directories) Count(ctx context.Context, q *service.Query) (int64, error) {
	shards, err := d.shards(ctx, q.MetadataEnds)
	if err != nil {
		return 0, err
	}
	request := findRequest(q)
	var total int64
	for _, shard := range shards {
		var count int64
		shard.reads = formatFor(q)
		err := d.peers.try(ctx, shard, func(to *peer) error {
			return call(ctx, d.peers, to, "count", d.peers.patience(), request, func(reply *proto.SeriesCount) error {
				count = reply.Series
				return nil
			})
		})
		if err != nil {
			return 0, err
		}
		total += count
	}
	return total, nil
}

// formatFor returns the format that a Directory must read to answer a query. One of format 1 misreads a negated condition.
func formatFor(q *service.Query) format.Number {
	negated := func(m gts.Matcher) bool { return m.Op == gts.NotEquals || m.Op == gts.NotMatches }
	if negated(q.Selector.Class) || slices.ContainsFunc(q.Selector.Matchers, negated) {
		return format.Two
	}
	return format.One
}

// findIn is Find in one shard.
func (d directories) findIn(ctx context.Context, shard wanted, q *service.Query, page func([]*record.Series) error) error {
	request := findRequest(q)
	shard.reads = formatFor(q)
	return d.peers.try(ctx, shard, func(to *peer) error {
		begun := false
		err := call(ctx, d.peers, to, "find", d.peers.patience(), request, func(reply *proto.SeriesPage) error {
			series, err := seriesOf(reply)
			if err != nil || len(series) == 0 {
				return err
			}
			begun = true
			if err := page(series); err != nil {
				return final{err}
			}
			return nil
		})
		if err != nil && begun { // another Directory would hand the same pages out again
			return final{to.blame(err)}
		}
		return err
	})
}

func seriesOf(page *proto.SeriesPage) ([]*record.Series, error) {
	all := make([]*record.Series, len(page.Series))
	for i, sent := range page.Series {
		series, err := record.SeriesOf(sent)
		if err != nil {
			return nil, err
		}
		all[i] = series
	}
	return all, nil
}

func (d directories) Checkpoint(ctx context.Context, partition int32) error {
	owner := wanted{role: service.RoleDirectory, partition: partition}
	return d.peers.tell(ctx, owner, "checkpoint", &proto.PartitionRequest{Partition: partition})
}

// tell has a partition's owner do some work on it.
func (p *Peers) tell(ctx context.Context, owner wanted, method string, request proto.Message) error {
	return p.try(ctx, owner, func(to *peer) error { return call[proto.Empty](ctx, p, to, method, forever, request, nil) })
}

// ServeDirectory lets the others call d.
func (p *Peers) ServeDirectory(mux *api.Mux, d service.Directory) {
	p.serveNames(mux, d)
	handle(p, mux, "checkpoint", func(ctx context.Context, r *proto.PartitionRequest, _ sender) error {
		return d.Checkpoint(ctx, r.Partition)
	})
	handleSearch(p, mux, "count", &proto.SeriesCount{}, func(ctx context.Context, r *proto.FindRequest, send sender) error {
		q, err := queryOf(r)
		if err != nil {
			return err
		}
		count, err := d.Count(ctx, q)
		if err != nil {
			return err
		}
		return send(&proto.SeriesCount{Series: count})
	})
	handleSearch(p, mux, "find", &proto.SeriesPage{}, func(ctx context.Context, r *proto.FindRequest, send sender) error {
		q, err := queryOf(r)
		if err != nil {
			return err
		}
		q.Lent = true
		return d.Find(ctx, q, func(page []*record.Series) error {
			reply := proto.SeriesPage{Series: make([]*proto.Series, len(page))}
			for i, s := range page {
				reply.Series[i] = s.Proto()
			}
			return send(&reply)
		})
	})
}

func findRequest(q *service.Query) *proto.FindRequest {
	matcher := func(m gts.Matcher) *proto.Matcher { return &proto.Matcher{Key: m.Key, Op: int8(m.Op), Value: m.Value} }
	r := &proto.FindRequest{
		App: q.App, AnyApp: q.AnyApp, Scope: q.Scope.Flat(), ClassName: matcher(q.Selector.Class), Ids: keys.AppendIDs(nil, q.IDs),
		ActiveFirst: q.Active.First, ActiveLast: q.Active.Last, Skip: q.Skip, Count: q.Count, MetadataEnds: q.MetadataEnds,
	}
	if q.During != nil {
		r.DuringFirst = &q.During.First
		r.DuringLast = &q.During.Last
	}
	if q.Undated {
		r.Undated = &q.Undated
	}
	for _, m := range q.Selector.Matchers {
		r.Matchers = append(r.Matchers, matcher(m))
	}
	return r
}

func queryOf(r *proto.FindRequest) (*service.Query, error) {
	matcher := func(m *proto.Matcher) gts.Matcher { return gts.Matcher{Key: m.Key, Op: gts.Op(m.Op), Value: m.Value} }
	ids, err := keys.ParseIDs(r.Ids)
	q := &service.Query{
		App: r.App, AnyApp: r.AnyApp, Scope: gts.FromFlat(r.Scope), IDs: ids, Active: gts.Span{First: r.ActiveFirst, Last: r.ActiveLast},
		Skip: r.Skip, Count: r.Count, MetadataEnds: r.MetadataEnds, Undated: r.GetUndated(),
	}
	if r.IsSetDuringFirst() {
		q.During = &gts.Span{First: r.GetDuringFirst(), Last: r.GetDuringLast()}
	}
	if r.ClassName != nil {
		q.Selector.Class = matcher(r.ClassName)
	}
	for _, m := range r.Matchers {
		q.Selector.Matchers = append(q.Selector.Matchers, matcher(m))
	}
	return q, err
}
