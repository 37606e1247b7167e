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

func (s *Server) listen(fail context.CancelCauseFunc) (*http.Server, error) {
	metrics := promhttp.HandlerFor(s.metrics, promhttp.HandlerOpts{})
	front := s.newHTTPServer(api.PaceBodies(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.route(w, r, metrics) }), s.ClientTimeout))
	scheme, serve := "http", front.Serve
	if s.certificates.own != nil {
		front.TLSConfig = s.certificates.own.Server()
		scheme, serve = "https", func(l net.Listener) error { return front.ServeTLS(l, "", "") }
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

func (s *Server) urlOf(scheme string, bound *net.TCPAddr) string {
	if s.Advertise != "" {
		return strings.TrimRight(s.Advertise, "/")
	}
	host, _, _ := net.SplitHostPort(s.Listen)
	if bound.IP.IsUnspecified() {
		if host = "localhost"; !s.standalone() {
			host, _ = os.Hostname()
		}
	}
	return scheme + "://" + net.JoinHostPort(host, fmt.Sprint(bound.Port))
}

func (s *Server) route(w http.ResponseWriter, r *http.Request, metrics http.Handler) {
	serving := s.serving.Load()
	switch {
	case r.URL.Path == "/metrics":
		metrics.ServeHTTP(w, r)
	case serving != nil && r.URL.Path != "/ready":
		serving.ServeHTTP(w, r)
	default:
		if err := s.ready(); err != nil {
			w.Header().Set("Retry-After", "1")
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
		} else if r.URL.Path == "/ready" {
			_, _ = fmt.Fprintln(w, "ready")
		} else { // it has become ready just now
			s.serving.Load().ServeHTTP(w, r)
		}
	}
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
