package peer

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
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

func anyIngress() wanted { return wanted{role: service.RoleIngress, partition: anyPartition} }

// writeFailure returns what try should make of a write to a peer that got no whole answer. Only a write that cannot have
// arrived may go to another Ingress: a delete made twice could remove a point written in between.
func writeFailure(to *peer, cause error) error {
	err := fault.Unavailable.Errorf("%w", cause)
	var op *net.OpError
	if errors.As(cause, &op) && op.Op == "dial" {
		return err
	}
	return final{to.blame(err)}
}

// Forward is a handler that passes a client's request on to an Ingress, and its reply back.
func (p *Peers) Forward(reply *api.Reply, r *http.Request) error {
	body := &forwardedBody{body: r.Body}
	return p.try(r.Context(), anyIngress(), func(to *peer) error { return p.forwardTo(to, reply, r, body) })
}

func (p *Peers) forwardTo(to *peer, reply *api.Reply, r *http.Request, body *forwardedBody) error {
	ctx, cancel := to.while(r.Context())
	defer cancel(nil)
	out, err := http.NewRequestWithContext(ctx, r.Method, to.URL+r.URL.RequestURI(), nil)
	if err != nil { // its text would quote the path
		return fault.Unavailable.Errorf("its address is malformed")
	}
	// Even an empty body is sent as one: without, net/http may repeat a GET, and clients delete by GET.
	out.Body = io.NopCloser(body)
	out.ContentLength = r.ContentLength
	copyHeaders(out.Header, r.Header)

	response, err := p.sendChallenged(out)
	if err != nil {
		if clientErr := body.failure(); clientErr != nil {
			return final{clientErr}
		}
		return writeFailure(to, err)
	}
	defer response.Body.Close()
	reply.Status = response.StatusCode
	copyHeaders(reply.Header(), response.Header)
	if _, err := io.Copy(reply, response.Body); err != nil {
		return writeFailure(to, err)
	}
	return nil
}

// sendChallenged sends a request, and returns the response only if it comes from a holder of the key ring.
func (p *Peers) sendChallenged(r *http.Request) (*http.Response, error) {
	challenge := rand.Text()
	r.Header.Set(challengeHeader, challenge)
	response, err := p.writes.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	if !hmac.Equal([]byte(response.Header.Get(proofHeader)), []byte(p.proof(challenge))) {
		_ = response.Body.Close()
		return nil, fmt.Errorf("it answered %s without proof of the key ring", response.Status)
	}
	return response, nil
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

// forwardedBody remembers how a client's body failed, so that the Ingress is not blamed for it.
type forwardedBody struct {
	body io.Reader

	mu  sync.Mutex // guards err, since the transport reads in a goroutine of its own
	err error
}

func (b *forwardedBody) Read(p []byte) (int, error) {
	n, err := b.body.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.err = err
	}
	return n, err
}

func (b *forwardedBody) failure() error {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.err
}
