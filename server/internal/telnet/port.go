// Package telnet is OpenTSDB's port, which speaks both HTTP and telnet.
//
// It adds no way into the data: every request goes through the server's own handler, and every batch of telnet lines
// through a service.Ingress, with a token. A caller that sends none acts as the port's token, if it has one.
package telnet

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/service"
)

// tlsHandshake is the first byte that a TLS client sends.
const tlsHandshake = 0x16

// Config says whom a Port serves.
type Config struct {
	// Token may be empty.
	Token string
	// Timeout is how long a caller with no right to write may stay.
	Timeout time.Duration
}

// Parts is what a Port uses. It takes over the first two.
type Parts struct {
	Listener net.Listener
	// HTTP has the server's handler and timeouts. If it has a TLS configuration, clients may use TLS or not.
	HTTP *http.Server
	// Backend fails, and says why, for as long as the server has no roles. The port is open before it has.
	Backend func() (Backend, error)
	// Metrics may be nil.
	Metrics prometheus.Registerer
}

// Backend is what telnet's commands reach.
type Backend struct {
	Guard   *auth.Guard
	Ingress service.Ingress
	// Metrics is what stats shows.
	Metrics prometheus.Gatherer
}

// Port serves one listener until Shutdown.
type Port struct {
	config   Config
	listener net.Listener
	http     *http.Server
	backend  func() (Backend, error)

	connections prometheus.Gauge
	dropped     prometheus.Counter

	// requests takes the connections that speak HTTP.
	requests chan net.Conn
	// Sessions finish what they were sent once draining ends, and give up once serving does.
	draining, serving context.Context
	drain, stop       context.CancelFunc
	running           sync.WaitGroup
}

// Serve returns a port that takes connections in the background.
func Serve(c Config, parts Parts) *Port {
	serving, stop := context.WithCancel(context.Background())
	draining, drain := context.WithCancel(serving)
	factory := promauto.With(parts.Metrics)
	p := &Port{
		config:      c,
		listener:    parts.Listener,
		http:        parts.HTTP,
		backend:     parts.Backend,
		connections: factory.NewGauge(prometheus.GaugeOpts{Name: "weft_opentsdb_connections", Help: "Telnet connections open."}),
		dropped: factory.NewCounter(prometheus.CounterOpts{
			Name: "weft_opentsdb_dropped_lines_total", Help: "Telnet lines lost to a refused token, a cut connection or a shutdown.",
		}),
		requests: make(chan net.Conn),
		draining: draining,
		serving:  serving,
		drain:    drain,
		stop:     stop,
	}

	secure := p.http.TLSConfig
	p.http.TLSConfig = nil // dispatch does the handshake
	p.http.Handler = httpFilter{next: p.http.Handler, token: c.Token, backend: parts.Backend}
	requests := httpListener{requests: p.requests, closed: draining.Done(), address: p.listener.Addr()}
	p.running.Go(func() { _ = p.http.Serve(requests) }) // its listener fails only by being closed
	p.running.Go(func() { p.accept(secure) })
	return p
}

// Shutdown returns once what clients have sent is stored, or ctx has ended, and no call of the Ingress is in progress.
func (p *Port) Shutdown(ctx context.Context) {
	defer context.AfterFunc(ctx, p.stop)()
	_ = p.listener.Close() // it may have been
	p.drain()
	if p.http.Shutdown(ctx) != nil {
		_ = p.http.Close()
	}
	p.running.Wait()
	p.stop()
}

func (p *Port) accept(secure *tls.Config) {
	var backoff wait.Backoff
	for {
		conn, err := p.listener.Accept()
		if err == nil {
			p.running.Go(func() { p.dispatch(conn, secure) })
			continue
		}
		if errors.Is(err, net.ErrClosed) || !backoff.Sleep(p.draining) { // out of file descriptors, for one
			return
		}
	}
}

// dispatch hands a connection to the protocol that its first byte shows. secure is nil if it may not begin TLS.
func (p *Port) dispatch(conn net.Conn, secure *tls.Config) {
	first, err := p.firstByte(conn)
	if err != nil {
		_ = conn.Close() // a ping
		return
	}
	whole := &rewound{Conn: conn, read: []byte{first}}
	switch {
	case first == tlsHandshake && secure != nil:
		p.dispatch(tls.Server(whole, secure), nil)
	case first < 'A' || first > 'Z':
		p.serveTelnet(whole)
	default:
		select {
		case p.requests <- whole:
		case <-p.draining.Done():
			_ = conn.Close()
		}
	}
}

func (p *Port) firstByte(conn net.Conn) (byte, error) {
	if p.config.Token == "" { // with one, a collector may connect long before it has anything to say
		_ = conn.SetDeadline(time.Now().Add(p.config.Timeout))
	}
	stop := context.AfterFunc(p.draining, func() { _ = conn.SetDeadline(time.Now().Add(quietTime)) })
	first := make([]byte, 1)
	_, err := io.ReadFull(conn, first)
	stop()
	_ = conn.SetDeadline(time.Time{})
	return first[0], err
}

func (p *Port) serveTelnet(conn net.Conn) {
	p.connections.Inc()
	defer p.connections.Dec()
	defer conn.Close()
	replies := startReplies(conn)
	defer replies.finish()
	r := reader{
		conn:     conn,
		session:  &session{serving: p.serving, backend: p.backend, dropped: p.dropped, replies: replies, token: p.config.Token},
		replies:  replies,
		dropped:  p.dropped,
		draining: p.draining,
		serving:  p.serving,
		leaveBy:  time.Now().Add(p.config.Timeout),
	}
	r.run()
}

// rewound is a connection with what was read of it put back.
type rewound struct {
	net.Conn
	read []byte
}

func (c *rewound) Read(p []byte) (int, error) {
	if n := copy(p, c.read); n > 0 {
		c.read = c.read[n:]
		return n, nil
	}
	return c.Conn.Read(p)
}
