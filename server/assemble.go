package server

import (
	"cmp"
	"context"
	"net/http"
	"runtime"
	"time"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/egress"
	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/peer"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/retention"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/server/internal/streamupdate"
	"github.com/weftdb/weft/store"
)

// lagInterval is how often the end offsets are sampled for the lag metrics.
const lagInterval = 5 * time.Second

// ingressLinger gives every Egress time to hear that an Ingress leaves. A write that one passed on over a connection
// which was just being closed would fail, since unlike the calls to other roles it cannot be made again.
const ingressLinger = time.Second

// assembly is the roles while they are being wired.
type assembly struct {
	*roles
	server *Server
	mux    *api.Mux
	self   peer.Self
	// eraser holds what every server has: its way to the Directories and Stores, and its copy of the control topic.
	eraser *erasure.Eraser
	keeper *retention.Keeper
	around ingress.Surroundings
	// local is what this server says of itself in standalone.
	local func() service.Daemon
}

func (s *Server) assemble(d *deploy.Deployment) *roles {
	a := &assembly{server: s, mux: api.NewMux(s.Logger, s.metrics, s.ClientTimeout)}
	a.roles = &roles{handler: a.mux, drainSockets: a.mux.DrainSockets}
	a.self = peer.Self{Role: s.Role, URL: s.url, Ready: a.ready}
	a.local = func() service.Daemon {
		return service.Daemon{Role: s.Role, URL: s.url, Keys: d.Ring.Summary(), Written: d.Written.Rate(), Read: d.Read.Rate()}
	}
	topic, remote := control.New(d), &service.Roles{Deployment: d}
	ledger := erasure.NewLedger(topic)
	a.eraser = &erasure.Eraser{Roles: remote, Guard: auth.NewGuard(topic), Ledger: ledger, Blocks: erasure.NewBlocks(topic, ledger)}
	a.keeper = retention.New(remote, a.eraser.Guard)
	// In a cluster Kafka takes up what the Stores cannot, as it must while HBase is away.
	a.around = ingress.Surroundings{Limits: limits.New(a.eraser.Guard), Ingresses: func() int { return 1 }, KeepsUp: func(context.Context, []int64) error { return nil }}
	a.checks = append(a.checks, d.Watch.Ready)
	a.addEndless(topic.Run, topic.Ready)
	a.addEndless(func(ctx context.Context) { s.watchRing(ctx, d.Ring) }, nil)

	upkeep := &admin.Admin{Roles: remote, Guard: a.eraser.Guard, Ledger: a.eraser.Ledger, Daemons: a.daemons, EncryptValues: s.EncryptValues}
	if !s.standalone() {
		a.peers = peer.New(d, s.certificates.peers)
		a.addEndless(func(ctx context.Context) { a.peers.Run(ctx, a.self) }, nil)
		remote.Directory, remote.Store, upkeep.Daemons = a.peers.Directory(), a.peers.Store(), a.peers.Daemons
		a.around.Ingresses = func() int { return max(1, a.peers.Count(service.RoleIngress)) }
	}
	for _, role := range []struct {
		name string
		add  func(*deploy.Deployment)
	}{{service.RoleDirectory, a.addDirectory}, {service.RoleStore, a.addStore}, {service.RoleIngress, a.addIngress}, {service.RoleEgress, a.addEgress}} {
		if s.plays(role.name) {
			role.add(d)
		}
	}
	if s.facesClients() {
		opentsdb.MountInfo(a.mux, a.eraser.Guard, s.metrics)
		streamupdate.Mount(a.mux, a.eraser.Guard)
	}
	if s.OpenTSDBToken != "" {
		a.addEndless(func(ctx context.Context) { s.checkOpenTSDBToken(ctx, a.eraser.Guard) }, nil)
	}
	upkeep.Mount(a.mux)
	a.eraser.Mount(a.mux)
	a.keeper.Mount(a.mux)
	a.around.Limits.Mount(a.mux)
	a.mux.Route("check", func(*api.Reply, *http.Request) error { return nil }, "/api/v0/check")
	return a.roles
}

func (a *assembly) daemons(context.Context) []service.Daemon {
	me := a.local()
	if err := a.ready(); err != nil {
		me.Problem = err.Error()
	}
	return []service.Daemon{me}
}

func (a *assembly) addLag(lag *log.Lag) {
	a.addEndless(func(ctx context.Context) { lag.Run(ctx, lagInterval) }, nil)
}

func (a *assembly) addDirectory(d *deploy.Deployment) {
	dir := directory.New(d, a.server.Directory)
	a.add(dir.Run, dir.Ready)
	a.addLag(log.NewLag(d.Metrics, service.RoleDirectory, d.Log, log.Metadata, dir.Status))
	if a.peers != nil {
		a.self.Partitions, a.self.Shard = dir.Partitions, a.server.Directory.Shard
		a.peers.ServeDirectory(a.mux, dir)
		a.peers.ServeStatus(a.mux, dir.Status)
		return
	}
	before := a.local
	a.eraser.Directory, a.local = dir, func() service.Daemon { me := before(); me.Directory = dir.Status(); return me }
}

func (a *assembly) addStore(d *deploy.Deployment) {
	st := store.New(d, a.server.Store)
	running := a.add(st.Run, st.Ready)
	a.addLag(log.NewLag(d.Metrics, service.RoleStore, d.Log, log.Data, st.Status))
	driver := erasure.NewDriver(a.eraser, a.server.Erasure, st.Pacer())
	a.add(func(ctx context.Context) error {
		retain := func(ctx context.Context) { a.keeper.Run(ctx, a.server.Retention, st.Pacer()) }
		return a.eraser.Guard.Lead(ctx, "upkeep", d.Watch.KeepRecord, a.eraser.Guard.KeepCopy, driver.Run, retain)
	}, nil)
	if a.peers != nil {
		a.self.Partitions, a.handOver = st.Partitions, running
		a.peers.ServeStore(a.mux, st)
		a.peers.ServeStatus(a.mux, st.Status)
		return
	}
	before := a.local
	a.around.KeepsUp = st.KeepsUp
	a.eraser.Store, a.local = st, func() service.Daemon { me := before(); me.Store = st.Status(); return me }
}

func (a *assembly) addIngress(*deploy.Deployment) {
	config := a.server.Ingress
	config.SpoolDir = cmp.Or(config.SpoolDir, a.server.Dir)
	in := ingress.New(config, a.eraser, a.around)
	a.add(in.Run, in.Ready)
	if in.Mount(a.mux); a.peers != nil {
		a.handler, a.linger = a.peers.Prove(a.mux), ingressLinger
	}
}

func (a *assembly) addEgress(d *deploy.Deployment) {
	config := a.server.Egress
	if a.peers == nil { // which leaves writes the other half
		config.LongQueries = cmp.Or(config.LongQueries, max(1, runtime.GOMAXPROCS(0)/2))
	}
	a.add(egress.New(d, config, a.eraser.Guard, a.eraser.Directory, a.eraser.Store).Mount(a.mux), nil)
	if a.peers != nil {
		a.peers.ForwardWrites(a.mux)
	}
}
