package plasma

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// tokenInterval is how often tokens are checked while no points come.
const tokenInterval = time.Second

const invalidToken = "KO Invalid token."

// session serves one socket, in one goroutine.
type session struct {
	socket  *api.Socket
	guard   *auth.Guard
	topic   *control.Topic
	querier *query.Querier
	hub     *hub
	sent    prometheus.Counter

	subscriptions *subscriptions
	member        *member // nil without rules
	out           output
	// rate is the share of the points that are sent.
	rate   float64
	reader record.PointsReader
}

// run returns when the socket is to close.
func (s *session) run() error {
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
		case frame := <-s.socket.Frames:
			err = s.do(string(frame))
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
	}
}

func (s *session) say(text string) error { return s.socket.Send([]byte(text)) }

// checkTokens ends the subscriptions of tokens that have expired or been revoked.
func (s *session) checkTokens() error {
	refused, err := s.refusedTokens()
	if err != nil || len(refused) == 0 {
		return err
	}
	remaining := s.subscriptions.rules.without(func(r *rule) bool { return r.subscribe && refused[r.token] })
	if err := s.subscriptions.narrow(s.socket.Context(), remaining); err != nil {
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
	if err := s.subscriptions.learn(s.socket.Context(), e); err != nil {
		return err
	}
	if !overlap(s.subscriptions.followed, e.ids) {
		return nil
	}
	if err := s.checkTokens(); err != nil {
		return err
	}
	return s.sendPoints(e)
}

func (s *session) sendPoints(e *event) error {
	var p gts.Point
	sent := 0
	wanted := s.subscriptions.followed
	s.reader.Reset(e.payload)
	for s.reader.Next() {
		f, ok := wanted[s.reader.ID]
		if !ok || e.offset < f.from {
			continue
		}
		if s.rate < 1 && rand.Float64() >= s.rate {
			continue
		}
		s.reader.Get(&p)
		if err := s.out.add(f.series, &p); err != nil {
			return err
		}
		sent++
	}
	s.sent.Add(float64(sent))
	return s.out.flush()
}
