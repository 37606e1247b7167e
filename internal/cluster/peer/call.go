package peer

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

const (
	pathPrefix      = "/internal/v1/"
	maxRequestBytes = 8 << 20
	// forever is the patience of a call that takes as long as its work does.
	forever = time.Duration(math.MaxInt64)
)

// message is a pointer to the Thrift structure T.
type message[T any] interface {
	*T
	proto.Message
}

// addressed binds a request to a method and to one run of one daemon.
func addressed(method, id string) []byte { return []byte(method + "@" + id) }

// patience is how long a peer may stay silent in a call that it bounds itself: it may wait
// once to catch up and once to search.
func (p *Peers) patience() time.Duration { return patience(p.deadline) }

func patience(deadline time.Duration) time.Duration { return 2*deadline + time.Second }

// while returns a context that also ends when the peer expires.
func (p *peer) while(ctx context.Context) (context.Context, context.CancelCauseFunc) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(p.present, func() { cancel(errors.New("its heartbeats have stopped")) })
	return ctx, func(cause error) {
		stop()
		cancel(cause)
	}
}

// call hands each message of the reply to receive, which may be nil. It fails if the peer is silent for longer than patience.
func call[T any, M message[T]](ctx context.Context, p *Peers, to *peer, method string, patience time.Duration,
	request proto.Message, receive func(M) error,
) error {
	ctx, cancel := to.while(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(patience, func() { cancel(errors.New("it does not answer")) })
	defer silence.Stop()

	sealed := p.ring.Seal(nil, keys.ForCall, proto.Append(nil, request), addressed(method, to.ID))
	response, err := post(ctx, p.calls, to, method, bytes.NewReader(sealed))
	if err != nil {
		return err
	}
	defer response.Close()

	body := bufio.NewReader(response)
	reply := replyTo(p.ring, sealed)
	for {
		m := M(new(T))
		more, err := reply.read(body, m)
		if !more {
			_, _ = body.Peek(1) // reading the end lets the connection be used again
			return err
		}
		silence.Stop() // the time that receive takes is not the peer's
		if receive != nil {
			if err := receive(m); err != nil {
				return err
			}
		}
		silence.Reset(patience)
	}
}

// post sends a request, and returns the body of the reply, which must be closed. It fails with fault.Unavailable.
func post(ctx context.Context, transport *http.Transport, to *peer, method string, body io.Reader) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL+pathPrefix+method, body)
	if err != nil {
		return nil, fault.Unavailable.Errorf("%w", err)
	}
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, fault.Unavailable.Errorf("%w", err)
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(response.Body, 300))
		return nil, fault.Unavailable.Errorf("%s: %q", response.Status, bytes.TrimSpace(text))
	}
	return response.Body, nil
}

// sender sends one message of a reply, which may wait in a buffer for the next. Given nil, it empties that buffer.
type sender = func(proto.Message) error

// handle serves a method. There is no write deadline: a reply goes at the pace of the caller's own
// client, whom the caller times out.
func handle[T any, M message[T]](p *Peers, mux *api.Mux, method string, serve func(ctx context.Context, request M, send sender) error) {
	mux.HandleFunc("POST "+pathPrefix+method, func(w http.ResponseWriter, r *http.Request) {
		request := M(new(T))
		sealed, err := p.readRequest(http.MaxBytesReader(w, r.Body, maxRequestBytes), method, request)
		if err != nil {
			http.Error(w, "the call is not sealed for this daemon", http.StatusForbidden)
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		reply := replyTo(p.ring, sealed)
		outcome := serve(r.Context(), request, func(m proto.Message) error {
			if m == nil {
				return http.NewResponseController(w).Flush()
			}
			return reply.write(w, frameMessage, m)
		})
		_ = reply.finish(w, outcome) // without it the caller knows that the call failed
	})
}

// readRequest reads a request for a method of this daemon into m, and returns it as it was sealed.
func (p *Peers) readRequest(body io.Reader, method string, m proto.Message) ([]byte, error) {
	sealed, err := io.ReadAll(body)
	if err != nil {
		return nil, err
	}
	plain, err := p.ring.Open(nil, keys.ForCall, sealed, addressed(method, p.id))
	if err != nil {
		return nil, err
	}
	return sealed, proto.Unmarshal(plain, m)
}
