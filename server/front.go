package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/weftdb/weft/internal/wire/api"
)

func (s *Server) newHTTPServer(handler http.Handler) *http.Server {
	return &http.Server{
		Handler: handler, ReadHeaderTimeout: s.ClientTimeout, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: maxHeaderBytes,
		ErrorLog: slog.NewLogLogger(s.Logger.Handler(), slog.LevelWarn),
	}
}

// listen opens the main port, and sets s.url. If serving fails later, it calls fail.
func (s *Server) listen(fail context.CancelCauseFunc) (*http.Server, error) {
	metrics := promhttp.HandlerFor(s.metrics, promhttp.HandlerOpts{})
	route := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.route(w, r, metrics) })
	front := s.newHTTPServer(api.PaceBodies(route, s.ClientTimeout))
	scheme := "http"
	serve := front.Serve
	if s.certificates.own != nil {
		front.TLSConfig = s.certificates.own.Server()
		scheme = "https"
		serve = func(l net.Listener) error { return front.ServeTLS(l, "", "") }
	}
	listener, err := net.Listen("tcp", s.Listen)
	if err != nil {
		return nil, fmt.Errorf("cannot listen; choose another address with --listen: %w", err)
	}
	s.url = s.urlOf(scheme, listener.Addr().(*net.TCPAddr))
	s.Logger.Info("listening", "role", s.Role, "address", listener.Addr().String())
	go func() {
		if err := serve(listener); !errors.Is(err, http.ErrServerClosed) {
			fail(failure{err})
		}
	}()
	return front, nil
}

// urlOf returns the address at which others reach this server.
func (s *Server) urlOf(scheme string, bound *net.TCPAddr) string {
	if s.Advertise != "" {
		return strings.TrimRight(s.Advertise, "/")
	}
	var host string
	switch {
	case !bound.IP.IsUnspecified():
		host, _, _ = net.SplitHostPort(s.Listen)
	case s.standalone():
		host = "localhost"
	default:
		host, _ = os.Hostname()
	}
	return scheme + "://" + net.JoinHostPort(host, fmt.Sprint(bound.Port))
}

// route serves /metrics and /ready, and passes the rest to the roles once there are any.
func (s *Server) route(w http.ResponseWriter, r *http.Request, metrics http.Handler) {
	switch r.URL.Path {
	case "/metrics":
		metrics.ServeHTTP(w, r)
		return
	case "/ready":
		s.serveReady(w, r)
		return
	}
	if s.serving.Load() == nil {
		if err := s.ready(); err != nil {
			refuse(w, err.Error())
			return
		}
	}
	s.serving.Load().ServeHTTP(w, r)
}

// drain returns once no handler runs, so that the storage can be closed.
func (s *Server) drain(ctx context.Context, front *http.Server, closeOpenTSDB func(context.Context), r *roles) {
	ctx, cancel := context.WithTimeout(ctx, s.Drain)
	defer cancel()
	var other sync.WaitGroup
	other.Go(func() { closeOpenTSDB(ctx) })
	other.Go(func() { r.drainSockets(ctx) })
	if front.Shutdown(ctx) != nil {
		s.Logger.Warn("requests still in progress are cut off", "after", s.Drain)
		_ = front.Close() // its error would be that of the listener, which is closed
	}
	other.Wait()
	r.inFlight.Lock()
}
