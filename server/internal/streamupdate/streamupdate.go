// Package streamupdate serves Warp 10's WebSocket for writes.
//
// Each message becomes a request to the server's own /api/v0/update, which an Ingress takes and an Egress passes on.
// So it is checked, limited and made durable as any write is, and a socket on an Egress outlives any one Ingress.
package streamupdate

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
)

// Mount adds the endpoint to a mux that serves /api/v0/update.
func Mount(mux *api.Mux, guard *auth.Guard) {
	mux.Route("streamupdate", mux.Socket(func(socket *api.Socket) error {
		return (&session{Socket: socket, guard: guard, writes: mux}).run()
	}), "/api/v0/streamupdate")
}

// session is one socket.
type session struct {
	*api.Socket
	guard  *auth.Guard
	writes http.Handler

	token        string
	acknowledged int
	// tell says that an error is a message, and not the end.
	tell  bool
	delta bool
}

func (s *session) run() error {
	for {
		select {
		case <-s.Ending():
			return nil
		case frame := <-s.Frames:
			answer, err := s.do(frame)
			if err == nil {
				answer = fmt.Sprintf("OK %d %s", s.acknowledged, answer)
				s.acknowledged++
			} else if answer = "ERROR " + strings.ToValidUTF8(err.Error(), "\uFFFD"); !s.tell {
				return err
			}
			if err := s.Send([]byte(answer)); err != nil {
				return err
			}
		}
	}
}

func (s *session) do(frame []byte) (answer string, err error) {
	verb, argument := bytes.TrimSpace(frame), []byte(nil)
	if end := bytes.IndexAny(verb, " \t\r\n"); end >= 0 {
		verb, argument = verb[:end], bytes.TrimSpace(verb[end:])
	}
	switch string(verb) {
	case "TOKEN":
		return "TOKEN", s.setToken(string(argument))
	case "ONERROR":
		tell := bytes.EqualFold(argument, []byte("MESSAGE"))
		if !tell && !bytes.EqualFold(argument, []byte("CLOSE")) {
			return "", fault.Invalid.Errorf("ONERROR takes MESSAGE or CLOSE.")
		}
		s.tell = tell
		return "ONERROR", nil
	case "CLEARTOKEN", "DELTAON", "DELTAOFF", "NOOP":
		if len(argument) > 0 { // which may be points
			return "", fault.Invalid.Errorf("%s must be alone in its message.", verb)
		} else if string(verb) == "CLEARTOKEN" {
			s.token = ""
		} else if string(verb) != "NOOP" {
			s.delta = string(verb) == "DELTAON"
		}
		return string(verb), nil
	}
	began := time.Now()
	points, err := s.update(frame)
	return fmt.Sprintf("UPDATE %d %d", points, time.Since(began).Nanoseconds()), err
}

// setToken leaves no token if it fails, so that points meant for one app never go to the one before.
func (s *session) setToken(token string) error {
	if s.token = ""; token == "" {
		return missingToken()
	} else if _, err := s.guard.Admit(s.Context(), token, auth.Write); err != nil {
		return err
	}
	s.token = token
	s.Admitted()
	return nil
}

func missingToken() error {
	return fault.Forbidden.Errorf("Missing token. Send TOKEN and a token first.")
}

// update writes a message of points. It checks the tokens and the syntax of all its parts before it writes one.
func (s *session) update(frame []byte) (points int, err error) {
	parts, err := split(frame, s.token)
	for _, p := range parts[1:] {
		if refusal := s.setToken(p.token); refusal != nil {
			return 0, refusal
		}
	}
	if err != nil {
		return 0, err
	}
	for _, p := range parts {
		if p.points == 0 {
			continue
		} else if err := s.post(p); err != nil && points > 0 {
			return 0, fmt.Errorf("only the first %d points were stored: %w", points, err)
		} else if err != nil {
			return 0, err
		}
		points += p.points
	}
	return points, nil
}

func (s *session) post(p part) error {
	if p.token == "" {
		return missingToken()
	}
	r, err := http.NewRequestWithContext(s.Context(), http.MethodPost, "/api/v0/update", bytes.NewReader(p.lines))
	if err != nil {
		return err
	}
	if r.Header.Set("X-Warp10-Token", p.token); s.delta {
		r.Header.Set("X-Warp10-Attributes", "delta")
	}
	var reply api.Recorder
	s.writes.ServeHTTP(&reply, r)
	switch text := strings.TrimSpace(reply.Body.String()); {
	case reply.Status == http.StatusOK:
		return nil
	case reply.Status == http.StatusServiceUnavailable || reply.Status == http.StatusTooManyRequests:
		return fault.Unavailable.Errorf("%s", text)
	case reply.Status < http.StatusInternalServerError:
		return fault.Invalid.Errorf("%s", text)
	default:
		return errors.New(text)
	}
}
