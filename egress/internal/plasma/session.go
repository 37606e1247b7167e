package plasma

import (
	"errors"
	"math/rand/v2"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// The limits on one socket.
const (
	maxRules  = 4096
	maxSeries = 256_000
)

// tokenInterval is how often tokens are checked while no points come.
const tokenInterval = time.Second

const invalidToken = "KO Invalid token."

// session is one socket.
type session struct {
	*hub
	*api.Socket
	out  output
	rate float64

	inbox    *inbox // nil without rules
	rules    rules
	followed map[keys.ID]followed
	reader   record.PointsReader
}

// followed is a series whose points are sent, from an offset of its partition on.
type followed struct {
	*record.Series
	from int64
	// asOf is the offset of its metadata partition at which a subscription found it. News from before is stale.
	asOf int64
}

func newSession(h *hub, socket *api.Socket) *session {
	return &session{hub: h, Socket: socket, out: output{format: text, send: socket.Send}, rate: 1, followed: map[keys.ID]followed{}}
}

func (s *session) run() (err error) {
	defer s.clear()
	ticker := time.NewTicker(tokenInterval)
	defer ticker.Stop()
	for err == nil {
		var wake <-chan struct{}
		if len(s.rules) == 0 {
			s.clear()
		} else {
			wake = s.inbox.wake
		}
		select {
		case <-s.Ending():
			return nil
		case frame := <-s.Frames:
			err = s.do(string(frame))
		case <-ticker.C:
			err = s.checkTokens()
		case <-wake:
			var e *event
			if e, err = s.inbox.take(); e != nil {
				err = s.handle(e)
			}
		}
	}
	return err
}

func (s *session) clear() {
	if s.inbox != nil {
		s.inbox.leave()
		s.inbox, s.rules, s.followed = nil, nil, map[keys.ID]followed{}
	}
}

// checkTokens ends the subscriptions of tokens that have expired or been revoked.
func (s *session) checkTokens() error {
	var dead map[string]bool
	for i, r := range s.rules {
		if !r.subscribe || (i > 0 && s.rules[i-1].subscribe && s.rules[i-1].token == r.token) {
			continue
		} else if _, err := s.guard.AdmitAtHand(r.token, auth.Read); errors.Is(err, fault.Forbidden) {
			if dead == nil {
				dead = map[string]bool{}
			}
			dead[r.token] = true
		} else if err != nil {
			return err
		}
	}
	if dead == nil {
		return nil
	} else if err := s.narrow(s.rules.without(func(r *rule) bool { return r.subscribe && dead[r.token] })); err != nil {
		return err
	}
	return s.Send([]byte(invalidToken))
}

// narrow takes rules that follow no more series than those before.
func (s *session) narrow(fewer rules) error {
	s.rules = fewer
	for _, f := range s.followed {
		if err := s.consider(f.Series); err != nil {
			return err
		}
	}
	return nil
}

// consider follows a series, or stops, as the rules say.
func (s *session) consider(series *record.Series) error {
	by, err := s.rules.following(&series.Series)
	if by == nil {
		delete(s.followed, series.ID)
		return errors.Join(err, s.Context().Err())
	}
	if s.follow(series, by); len(s.followed) > maxSeries {
		return fault.Invalid.Errorf("The subscriptions match more series than the limit of %d.", maxSeries)
	}
	return s.Context().Err()
}

func (s *session) follow(series *record.Series, by *rule) {
	f, known := s.followed[series.ID]
	partition := s.Layout.Partition(series.ID)
	if !known {
		f.from = by.caller.Ends[log.Data][partition]
	}
	f.Series, f.asOf = series, max(f.asOf, by.caller.Ends[log.Metadata][partition])
	s.followed[series.ID] = f
}

func (s *session) handle(e *event) error {
	for _, id := range e.deleted {
		if e.ends[s.Layout.Partition(id)] > s.followed[id].asOf {
			delete(s.followed, id)
		}
	}
	for _, series := range e.listed {
		if err := s.consider(series); err != nil {
			return err
		}
	}
	if !overlap(s.followed, e.ids) {
		return nil
	} else if err := s.checkTokens(); err != nil {
		return err
	}
	var p gts.Point
	sent := 0
	for s.reader.Reset(e.payload); s.reader.Next(); {
		if f, ok := s.followed[s.reader.ID]; ok && e.offset >= f.from && (s.rate == 1 || rand.Float64() < s.rate) {
			s.reader.Get(&p)
			if err := s.out.add(f.Series, &p); err != nil {
				return err
			}
			sent++
		}
	}
	s.points.Add(float64(sent))
	return s.out.flush()
}

// overlap reports whether two maps share a key, going through the smaller.
func overlap[A, B any](a map[keys.ID]A, b map[keys.ID]B) bool {
	if len(a) > len(b) {
		return overlap(b, a)
	}
	for id := range a {
		if _, ok := b[id]; ok {
			return true
		}
	}
	return false
}
