package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/server/internal/telnet"
)

// listenOpenTSDB opens that port, if one is asked for, with the settings of the main one. It returns what closes it.
func (s *Server) listenOpenTSDB(front *http.Server) (shutdown func(context.Context), err error) {
	if s.OpenTSDB == "" || !s.facesClients() {
		return func(context.Context) {}, nil
	}
	listener, err := net.Listen("tcp", loopbackUnlessTold(s.OpenTSDB))
	if err != nil {
		return nil, fmt.Errorf("cannot listen; choose another address with --opentsdb: %w", err)
	}
	s.openTSDBAddress = listener.Addr().String()
	s.Logger.Info("listening for OpenTSDB's clients", "address", s.openTSDBAddress)
	httpServer := s.newHTTPServer(front.Handler)
	if s.certificates.own != nil {
		httpServer.TLSConfig = s.certificates.own.Server()
	}
	port := telnet.Serve(
		telnet.Config{Token: s.OpenTSDBToken, Timeout: s.ClientTimeout},
		telnet.Parts{Listener: listener, HTTP: httpServer, Backend: s.telnetBackend, Metrics: s.metrics},
	)
	return port.Shutdown, nil
}

// telnetBackend returns what that port's commands reach, or why the server has no roles yet.
func (s *Server) telnetBackend() (telnet.Backend, error) {
	if s.serving.Load() == nil {
		if err := s.ready(); err != nil {
			return telnet.Backend{}, err
		}
	}
	return s.serving.Load().telnet, nil
}

// loopbackUnlessTold lets an address be a port alone.
func loopbackUnlessTold(address string) string {
	if _, _, err := net.SplitHostPort(address); err != nil {
		return net.JoinHostPort("127.0.0.1", address)
	}
	return address
}

// checkOpenTSDBToken warns of a token that is refused, since collectors would not tell anyone.
func (s *Server) checkOpenTSDBToken(ctx context.Context, guard *auth.Guard) {
	for pause := time.Second; wait.Sleep(ctx, pause); pause = 10 * time.Minute {
		_, err := guard.Admit(ctx, s.OpenTSDBToken, auth.AnyScope)
		if errors.Is(err, fault.Forbidden) {
			s.Logger.Error("--opentsdb-token is refused, and so are the callers that have no token of their own", "reason", err)
		}
	}
}
