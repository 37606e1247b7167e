// Package telnet is OpenTSDB's port, which speaks both HTTP and telnet.
//
// It adds no way into the data: every request, and every batch of telnet lines, goes through the server's own handler
// with a token. A caller that sends none acts as the port's token, if it has one.
package telnet

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// tlsHandshake is the first byte that a TLS client sends.
const tlsHandshake = 0x16

// Port serves one listener. Set its fields, call Serve once, and then Shutdown.
type Port struct {
	// HTTP has the server's handler and timeouts. If it has a TLS configuration, clients may use TLS or not.
	HTTP *http.Server
	// Token may be empty.
	Token string
	// Ready says why the server cannot answer yet.
	Ready func() error
	// Timeout is how long a caller with no right to write may stay.
	Timeout time.Duration

	// Connections counts those of telnet that are open, and Dropped the lines that they lost to a cut connection or a shutdown.
	Connections, Dropped atomic.Int64

	handler  http.Handler
	listener net.Listener
	requests chan net.Conn
	// Sessions finish what they were sent once draining ends, and give up once serving does.
	draining, serving context.Context
	drain, stop       context.CancelFunc
	running           sync.WaitGroup
}

// Serve takes connections in the background.
func (p *Port) Serve(listener net.Listener) {
	p.serving, p.stop = context.WithCancel(context.Background())
	p.draining, p.drain = context.WithCancel(p.serving)
	p.listener, p.requests = listener, make(chan net.Conn)
	p.handler, p.HTTP.Handler = p.HTTP.Handler, http.HandlerFunc(p.serveHTTP)
	secure := p.HTTP.TLSConfig
	p.HTTP.TLSConfig = nil
	p.running.Go(func() { _ = p.HTTP.Serve(sorted{p}) }) // its listener fails only by being closed
	p.running.Go(func() {
		for backoff := new(wait.Backoff); ; {
			if conn, err := listener.Accept(); err == nil {
				p.running.Go(func() { p.sort(conn, secure) })
			} else if errors.Is(err, net.ErrClosed) || !backoff.Sleep(p.draining) { // out of file descriptors, for one
				return
			}
		}
	})
}

// Shutdown returns once what clients have sent is stored, or ctx has ended.
func (p *Port) Shutdown(ctx context.Context) {
	defer context.AfterFunc(ctx, p.stop)()
	_ = p.listener.Close() // it may have been
	p.drain()
	if p.HTTP.Shutdown(ctx) != nil {
		_ = p.HTTP.Close()
	}
	p.running.Wait()
	p.stop()
}

// sort hands a connection to the protocol that its first byte shows.
func (p *Port) sort(conn net.Conn, secure *tls.Config) {
	if p.Token == "" { // with one, a collector may connect long before it has anything to say
		_ = conn.SetDeadline(time.Now().Add(p.Timeout))
	}
	first := make([]byte, 1)
	stop := context.AfterFunc(p.draining, func() { _ = conn.SetDeadline(time.Now().Add(quietTime)) })
	_, err := io.ReadFull(conn, first)
	stop()
	_ = conn.SetDeadline(time.Time{})
	whole := &rewound{conn, first}
	switch {
	case err != nil:
		_ = conn.Close() // a ping
	case first[0] == tlsHandshake && secure != nil:
		p.sort(tls.Server(whole, secure), nil)
	case first[0] < 'A' || first[0] > 'Z':
		newSession(p, whole).run()
	default:
		select {
		case p.requests <- whole:
		case <-p.draining.Done():
			_ = conn.Close()
		}
	}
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

// sorted is a listener of the connections that speak HTTP.
type sorted struct{ *Port }

func (s sorted) Accept() (net.Conn, error) {
	select {
	case conn := <-s.requests:
		return conn, nil
	case <-s.draining.Done():
		return nil, net.ErrClosed
	}
}

func (s sorted) Close() error   { return nil }
func (s sorted) Addr() net.Addr { return s.listener.Addr() }

func (p *Port) serveHTTP(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, message string) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_ = json.NewEncoder(w).Encode(opentsdb.ErrorBody(status, message)) // the client may have gone
	}
	if !opentsdb.Serves(r.URL.Path) {
		refuse(http.StatusNotFound, "Endpoint not found; this port serves only OpenTSDB's API")
		return
	} else if err := p.Ready(); err != nil {
		w.Header().Set("Retry-After", "1")
		refuse(http.StatusServiceUnavailable, err.Error())
		return
	}
	if auth.TokenOf(r) == "" && p.Token != "" && !api.MayBeFromAnotherSite(r) {
		r = r.Clone(r.Context())
		r.Header.Set("X-Warp10-Token", p.Token)
	}
	p.handler.ServeHTTP(w, r)
}
