package peer

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// A forwarded request carries the client's own token. The Ingress answers a challenge, so that
// whatever else may listen at its address cannot acknowledge a write.
const (
	challengeHeader = "X-Weft-Challenge"
	proofHeader     = "X-Weft-Proof"
)

func (p *Peers) proof(challenge string) string {
	return hex.EncodeToString(p.ring.Digest("forwarded write", []byte(challenge)))
}

// Prove answers the challenge of the requests that an Egress has passed on.
func (p *Peers) Prove(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if challenge := r.Header.Get(challengeHeader); challenge != "" {
			w.Header().Set(proofHeader, p.proof(challenge))
		}
		next.ServeHTTP(w, r)
	})
}

// ForwardWrites passes the write endpoints on to an Ingress.
func (p *Peers) ForwardWrites(mux *api.Mux) {
	for name, patterns := range api.WriteRoutes() {
		mux.Route(name, p.forward, patterns...)
	}
	for name, patterns := range opentsdb.WriteRoutes() {
		mux.Route(name, opentsdb.Speak(p.forward), patterns...)
	}
}

func (p *Peers) forward(reply *api.Reply, r *http.Request) error {
	body := &forwardedBody{r: r.Body}
	return p.try(r.Context(), wanted{role: service.RoleIngress, partition: anyPartition}, func(to *peer) error {
		ctx, done := to.while(r.Context())
		defer done(nil)
		out, err := http.NewRequestWithContext(ctx, r.Method, to.URL+r.URL.RequestURI(), nil)
		if err != nil { // its text would quote the path
			return fault.Unavailable.Errorf("its address is malformed")
		}
		// Even an empty body is sent as one: without, net/http may repeat a GET, and clients delete by GET.
		out.ContentLength, out.Body = r.ContentLength, io.NopCloser(body)
		challenge := rand.Text()
		copyHeaders(out.Header, r.Header)
		out.Header.Set(challengeHeader, challenge)

		response, err := p.transport.RoundTrip(out)
		if err == nil {
			defer response.Body.Close()
			if !hmac.Equal([]byte(response.Header.Get(proofHeader)), []byte(p.proof(challenge))) {
				err = errors.New("it answered " + response.Status + " without proof of the key ring")
			}
		}
		if err != nil {
			return body.failure(to, fault.Unavailable.Errorf("%w", err))
		}
		reply.Status = response.StatusCode
		copyHeaders(reply.Header(), response.Header)
		if _, err := io.Copy(reply, response.Body); err != nil {
			return final{to.blame(fault.Unavailable.Errorf("%w", err))}
		}
		return nil
	})
}

// copyHeaders leaves out those that belong to one connection.
func copyHeaders(to, from http.Header) {
	for name, values := range from {
		switch name {
		case "Connection", "Keep-Alive", "Expect", "Te", "Upgrade", "Content-Length", proofHeader:
		default:
			to[name] = values
		}
	}
}

// forwardedBody remembers how a client's body failed.
type forwardedBody struct {
	r   io.Reader
	mu  sync.Mutex
	err error
}

func (b *forwardedBody) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.err = err
	}
	return n, err
}

// failure blames the client for its own body. Only a request that cannot have arrived may go to another Ingress:
// a delete made twice could remove a point written in between.
func (b *forwardedBody) failure(to *peer, err error) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return final{b.err}
	} else if !neverSent(err) {
		return final{to.blame(err)}
	}
	return err
}

func neverSent(err error) bool {
	var op *net.OpError
	return errors.As(err, &op) && op.Op == "dial"
}
