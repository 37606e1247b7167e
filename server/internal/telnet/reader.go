package telnet

import (
	"bytes"
	"context"
	"errors"
	"net"
	"os"
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

const (
	// The buffer, and so a batch, grows while reads fill it.
	firstBuffer = 4 << 10
	lastBuffer  = 512 << 10
	// An unfinished line may be shortLine long for any time, and up to longLine while more of it keeps coming.
	shortLine = 1024
	longLine  = 16 << 10
	lineTime  = time.Second
	// quietTime is how long a connection must be silent to count as having sent all it has.
	quietTime = 100 * time.Millisecond
)

// reader cuts a telnet connection into lines for its session, and decides when it ends.
// It reads no more while a batch is being stored, which holds the client back.
type reader struct {
	conn              net.Conn
	session           *session
	replies           *replies
	dropped           prometheus.Counter
	draining, serving context.Context
	// leaveBy is when the connection ends unless it has a token.
	leaveBy time.Time

	// buffer holds, between reads, the line that is not finished.
	buffer []byte
}

func (r *reader) run() {
	stop := context.AfterFunc(r.draining, r.waitBriefly)
	defer stop()
	r.buffer = make([]byte, 0, firstBuffer)
	for !r.session.closing && r.serving.Err() == nil {
		if !r.readOnce() {
			break
		}
	}
	if len(bytes.TrimSpace(r.buffer)) > 0 { // it may be cut anywhere, and name another series
		r.dropped.Inc()
	}
}

func (r *reader) waitBriefly() { _ = r.conn.SetReadDeadline(time.Now().Add(quietTime)) }

// readOnce reads what has come and has it done. It reports whether the connection goes on.
func (r *reader) readOnce() bool {
	until, lastChance := r.patience()
	_ = r.conn.SetReadDeadline(until)
	if r.draining.Err() != nil { // checked second, or the deadline above could undo the one that draining sets
		r.waitBriefly()
	}
	n, err := r.conn.Read(r.buffer[len(r.buffer):cap(r.buffer)])
	r.buffer = r.buffer[:len(r.buffer)+n]
	r.takeLines()

	paused := errors.Is(err, os.ErrDeadlineExceeded) && r.draining.Err() == nil
	stalledInLine := paused && lastChance && len(r.buffer) > shortLine
	switch {
	case stalledInLine || len(r.buffer) > longLine:
		r.replies.add("error: a line is not ended within %d bytes", len(r.buffer))
		return false
	case paused && !lastChance:
		r.replies.release()
		return true
	default:
		return err == nil
	}
}

// patience returns until when the next read waits, and whether the connection ends if nothing has come by then.
func (r *reader) patience() (until time.Time, lastChance bool) {
	switch {
	case r.replies.anyHeld():
		return time.Now().Add(quietTime), false
	case len(r.buffer) > shortLine:
		return time.Now().Add(lineTime), true
	case r.session.token == "":
		return r.leaveBy, true
	default:
		return time.Time{}, false
	}
}

// takeLines has the whole lines in the buffer done, and leaves the rest.
func (r *reader) takeLines() {
	wasFull := len(r.buffer) == cap(r.buffer)
	whole := bytes.LastIndexByte(r.buffer, '\n') + 1
	r.session.takeAll(r.buffer[:whole])

	left := copy(r.buffer, r.buffer[whole:])
	r.buffer = r.buffer[:left]
	if wasFull && cap(r.buffer) < lastBuffer {
		r.buffer = slices.Grow(r.buffer, 2*cap(r.buffer))
	}
}
