package plasma

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fair"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// tokenInterval is how often tokens are checked while no points come.
const tokenInterval = time.Second

// socketBytes is about what a socket holds whatever it follows: its goroutines, its buffers and the message in progress.
const socketBytes = 128 << 10

const invalidToken = "KO Invalid token."

// session serves one socket, in one goroutine.
type session struct {
	// ctx ends when the socket is to close.
	ctx      context.Context
	socket   *api.Socket
	guard    *auth.Guard
	topic    *control.Topic
	querier  *query.Querier
	hub      *hub
	sent     prometheus.Counter
	memory   *memory.Pool
	searches *fair.Slots
	turn     turn

	subscriptions *subscriptions
	member        *member // nil without rules
	// lease counts the socket against the app of its first rule. It is nil without rules.
	lease *memory.Lease
	out   output
	// rate is the share of the points that are sent.
	rate       float64
	reader     record.PointsReader
	deliveries deliveries
}

// run returns when the socket is to close.
func (s *session) run(commands <-chan string) error {
	defer s.clear()
	ticker := time.NewTicker(tokenInterval)
	defer ticker.Stop()
	for {
		var wake <-chan struct{}
		if len(s.subscriptions.rules) == 0 {
			s.clear()
		} else {
			wake = s.member.inbox.wake
		}
		var err error
		select {
		case <-s.socket.Ending():
			return nil
		case command := <-commands:
			err = s.do(command)
		case <-ticker.C:
			err = s.checkTokens()
		case <-wake:
			err = s.handleEvent()
		}
		if err != nil {
			return err
		}
	}
}

// clear ends every subscription.
func (s *session) clear() {
	if s.member != nil {
		s.hub.leave(s.member)
		s.member = nil
		s.subscriptions.clear()
		s.deliveries = deliveries{}
	}
	if s.lease != nil {
		s.lease.Release()
		s.lease = nil
	}
}

// count has the socket's memory counted against an app, unless it is against another already, with that many bytes to come.
func (s *session) count(app string, more int64) error {
	if s.lease == nil {
		s.lease = s.memory.LastingLease(app)
	}
	bytes := socketBytes + s.subscriptions.bytes() + more
	if excess := s.lease.Bytes() - bytes; excess > 0 {
		s.lease.Shrink(excess)
	}
	return s.lease.Cover(s.ctx, bytes)
}

// app returns whose turns the socket takes. It must have a rule.
func (s *session) app() string { return s.subscriptions.rules[0].caller.App }

// send gives up the socket's turn while it waits for the client.
func (s *session) send(frame []byte) error {
	return s.turn.pause(s.ctx, func() error { return s.socket.Send(frame) })
}

func (s *session) say(text string) error { return s.send([]byte(text)) }

// checkTokens ends the subscriptions of tokens that have expired or been revoked.
func (s *session) checkTokens() error {
	refused, err := s.refusedTokens()
	if err != nil || len(refused) == 0 {
		return err
	}
	remaining := s.subscriptions.rules.without(func(r *rule) bool { return r.subscribe && refused[r.token] })
	s.deliveries.keep(remaining)
	if err := s.subscriptions.narrow(s.ctx, remaining); err != nil {
		return err
	}
	return s.say(invalidToken)
}

func (s *session) refusedTokens() (map[string]bool, error) {
	var refused map[string]bool
	checked := "" // rules that come together mostly have one token
	for _, r := range s.subscriptions.rules {
		if !r.subscribe || r.token == checked {
			continue
		}
		checked = r.token
		_, err := s.guard.AdmitAtHand(r.token, auth.Read)
		if err == nil {
			continue
		}
		if !errors.Is(err, fault.Forbidden) {
			return nil, err
		}
		if refused == nil {
			refused = map[string]bool{}
		}
		refused[r.token] = true
	}
	return refused, nil
}

// handleEvent handles the next event of the inbox, if there is one.
func (s *session) handleEvent() error {
	e, err := s.member.inbox.take()
	if e == nil {
		return err
	}
	if e.payload == nil {
		return s.learn(e)
	}
	if !s.subscriptions.roster.overlap(e.ids, s.subscriptions.followed) {
		return nil
	}
	if err := s.turn.take(s.ctx, s.app()); err != nil {
		return err
	}
	defer s.turn.end()
	if err := s.checkTokens(); err != nil {
		return err
	}
	return s.sendPoints(e)
}

// learn takes no turn, since a socket's regular expressions may be slow, and must not hold up the others.
func (s *session) learn(e *event) error {
	if err := s.subscriptions.learn(s.ctx, e); err != nil {
		return err
	}
	return s.count(s.app(), 0)
}

func (s *session) sendPoints(e *event) (err error) {
	var p gts.Point
	sent := 0
	defer func() { err = cmp.Or(err, s.deliveries.record(s.ctx, sent)) }()
	var id keys.ID
	var series *record.Series // with that id, or nil if it is not wanted
	s.reader.Reset(e.payload)
	defer s.reader.Reset(nil) // so that an idle socket does not keep the record alive
	for s.reader.Next() {
		if s.reader.ID != id {
			id = s.reader.ID
			series = s.subscriptions.wants(id, e.offset)
			s.deliveries.add(series)
		}
		if series == nil {
			continue
		}
		if s.rate < 1 && rand.Float64() >= s.rate {
			continue
		}
		s.reader.Get(&p)
		if err := s.out.add(series, &p); err != nil {
			return err
		}
		sent++
	}
	s.sent.Add(float64(sent))
	return s.out.flush()
}
