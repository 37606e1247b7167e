// Package streamupdate serves Warp 10's WebSocket for writes.
//
// Each message of points is one call of a service.Ingress. So it is checked, limited and made durable as any write is,
// and a socket on an Egress outlives any one Ingress.
package streamupdate

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
)

// Mount adds the endpoint.
func Mount(mux *api.Mux, guard *auth.Guard, ingress service.Ingress) {
	serve := func(socket *api.Socket) error {
		s := session{socket: socket, guard: guard, ingress: ingress}
		return s.run()
	}
	mux.Route("streamupdate", mux.Socket(serve), "/api/v0/streamupdate")
}

// session is one socket.
type session struct {
	socket  *api.Socket
	guard   *auth.Guard
	ingress service.Ingress

	token        string
	acknowledged int
	// survivesErrors says that an error is answered with a message, and does not close the socket.
	survivesErrors bool
	// merge says that attributes are merged into those of their series.
	merge bool
}

func (s *session) run() error {
	for {
		select {
		case <-s.socket.Ending():
			return nil
		case frame := <-s.socket.Frames:
			if err := s.answer(frame); err != nil {
				return err
			}
		}
	}
}

// answer does what a message says, and answers it. An error closes the socket.
func (s *session) answer(frame []byte) error {
	done, err := s.do(frame)
	if err != nil {
		if !s.survivesErrors {
			return err
		}
		return s.socket.Send([]byte("ERROR " + strings.ToValidUTF8(err.Error(), "\uFFFD")))
	}
	answer := fmt.Appendf(nil, "OK %d %s", s.acknowledged, done)
	s.acknowledged++
	return s.socket.Send(answer)
}

// do does what a message says, and returns the words that acknowledge it.
func (s *session) do(frame []byte) (string, error) {
	verb, argument := cutVerb(frame)
	switch string(verb) {
	case "TOKEN":
		return "TOKEN", s.setToken(string(argument))
	case "ONERROR":
		return "ONERROR", s.setOnError(argument)
	case "CLEARTOKEN", "DELTAON", "DELTAOFF", "NOOP":
		if len(argument) > 0 { // which may be points
			return "", fault.Invalid.Errorf("%s must be alone in its message.", verb)
		}
		s.doBare(string(verb))
		return string(verb), nil
	}
	began := time.Now()
	points, err := s.update(frame)
	return fmt.Sprintf("UPDATE %d %d", points, time.Since(began).Nanoseconds()), err
}

// cutVerb returns the first word of a message, and the rest.
func cutVerb(frame []byte) (verb, argument []byte) {
	frame = bytes.TrimSpace(frame)
	end := bytes.IndexAny(frame, " \t\r\n")
	if end < 0 {
		return frame, nil
	}
	return frame[:end], bytes.TrimSpace(frame[end:])
}

// doBare does a verb that has no argument.
func (s *session) doBare(verb string) {
	switch verb {
	case "CLEARTOKEN":
		s.token = ""
	case "DELTAON":
		s.merge = true
	case "DELTAOFF":
		s.merge = false
	}
}

func (s *session) setOnError(argument []byte) error {
	switch {
	case bytes.EqualFold(argument, []byte("MESSAGE")):
		s.survivesErrors = true
	case bytes.EqualFold(argument, []byte("CLOSE")):
		s.survivesErrors = false
	default:
		return fault.Invalid.Errorf("ONERROR takes MESSAGE or CLOSE.")
	}
	return nil
}

// setToken leaves no token if it fails, so that points meant for one app never go to the one before.
func (s *session) setToken(token string) error {
	s.token = ""
	if token == "" {
		return missingToken()
	}
	if _, err := s.guard.Admit(s.socket.Context(), token, auth.Write); err != nil {
		return err
	}
	s.token = token
	s.socket.Admitted()
	return nil
}

func missingToken() error {
	return fault.Forbidden.Errorf("Missing token. Send TOKEN and a token first.")
}

// update writes a message of points, and returns how many. It checks the tokens and the syntax of all its parts before it writes one.
func (s *session) update(frame []byte) (int, error) {
	parts, syntaxErr := split(frame, s.token)
	for _, p := range parts[1:] {
		if err := s.setToken(p.token); err != nil {
			return 0, err
		}
	}
	if syntaxErr != nil {
		return 0, syntaxErr
	}
	stored := 0
	for _, p := range parts {
		err := s.store(p)
		if err != nil && stored > 0 {
			return 0, fmt.Errorf("only the first %d points were stored: %w", stored, err)
		}
		if err != nil {
			return 0, err
		}
		stored += p.points
	}
	return stored, nil
}

func (s *session) store(p part) error {
	if p.points == 0 {
		return nil
	}
	if p.token == "" {
		return missingToken()
	}
	err := s.ingress.UpdateLines(s.socket.Context(), p.token, p.lines, s.merge)
	if errors.Is(err, fault.TooLarge) { // the close code of that kind is for a message that the socket itself does not take
		return fault.Invalid.Errorf("%w", err)
	}
	return err
}
