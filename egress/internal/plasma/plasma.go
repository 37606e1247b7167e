// Package plasma serves Warp 10's WebSocket for subscriptions.
//
// While anybody subscribes, one feed follows the log and hands each record, opened once, to every socket's inbox.
// All else is done by the socket's own goroutine: matching names, checking tokens, laying points out and sending them.
// So a subscriber that is slow, in its network or its regular expressions, only fills its own inbox, and is cut off.
package plasma

import (
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
)

// hub is what the sockets of one server share.
type hub struct {
	*service.Roles
	guard   *auth.Guard
	backlog size.Bytes

	subscribers             prometheus.Gauge
	records, points, cutOff prometheus.Counter

	// mu also guards the inboxes of every feed, and what they hold.
	mu   sync.Mutex
	feed *feed // nil while nobody subscribes
}

// Mount adds the endpoint. A subscriber may fall behind by backlog.
func Mount(mux *api.Mux, roles *service.Roles, guard *auth.Guard, backlog size.Bytes) {
	factory := promauto.With(roles.Metrics)
	counter := func(name, help string) prometheus.Counter {
		return factory.NewCounter(prometheus.CounterOpts{Name: "weft_plasma_" + name + "_total", Help: help})
	}
	h := &hub{
		Roles: roles, guard: guard, backlog: backlog,
		subscribers: factory.NewGauge(prometheus.GaugeOpts{Name: "weft_plasma_subscribers", Help: "Sockets with a subscription."}),
		records:     counter("records", "Records read from the log for subscribers."),
		points:      counter("points", "Points sent to subscribers."),
		cutOff:      counter("slow_subscribers", "Subscribers cut off for falling behind."),
	}
	mux.Route("plasma", mux.Socket(func(socket *api.Socket) error { return newSession(h, socket).run() }), "/api/v0/plasma")
}

// inbox is the events that a socket has yet to handle.
type inbox struct {
	feed *feed
	apps map[string]bool
	// wake has a value while there may be something to take.
	wake   chan struct{}
	events []*event
	bytes  int
	err    error
}

// join returns an inbox that gets every record past end offsets taken after the call. ends were taken before it.
func (h *hub) join(ends log.Offsets) *inbox {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.feed == nil {
		h.feed = startFeed(h, ends)
	}
	in := &inbox{feed: h.feed, apps: map[string]bool{}, wake: make(chan struct{}, 1)}
	h.feed.inboxes[in] = true
	h.subscribers.Inc()
	return in
}

// want has the feed describe, from now on, the series that an app announces.
func (in *inbox) want(app string) {
	in.feed.mu.Lock()
	defer in.feed.mu.Unlock()
	if !in.apps[app] {
		in.apps[app] = true
		in.feed.apps[app]++
	}
}

// leave gives the inbox up. The last to leave a feed waits for it to stop.
func (in *inbox) leave() {
	f := in.feed
	f.mu.Lock()
	delete(f.inboxes, in)
	for app := range in.apps {
		if f.apps[app]--; f.apps[app] == 0 {
			delete(f.apps, app)
		}
	}
	last := len(f.inboxes) == 0
	if last && f.hub.feed == f {
		f.hub.feed = nil
	}
	f.mu.Unlock()
	if last {
		f.stop()
	}
	f.subscribers.Dec()
}

// take returns the next event, or nil.
func (in *inbox) take() (e *event, err error) {
	in.feed.mu.Lock()
	defer in.feed.mu.Unlock()
	if len(in.events) == 0 {
		return nil, in.err
	}
	e, in.events[0] = in.events[0], nil
	if in.events, in.bytes = in.events[1:], in.bytes-e.bytes; len(in.events) > 0 || in.err != nil {
		in.signal()
	}
	return e, nil
}

// put needs the lock. It never waits.
func (in *inbox) put(e *event) {
	if in.err != nil {
		return
	} else if in.bytes > int(in.feed.backlog) {
		in.events, in.err = nil, fault.TooSlow.Errorf("Too slow: more than %v behind (--plasma-backlog). Points were missed.", in.feed.backlog)
		in.feed.cutOff.Inc()
	} else {
		in.events, in.bytes = append(in.events, e), in.bytes+e.bytes
	}
	in.signal()
}

func (in *inbox) signal() {
	select {
	case in.wake <- struct{}{}:
	default:
	}
}
