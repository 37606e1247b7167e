package telnet

import (
	"encoding/json"
	"net"
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/internal/wire/prom"
)

// httpListener is a listener of the port's connections that speak HTTP.
type httpListener struct {
	requests <-chan net.Conn
	closed   <-chan struct{}
	address  net.Addr
}

func (l httpListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.requests:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l httpListener) Close() error   { return nil }
func (l httpListener) Addr() net.Addr { return l.address }

// httpFilter lets only OpenTSDB's API through to the server's handler, with the port's token where a request has none.
type httpFilter struct {
	next    http.Handler
	token   string
	backend func() (Backend, error)
}

func (f httpFilter) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !opentsdb.Serves(r.URL.Path) || prom.IsQuery(r) {
		refuse(w, http.StatusNotFound, "Endpoint not found; this port serves only OpenTSDB's API")
		return
	}
	if _, err := f.backend(); err != nil {
		w.Header().Set("Retry-After", "1")
		refuse(w, http.StatusServiceUnavailable, err.Error())
		return
	}
	if auth.TokenOf(r) == "" && f.token != "" && !api.MayBeFromAnotherSite(r) {
		r = r.Clone(r.Context())
		r.Header.Set("X-Warp10-Token", f.token)
	}
	f.next.ServeHTTP(w, r)
}

func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", api.JSON)
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(opentsdb.ErrorBody(status, message)) // the client may have gone
}
