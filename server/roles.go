package server

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/egress"
	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/pkg/admin"
	"github.com/weftdb/weft/pkg/api"
	"github.com/weftdb/weft/pkg/auth"
	"github.com/weftdb/weft/pkg/certs"
	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/peer"
	"github.com/weftdb/weft/pkg/service"
	"github.com/weftdb/weft/store"
)

// lagInterval is how often the end offsets are sampled for the lag metrics.
const lagInterval = 5 * time.Second

// roles is the parts that a server runs, wired together.
type roles struct {
	handler http.Handler
	peers   *peer.Peers // nil in standalone
	checks  []func() error
	// tasks stop in reverse order. In a cluster handOver, one of them, stops while calls are still served.
	tasks    []*task
	handOver *task
	// inFlight is read-locked by each request.
	inFlight sync.RWMutex
}

type task struct {
	run  func(context.Context) error
	stop func()
}

func (r *roles) add(run func(context.Context) error, ready func() error) *task {
	if r.tasks = append(r.tasks, &task{run: run}); ready != nil {
		r.checks = append(r.checks, ready)
	}
	return r.tasks[len(r.tasks)-1]
}

func (r *roles) addLag(lag *log.Lag) {
	r.add(func(ctx context.Context) error { lag.Run(ctx, lagInterval); return nil }, nil)
}

func (s *Server) assemble(d *deploy.Deployment) (*roles, error) {
	mux, guard := api.NewMux(s.Logger, s.metrics, s.ClientTimeout), auth.NewGuard(d)
	r := &roles{handler: mux}
	r.add(func(ctx context.Context) error { guard.Run(ctx); return nil }, guard.Ready)

	upkeep := &admin.Admin{Deployment: d, Guard: guard}
	self := peer.Self{Role: s.Role, URL: s.url, Ready: r.ready}
	if !s.standalone() {
		tlsConfig, err := certs.Client(s.TLSCA)
		if err != nil {
			return nil, fmt.Errorf("--tls-ca: %w", err)
		}
		r.peers = peer.New(d, tlsConfig)
		r.add(func(ctx context.Context) error { r.peers.Run(ctx, self); return nil }, nil)
		upkeep.Directory, upkeep.Store, upkeep.Daemons = r.peers.Directory(), r.peers.Store(), r.peers.Daemons
	}

	var dir *directory.Directory
	if s.plays(service.RoleDirectory) {
		dir = directory.New(d, s.Directory)
		r.add(dir.Run, dir.Ready)
		r.addLag(log.NewLag(s.metrics, service.RoleDirectory, d.Log, log.Metadata, dir.Status))
	}
	var st *store.Store
	if s.plays(service.RoleStore) {
		st = store.New(d, s.Store)
		if running := r.add(st.Run, st.Ready); !s.standalone() {
			r.handOver = running
		}
		r.addLag(log.NewLag(s.metrics, service.RoleStore, d.Log, log.Data, st.Status))
	}

	switch s.Role {
	case service.RoleStandalone:
		upkeep.Directory, upkeep.Store = dir, st
		upkeep.Daemons = func(context.Context) []service.Daemon {
			me := service.Daemon{Role: s.Role, URL: s.url, Directory: dir.Status(), Store: st.Status()}
			if err := r.ready(); err != nil {
				me.Problem = err.Error()
			}
			return []service.Daemon{me}
		}
	case service.RoleDirectory:
		self.Partitions = dir.Partitions
		r.peers.ServeDirectory(mux, dir)
		r.peers.ServeStatus(mux, dir.Status)
	case service.RoleStore:
		self.Partitions = st.Partitions
		r.peers.ServeStore(mux, st)
		r.peers.ServeStatus(mux, st.Status)
	case service.RoleIngress:
		r.handler = r.peers.Prove(mux)
	case service.RoleEgress:
		r.peers.ForwardWrites(mux)
	}

	if s.plays(service.RoleIngress) {
		config := s.Ingress
		config.SpoolDir = cmp.Or(config.SpoolDir, s.Dir)
		in := ingress.New(d, config, guard, upkeep.Directory)
		r.add(in.Run, in.Ready)
		in.Mount(mux)
	}
	if s.plays(service.RoleEgress) {
		egress.New(d, s.Egress, guard, upkeep.Directory, upkeep.Store).Mount(mux)
		mux.Route("home", home, "GET /{$}")
	}
	upkeep.Mount(mux)
	mux.Route("check", func(*api.Reply, *http.Request) error { return nil }, "/api/v0/check")
	return r, nil
}

func home(reply *api.Reply, r *http.Request) error {
	reply.Start(r, api.Text)
	_, err := fmt.Fprint(reply, `This is Weft, a time-series store. Send a token in the header X-Warp10-Token.

POST /api/v0/update                                   lines such as: // temperature{room=a} 21.5
GET  /api/v0/fetch?selector=~.*{}&end=now&count=10    the newest points of each series
GET  /api/v0/find?selector=~.*{}                      the series
GET  /ready, /metrics                                 no token needed
`)
	return err
}

func (r *roles) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if !r.inFlight.TryRLock() {
		http.Error(w, "draining", http.StatusServiceUnavailable)
		return
	}
	defer r.inFlight.RUnlock()
	r.handler.ServeHTTP(w, request)
}

func (r *roles) ready() error {
	for _, check := range r.checks {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

func (r *roles) announce() {
	if r.peers != nil {
		r.peers.Announce()
	}
}

// start runs the tasks until stop. They outlive ctx, since requests that are draining need them.
func (r *roles) start(ctx context.Context, fail context.CancelCauseFunc) {
	for _, t := range r.tasks {
		ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
		done := make(chan struct{})
		t.stop = func() { cancel(); <-done }
		go func() {
			defer close(done)
			if err := t.run(ctx); err != nil {
				fail(failure{err})
			}
		}()
	}
}

func (r *roles) stop(ctx context.Context, drain func(context.Context)) {
	if r.handOver != nil {
		r.handOver.stop()
	}
	if r.peers != nil {
		r.peers.Leave(ctx)
	}
	drain(ctx)
	for _, t := range slices.Backward(r.tasks) {
		t.stop()
	}
}
