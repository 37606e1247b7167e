package telnet

import (
	"fmt"
	"net"
	"time"
)

const (
	// heldBytes is how much of the replies may wait for a pause.
	heldBytes = 256 << 10
	// queuedReplies is how many writes may wait for a client that does not read. Later ones are dropped.
	queuedReplies = 16
)

// replies writes to a telnet client without ever waiting for it. It holds replies back until release: a client that has
// closed answers one with a reset, which drops what it has still to send. Its methods are for one goroutine.
type replies struct {
	conn    net.Conn
	held    []byte
	queue   chan []byte
	written chan struct{} // closes once the queue is closed and empty
}

// startReplies returns replies that must be finished.
func startReplies(conn net.Conn) *replies {
	r := &replies{conn: conn, queue: make(chan []byte, queuedReplies), written: make(chan struct{})}
	go func() {
		defer close(r.written)
		for text := range r.queue {
			_, _ = conn.Write(text) // the client need not read
		}
	}()
	return r
}

// add holds a line back.
func (r *replies) add(format string, args ...any) {
	r.held = fmt.Appendf(r.held, format, args...)
	r.held = append(r.held, '\n')
	if len(r.held) > heldBytes {
		r.release()
	}
}

func (r *replies) anyHeld() bool { return len(r.held) > 0 }

// release hands the held replies to the writer. If that is behind, they wait for the next release or, past the limit, are dropped.
func (r *replies) release() {
	if !r.anyHeld() {
		return
	}
	select {
	case r.queue <- r.held:
		r.held = nil
	default:
		if len(r.held) > heldBytes {
			r.held = nil
		}
	}
}

// finish gives the client a moment to take what is left.
func (r *replies) finish() {
	r.release()
	close(r.queue)
	_ = r.conn.SetWriteDeadline(time.Now().Add(lineTime))
	<-r.written
}
