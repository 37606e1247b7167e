package api

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/weftdb/weft/internal/base/fault"
)

// MaxFrameBytes is the size of the largest message that a client may send on a WebSocket.
const MaxFrameBytes = 1 << 20

// sockets is the WebSockets that are open. An http.Server forgets them, so they are drained apart.
type sockets struct {
	mu       sync.Mutex
	open     map[*Socket]bool
	draining context.Context // set by DrainSockets
}

// Socket is a WebSocket of text messages. Its methods are for the goroutine of its handler.
type Socket struct {
	// Frames gives the client's messages. Pings are answered while none waits.
	Frames <-chan []byte

	conn    *websocket.Conn
	timeout time.Duration
	unknown *time.Timer
	// The connection is closed when work ends. ending ends before it, when the handler is to return.
	work, ending context.Context
	cut          context.CancelFunc
	end          context.CancelCauseFunc
}

// goingAway is why a Socket ends when its server drains.
type goingAway struct{}

func (goingAway) Error() string { return "The server is stopping; connect again." }

// Context is for the work on a message. Unlike Ending, it lets that finish, until a drain runs out of time.
func (s *Socket) Context() context.Context { return s.work }

// Ending closes when the handler must return.
func (s *Socket) Ending() <-chan struct{} { return s.ending.Done() }

// Admitted says that the client has shown a good token. One that does not within the client timeout is turned away.
func (s *Socket) Admitted() { s.unknown.Stop() }

// Send sends a message, and fails if the client does not take it in time.
func (s *Socket) Send(frame []byte) error {
	ctx, cancel := context.WithTimeout(s.work, s.timeout)
	defer cancel()
	if err := s.conn.Write(ctx, websocket.MessageText, frame); err != nil {
		return fault.TooSlow.Errorf("the client does not take its messages: %w", err)
	}
	return nil
}

// Socket returns a handler of WebSockets. The error that serve returns, once Ending closes or before, is the reason for closing.
func (m *Mux) Socket(serve func(*Socket) error) Handler {
	return func(reply *Reply, r *http.Request) error {
		if r.Header.Get("Sec-WebSocket-Key") == "" {
			return fault.Invalid.Errorf("this endpoint is a WebSocket; connect to it with ws:// or wss://")
		}
		w := &hijacker{ResponseWriter: reply.w}
		// Any origin may connect: tokens travel in messages, so a browser lends a page no credentials.
		conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
		if reply.out, reply.Status = io.Discard, http.StatusSwitchingProtocols; err != nil {
			reply.Status = http.StatusBadRequest
			return nil // Accept has answered
		}
		conn.SetReadLimit(MaxFrameBytes)
		frames := make(chan []byte)
		s := &Socket{Frames: frames, conn: conn, timeout: m.timeout}
		s.work, s.cut = context.WithCancel(context.WithoutCancel(r.Context()))
		s.ending, s.end = context.WithCancelCause(s.work)
		defer s.cut()
		context.AfterFunc(s.work, func() { _ = w.conn.Close() }) // which also ends a closing handshake
		s.unknown = time.AfterFunc(m.timeout, func() { s.end(fault.Forbidden.Errorf("No valid token came within %v.", m.timeout)) })
		defer s.unknown.Stop()
		defer m.sockets.add(s)()
		go s.read(frames)

		if err = serve(s); err == nil {
			err = context.Cause(s.ending)
		}
		s.end(err)
		code, reason := closeCode(err)
		if code == websocket.StatusInternalError && s.work.Err() == nil {
			m.logger.Warn("a WebSocket failed", "error", err)
		}
		_ = conn.Close(code, reason) // the client may have gone
		return nil
	}
}

func (s *Socket) read(frames chan<- []byte) {
	for {
		_, frame, err := s.conn.Read(s.work)
		if errors.Is(err, websocket.ErrMessageTooBig) { // the rest must be read, or a reset overtakes the close frame
			s.end(fault.TooLarge.Errorf("A message is larger than the limit of %d bytes.", MaxFrameBytes))
			return
		} else if err != nil {
			s.end(io.EOF)
			return
		}
		select {
		case frames <- frame:
		case <-s.Ending():
			return
		}
	}
}

func closeCode(err error) (websocket.StatusCode, string) {
	if err == nil || errors.Is(err, io.EOF) {
		return websocket.StatusNormalClosure, ""
	} else if errors.Is(err, goingAway{}) {
		return websocket.StatusGoingAway, err.Error()
	}
	switch statusOf(err) {
	case http.StatusRequestEntityTooLarge:
		return websocket.StatusMessageTooBig, err.Error()
	case http.StatusServiceUnavailable, http.StatusTooManyRequests:
		return websocket.StatusTryAgainLater, err.Error()
	case http.StatusInternalServerError:
		return websocket.StatusInternalError, err.Error()
	default:
		return websocket.StatusPolicyViolation, err.Error()
	}
}

// DrainSockets tells every WebSocket to end, now or when it opens, and cuts off those that are left when ctx ends.
// It returns once none is open.
func (m *Mux) DrainSockets(ctx context.Context) {
	m.sockets.mu.Lock()
	m.sockets.draining = ctx
	var open []*Socket
	for s := range m.sockets.open {
		s.drain(ctx)
		open = append(open, s)
	}
	m.sockets.mu.Unlock()
	for _, s := range open {
		<-s.work.Done()
	}
}

func (s *Socket) drain(ctx context.Context) {
	s.end(goingAway{})
	context.AfterFunc(ctx, s.cut)
}

func (all *sockets) add(s *Socket) (remove func()) {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.open == nil {
		all.open = map[*Socket]bool{}
	}
	if all.open[s] = true; all.draining != nil {
		s.drain(all.draining)
	}
	return func() {
		all.mu.Lock()
		defer all.mu.Unlock()
		delete(all.open, s)
	}
}

// hijacker keeps the connection that it hands over.
type hijacker struct {
	http.ResponseWriter
	conn net.Conn
}

func (h *hijacker) Hijack() (conn net.Conn, buffers *bufio.ReadWriter, err error) {
	h.conn, buffers, err = http.NewResponseController(h.ResponseWriter).Hijack()
	return h.conn, buffers, err
}
