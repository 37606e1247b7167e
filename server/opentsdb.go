package server

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/server/internal/telnet"
)

// listenOpenTSDB opens that port, if one is asked for, with the settings of the main one. It returns what closes it.
func (s *Server) listenOpenTSDB(front *http.Server) (shutdown func(context.Context), err error) {
	if s.OpenTSDB == "" {
		return func(context.Context) {}, nil
	}
	listener, err := net.Listen("tcp", loopbackUnlessTold(s.OpenTSDB))
	if err != nil {
		return nil, fmt.Errorf("cannot listen; choose another address with --opentsdb: %w", err)
	}
	s.openTSDBAddress = listener.Addr().String()
	s.Logger.Info("listening for OpenTSDB's clients", "address", s.openTSDBAddress)
	p := &telnet.Port{Token: s.OpenTSDBToken, Timeout: s.ClientTimeout, HTTP: s.newHTTPServer(front.Handler), Ready: func() error {
		if s.serving.Load() == nil {
			return s.ready()
		}
		return nil
	}}
	if s.certificates.own != nil {
		p.HTTP.TLSConfig = s.certificates.own.Server()
	}
	factory := promauto.With(s.metrics)
	factory.NewGaugeFunc(prometheus.GaugeOpts{Name: "weft_opentsdb_connections", Help: "Telnet connections open."},
		func() float64 { return float64(p.Connections.Load()) })
	factory.NewCounterFunc(prometheus.CounterOpts{Name: "weft_opentsdb_dropped_lines_total", Help: "Telnet lines lost to a refused token, a cut connection or a shutdown."},
		func() float64 { return float64(p.Dropped.Load()) })
	p.Serve(listener)
	return p.Shutdown, nil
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
		if _, err := guard.Admit(ctx, s.OpenTSDBToken, auth.AnyScope); errors.Is(err, fault.Forbidden) {
			s.Logger.Error("--opentsdb-token is refused, and so are the callers that have no token of their own", "reason", err)
		}
	}
}
