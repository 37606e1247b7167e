// Package plasma serves Warp 10's WebSocket for subscriptions.
//
// While anybody subscribes, one feed follows the log and hands each record, opened once, to every socket's inbox.
// All else is done by the socket's own goroutine: matching names, checking tokens, laying points out and sending them.
// So a subscriber that is slow, in its network or its regular expressions, only fills its own inbox, and is cut off.
// The names of the series that are followed are kept once, in the roster.
package plasma

import (
	"context"
	"log/slog"
	"runtime"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fair"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
)

// Parts is what subscriptions work with.
type Parts struct {
	Guard   *auth.Guard
	Topic   *control.Topic
	Querier *query.Querier
	Log     log.Log
	Ring    *keys.Ring
	Layout  keys.Layout
	Logger  *slog.Logger
	Metrics prometheus.Registerer
	// Memory may be nil.
	Memory *memory.Pool
	// Deadline is how long points wait for the news of their series.
	Deadline time.Duration
}

// Front is safe for concurrent use.
type Front struct {
	guard   *auth.Guard
	topic   *control.Topic
	querier *query.Querier
	layout  keys.Layout
	hub     *hub
	roster  *roster
	memory  *memory.Pool
	// turns has a slot for each socket that may be at work on events, and searches for each that may be at work on a SUBSCRIBE.
	turns, searches *fair.Slots
	sent            prometheus.Counter
}

// New returns a front whose subscribers may fall behind by backlog.
func New(backlog size.Bytes, p Parts) *Front {
	factory := promauto.With(p.Metrics)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	follower := &follower{
		log: p.Log, topic: p.Topic, querier: p.Querier, ring: p.Ring, layout: p.Layout, deadline: p.Deadline,
		backlog: p.Memory.Holder("plasma_backlog"),
		records: counter("weft_plasma_records_total", "Records read from the log for subscribers."),
	}
	h := &hub{
		follow:      follower.follow,
		backlog:     backlog,
		logger:      p.Logger,
		subscribers: factory.NewGauge(prometheus.GaugeOpts{Name: "weft_plasma_subscribers", Help: "Sockets with a subscription."}),
		cutOff:      counter("weft_plasma_slow_subscribers_total", "Subscribers cut off for falling behind."),
	}
	sent := counter("weft_plasma_points_total", "Points sent to subscribers.")
	return &Front{
		guard: p.Guard, topic: p.Topic, querier: p.Querier, layout: p.Layout, hub: h, sent: sent,
		roster: newRoster(p.Memory, p.Layout), memory: p.Memory,
		turns: fair.NewSlots(2 * runtime.GOMAXPROCS(0)), searches: fair.NewSlots(2 * runtime.GOMAXPROCS(0)),
	}
}

// Mount adds the endpoint.
func (f *Front) Mount(mux *api.Mux) { mux.Route("plasma", mux.Socket(f.serve), "/api/v0/plasma") }

func (f *Front) serve(socket *api.Socket) error {
	// Unlike a write, nothing here is worth finishing for a client that has left.
	ctx, cancel := context.WithCancel(socket.Context())
	defer cancel()
	commands := make(chan string)
	go func() {
		readAhead(socket.Frames, commands, socket.Ending())
		cancel()
	}()
	s := &session{
		ctx: ctx, memory: f.memory, turn: turn{slots: f.turns}, searches: f.searches,
		socket: socket, guard: f.guard, topic: f.topic, querier: f.querier, hub: f.hub, sent: f.sent,
		subscriptions: newSubscriptions(f.roster, f.layout),
		rate:          1,
	}
	s.out = output{format: textFormat, send: s.send}
	if err := s.run(commands); ctx.Err() == nil {
		return err
	}
	return nil // the socket knows why it ends
}
