// Package plasma serves Warp 10's WebSocket for subscriptions.
//
// While anybody subscribes, one feed follows the log and hands each record, opened once, to every socket's inbox.
// All else is done by the socket's own goroutine: matching names, checking tokens, laying points out and sending them.
// So a subscriber that is slow, in its network or its regular expressions, only fills its own inbox, and is cut off.
package plasma

import (
	"log/slog"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/access/auth"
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
	sent    prometheus.Counter
}

// New returns a front whose subscribers may fall behind by backlog.
func New(backlog size.Bytes, p Parts) *Front {
	factory := promauto.With(p.Metrics)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: name, Help: help})
	}
	follower := &follower{
		log: p.Log, topic: p.Topic, querier: p.Querier, ring: p.Ring, layout: p.Layout, deadline: p.Deadline,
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
	return &Front{guard: p.Guard, topic: p.Topic, querier: p.Querier, layout: p.Layout, hub: h, sent: sent}
}

// Mount adds the endpoint.
func (f *Front) Mount(mux *api.Mux) { mux.Route("plasma", mux.Socket(f.serve), "/api/v0/plasma") }

func (f *Front) serve(socket *api.Socket) error {
	s := &session{
		socket: socket, guard: f.guard, topic: f.topic, querier: f.querier, hub: f.hub, sent: f.sent,
		subscriptions: newSubscriptions(f.layout),
		out:           output{format: textFormat, send: socket.Send},
		rate:          1,
	}
	return s.run()
}
