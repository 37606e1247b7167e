package server

import (
	"cmp"
	"context"
	"time"

	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/server/internal/streamupdate"
)

// ingressLinger gives every Egress time to hear that an Ingress leaves. A write that one passed on over a connection
// which was just being closed would fail, since unlike the calls to other roles it cannot be made again.
const ingressLinger = time.Second

func (a *assembly) addIngress() {
	config := a.server.Ingress
	config.SpoolDir = cmp.Or(config.SpoolDir, a.server.Dir)
	// In a cluster Kafka takes up what the Stores cannot, as it must while HBase is away.
	around := ingress.Surroundings{Limits: a.limits, Querier: a.querier, Ingresses: func() int { return 1 }, KeepsUp: func(context.Context, []int64) error { return nil }}
	if a.peers == nil {
		around.KeepsUp = a.localStore.KeepsUp
	} else {
		around.Ingresses = func() int { return max(1, a.peers.Count(service.RoleIngress)) }
	}
	in := ingress.New(config, a.remote(), a.guard, a.ledger, a.blocks, around)
	a.roles.add(in.Run, in.Ready)
	in.Mount(a.mux)
	a.ingress = loopbackIngress{a.mux}
	if a.peers != nil {
		a.roles.handler = a.peers.Prove(a.mux)
		a.roles.linger = ingressLinger
	}
}

// forwardWrites has an Egress of a cluster pass all writes on to an Ingress.
func (a *assembly) forwardWrites() {
	a.peers.ForwardWrites(a.mux)
	a.ingress = loopbackIngress{a.mux}
}

// addStreams serves the writes that come over long connections.
func (a *assembly) addStreams() {
	streamupdate.Mount(a.mux, a.guard)
	if a.server.OpenTSDBToken != "" {
		a.roles.addEndless(func(ctx context.Context) { a.server.checkOpenTSDBToken(ctx, a.guard) }, nil)
	}
}
