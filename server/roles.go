package server

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/peer"
	"github.com/weftdb/weft/server/internal/telnet"
)

// roles is the parts that a server runs, wired together.
type roles struct {
	handler http.Handler
	peers   *peer.Peers // nil in standalone
	// checks say whether the server can serve, and sources what else is wrong.
	checks  []func() error
	sources []problemSource
	// tasks stop in reverse order. In a cluster handOver, one of them, stops while calls are still served.
	tasks    []*task
	handOver *task
	// linger is how long calls are still taken after the others were asked to send no more.
	linger time.Duration
	// drainSockets returns once no WebSocket is open.
	drainSockets func(context.Context)
	// telnet is what the commands on OpenTSDB's port reach.
	telnet telnet.Backend
	// inFlight is read-locked by each request.
	inFlight sync.RWMutex
}

type task struct {
	run  func(context.Context) error
	stop func()
}

// add adds a task, and unless it is nil a check that the task is ready.
func (r *roles) add(run func(context.Context) error, ready func() error) *task {
	t := &task{run: run}
	r.tasks = append(r.tasks, t)
	if ready != nil {
		r.checks = append(r.checks, ready)
	}
	return t
}

// addEndless adds a task that cannot fail.
func (r *roles) addEndless(run func(context.Context), ready func() error) {
	r.add(func(ctx context.Context) error { run(ctx); return nil }, ready)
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
		wait.Sleep(ctx, r.linger)
	}
	drain(ctx)
	for _, t := range slices.Backward(r.tasks) {
		t.stop()
	}
}
