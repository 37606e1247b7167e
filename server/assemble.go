package server

import (
	"context"
	"net/http"
	"time"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/access/tokenlist"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/meter"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/cluster/peer"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/lifecycle/reseal"
	"github.com/weftdb/weft/internal/lifecycle/upgrade"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/proto"
	"github.com/weftdb/weft/store"
)

// lagInterval is how often the end offsets are sampled for the lag metrics.
const lagInterval = 5 * time.Second

// assembly is a server's parts while they are being wired. Each step of assemble uses only what the steps before it have set.
type assembly struct {
	server     *Server
	deployment *deploy.Deployment
	roles      *roles
	mux        *api.Mux
	memory     *memory.Pool
	// written and served are the points that this server acknowledges, and reads for clients.
	written, served *meter.Meter

	// The control topic, and what follows it.
	topic   *control.Topic
	formats *upgrade.Announcements
	keys    *reseal.Keys
	guard   *auth.Guard
	tokens  *tokenlist.List
	trail   *audit.Trail
	limits  *limits.Limits
	ledger  *erasure.Ledger
	blocks  *erasure.Blocks

	// peers is nil in standalone, and self is what the server tells of itself.
	peers *peer.Peers
	self  peer.Self

	// localDirectory and localStore are nil unless this server plays those roles.
	localDirectory *directory.Directory
	localStore     *store.Store
	// directory and store are the local ones in standalone, and otherwise the way to those of the cluster.
	directory service.Directory
	store     service.Store

	querier *query.Querier
	deletes *deletes.Publisher
	holds   *holds.Holds
	// ingress is the local one, or on an Egress the way to those of the cluster.
	ingress service.Ingress
}

// assemble makes the server's roles, from the bottom layer up. They stop in the reverse order.
func (s *Server) assemble(d *deploy.Deployment) *roles {
	mux := api.NewMux(s.Logger, s.metrics, s.ClientTimeout)
	a := &assembly{
		server:     s,
		deployment: d,
		mux:        mux,
		roles:      &roles{handler: mux, drainSockets: mux.DrainSockets, checks: []func() error{d.Watch.Ready}},
		written:    new(meter.Meter),
		served:     new(meter.Meter),
	}
	a.addMemory()
	a.addControl()
	if !s.standalone() {
		a.addPeers()
	}
	if s.plays(service.RoleDirectory) {
		a.addDirectory()
	}
	if s.plays(service.RoleStore) {
		a.addStore()
	}
	if s.standalone() {
		a.addDisk()
	} else {
		a.addTopicMonitor()
	}
	a.addTrail()
	a.addQuerier()
	a.addLifecycle()
	if s.plays(service.RoleIngress) {
		a.addIngress()
	}
	if s.Role == service.RoleEgress {
		a.forwardWrites()
	}
	if s.plays(service.RoleEgress) {
		a.addEgress()
	}
	if s.facesClients() {
		a.addStreams()
		a.addOpenTSDBInfo()
	}
	mux.Route("check", func(*api.Reply, *http.Request) error { return nil }, "/api/v0/check")
	return a.roles
}

// addControl follows the control topic and the key ring's file.
func (a *assembly) addControl() {
	d := a.deployment
	a.topic = control.New(control.Parts{Log: d.Log, Table: d.Table, Ring: d.Ring, Watch: d.Watch, Logger: d.Logger, Deadline: d.Deadline})
	a.formats = upgrade.Follow(a.topic, d.Format)
	a.keys = reseal.Follow(a.topic, d.Ring)
	a.guard = auth.NewGuard(a.topic, d.Ring)
	a.tokens = tokenlist.New(tokenlist.Parts{Table: d.Table, Ring: d.Ring, Format: d.Format, Logger: d.Logger, Deadline: d.Deadline, Now: time.Now})
	a.guard.OnUse(a.tokens.Used)
	a.limits = limits.New(a.topic, d.Format)
	a.limits.Mount(a.mux, a.guard)
	a.ledger, a.blocks = a.followErasures()
	a.roles.addEndless(a.topic.Run, a.topic.Ready)
	a.roles.addEndless(a.tokens.Run, nil)
	a.roles.addEndless(func(ctx context.Context) { a.server.watchRing(ctx, d.Ring, a.keys) }, nil)
}

func (a *assembly) addPeers() {
	d := a.deployment
	a.peers = peer.New(peer.Parts{
		Log: d.Log, Ring: d.Ring, Layout: d.Layout, Format: d.Format, Authorities: a.server.certificates.peers,
		Logger: d.Logger, Deadline: d.Deadline, Now: time.Now,
	})
	a.self = peer.Self{
		Role: a.server.Role, URL: a.server.url, Ready: a.roles.ready, Problems: a.roles.problems, Written: a.written, Served: a.served,
	}
	a.directory = a.peers.Directory()
	a.store = a.peers.Store()
	a.roles.peers = a.peers
	a.roles.addEndless(func(ctx context.Context) { a.peers.Run(ctx, a.self) }, nil)
}

// addTrail records what this server's clients do.
func (a *assembly) addTrail() {
	d := a.deployment
	a.trail = audit.New(a.server.Audit, audit.Parts{
		Topic: a.topic, Table: d.Table, Ring: d.Ring, Format: d.Format, Logger: d.Logger, Deadline: d.Deadline, Now: time.Now,
	})
	a.roles.addEndless(a.trail.Run, nil)
	a.roles.report(major, a.trail.Problems)
	if a.peers != nil {
		a.peers.ServeTrail(a.mux, a.trail.Flush)
	}
}

// flushTrails has every server that is up write what it has recorded.
func (a *assembly) flushTrails(ctx context.Context) ([]*proto.TrailState, error) {
	if a.peers != nil {
		return a.peers.FlushTrails(ctx)
	}
	state, err := a.trail.Flush(ctx)
	return []*proto.TrailState{state}, err
}

func (a *assembly) addQuerier() {
	d := a.deployment
	a.deletes = d.Deletes()
	a.querier = query.New(a.server.Egress.Scanners, query.Parts{
		Directory: a.directory, Store: a.store, Table: d.Table, Layout: d.Layout, Served: a.served, Memory: a.memory, Trail: a.trail,
	})
	if a.server.Querying != nil {
		a.server.Querying(a.querier)
	}
}

func (a *assembly) addLag(lag *log.Lag) {
	a.roles.addEndless(func(ctx context.Context) { lag.Run(ctx, lagInterval) }, nil)
}

// daemons describes the servers that are up.
func (a *assembly) daemons(ctx context.Context) []service.Daemon {
	if a.peers != nil {
		return a.peers.Daemons(ctx)
	}
	only := service.Daemon{
		Role: a.server.Role, URL: a.server.url, Keys: a.deployment.Ring.Summary(), Written: a.written.Rate(), Read: a.served.Rate(),
		Directory: a.localDirectory.Status(), Store: a.localStore.Status(), Problems: a.roles.problems(), Reads: format.Latest,
		Far: a.self.Far(),
	}
	if err := a.roles.ready(); err != nil {
		only.Problem = err.Error()
	}
	return []service.Daemon{only}
}
