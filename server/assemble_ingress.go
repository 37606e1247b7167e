package server

import (
	"cmp"
	"context"
	"time"

	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/server/internal/counted"
	"github.com/weftdb/weft/server/internal/streamupdate"
	"github.com/weftdb/weft/server/internal/telnet"
)

// ingressLinger gives every Egress time to hear that an Ingress leaves. A write that one passed on over a connection
// which was just being closed would fail, since unlike the calls to other roles it cannot be made again.
const ingressLinger = time.Second

func (a *assembly) addIngress() {
	config := a.server.Ingress
	config.SpoolDir = cmp.Or(config.SpoolDir, a.server.Dir)
	d := a.deployment
	in := ingress.New(config, ingress.Parts{
		Log:       a.logForWrites(),
		Ring:      d.Ring,
		Layout:    d.Layout,
		Format:    d.Format,
		Logger:    d.Logger,
		Metrics:   a.server.metrics,
		Memory:    a.memory,
		Deadline:  d.Deadline,
		Now:       time.Now,
		Topic:     a.topic,
		Guard:     a.guard,
		Limits:    a.limits,
		Blocks:    a.blocks,
		Querier:   a.querier,
		Deletes:   a.deletes,
		Trail:     a.trail,
		Holds:     a.holds,
		Restore:   a.newRestorer().Restore,
		Written:   a.written,
		Ingresses: a.ingresses,
		KeepsUp:   a.storesKeepUp,
	})
	a.roles.add(in.Run, in.Ready)
	in.Mount(a.mux)
	a.self.Far = in.Far

	direct := counted.StreamingIngress(in, a.mux)
	a.ingress = direct
	if a.peers != nil {
		a.peers.ServeIngress(a.mux, direct)
		a.roles.handler = a.peers.Prove(a.mux)
		a.roles.linger = ingressLinger
	}
}

// ingresses returns how many Ingresses are up, this one included.
func (a *assembly) ingresses() int {
	if a.peers == nil {
		return 1
	}
	return max(1, a.peers.Count(service.RoleIngress))
}

// storesKeepUp holds writes back in standalone. In a cluster Kafka takes up what the Stores cannot, as it must while HBase is away.
func (a *assembly) storesKeepUp(ctx context.Context, dataEnds []int64) error {
	if a.peers != nil {
		return nil
	}
	return a.localStore.KeepsUp(ctx, dataEnds)
}

// forwardWrites has an Egress of a cluster pass all writes on to an Ingress.
func (a *assembly) forwardWrites() {
	for _, route := range ingress.Routes() {
		forward := api.Handler(a.peers.Forward)
		if route.Speak != nil {
			forward = route.Speak(forward)
		}
		a.mux.Route(route.Name, forward, route.Patterns...)
	}
	a.ingress = counted.Ingress(a.peers.Ingress(), a.mux)
}

// addStreams serves the writes that come over long connections.
func (a *assembly) addStreams() {
	streamupdate.Mount(a.mux, a.guard, a.ingress)
	a.roles.telnet = telnet.Backend{Guard: a.guard, Ingress: a.ingress, Metrics: a.server.metrics}
	if a.server.OpenTSDBToken != "" {
		a.roles.addEndless(func(ctx context.Context) { a.server.checkOpenTSDBToken(ctx, a.guard) }, nil)
	}
}
