package peer

import (
	"context"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// The methods of an Ingress.
const (
	methodUpdate        = "update"
	methodSetAttributes = "set-attributes"
	methodDelete        = "delete"
	methodUpdateLines   = "update-lines"
	methodPutLines      = "put-lines"
)

// Ingress returns the cluster's Ingresses as one. A call that may have reached one of them is never made again.
func (p *Peers) Ingress() service.Ingress { return ingresses{peers: p} }

type ingresses struct{ peers *Peers }

func (in ingresses) Update(ctx context.Context, token string, series []service.SeriesPoints) error {
	_, err := in.peers.write(ctx, writeCall{method: methodUpdate, head: &proto.WriteRequest{Token: token}, series: encodePoints(series)})
	return err
}

func (in ingresses) SetAttributes(ctx context.Context, token string, series []service.SeriesAttributes, merge bool) error {
	head := &proto.WriteRequest{Token: token, Merge: merge}
	_, err := in.peers.write(ctx, writeCall{method: methodSetAttributes, head: head, series: encodeAttributes(series)})
	return err
}

func (in ingresses) Delete(ctx context.Context, token, selector string, span gts.Span) (int, error) {
	head := &proto.WriteRequest{Token: token, Selector: selector, First: span.First, Last: span.Last}
	reply, err := in.peers.write(ctx, writeCall{method: methodDelete, head: head})
	if err != nil {
		return 0, err
	}
	return int(reply.Deleted), nil
}

func (in ingresses) UpdateLines(ctx context.Context, token string, lines []byte, merge bool) error {
	head := &proto.WriteRequest{Token: token, Lines: lines, Merge: merge}
	_, err := in.peers.write(ctx, writeCall{method: methodUpdateLines, head: head})
	return err
}

func (in ingresses) PutLines(ctx context.Context, token string, lines []byte) (service.PutOutcome, error) {
	reply, err := in.peers.write(ctx, writeCall{method: methodPutLines, head: &proto.WriteRequest{Token: token, Lines: lines}})
	if err != nil {
		return service.PutOutcome{}, err
	}
	return service.PutOutcome{Refusals: reply.Refusals, OverLimit: reply.OverLimit}, nil
}

// ServeIngress lets the others call in.
func (p *Peers) ServeIngress(mux *api.Mux, in service.StreamingIngress) {
	p.handleWrite(mux, methodUpdate, func(ctx context.Context, r *writeRequest, _ *proto.WriteReply) error {
		return in.UpdateFrom(ctx, r.head.Token, decodePoints(r.series))
	})
	p.handleWrite(mux, methodSetAttributes, func(ctx context.Context, r *writeRequest, _ *proto.WriteReply) error {
		return in.SetAttributesFrom(ctx, r.head.Token, decodeAttributes(r.series), r.head.Merge)
	})
	p.handleWrite(mux, methodDelete, onceWhole(func(ctx context.Context, r *writeRequest, reply *proto.WriteReply) error {
		deleted, err := in.Delete(ctx, r.head.Token, r.head.Selector, gts.Span{First: r.head.First, Last: r.head.Last})
		reply.Deleted = int64(deleted)
		return err
	}))
	p.handleWrite(mux, methodUpdateLines, onceWhole(func(ctx context.Context, r *writeRequest, _ *proto.WriteReply) error {
		return in.UpdateLines(ctx, r.head.Token, r.head.Lines, r.head.Merge)
	}))
	p.handleWrite(mux, methodPutLines, onceWhole(func(ctx context.Context, r *writeRequest, reply *proto.WriteReply) error {
		outcome, err := in.PutLines(ctx, r.head.Token, r.head.Lines)
		reply.Refusals = outcome.Refusals
		reply.OverLimit = outcome.OverLimit
		return err
	}))
}
