package telnet

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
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
	// Errors wait for that, up to heldBytes of them: a client that has closed answers a reply with a reset, which drops what it has still to send.
	heldBytes = 256 << 10
	// queuedReplies is how many writes may wait for a client that does not read. Later ones are dropped.
	queuedReplies = 16
)

// session is one telnet connection. It reads no more while a batch is being stored, which holds the client back.
type session struct {
	*Port
	conn  net.Conn
	token string
	began time.Time

	puts    []byte // the batch
	held    []byte // replies that wait for a pause
	replies chan []byte
	closing bool
}

func newSession(p *Port, conn net.Conn) *session {
	return &session{Port: p, conn: conn, token: p.Token, began: time.Now(), replies: make(chan []byte, queuedReplies)}
}

func (s *session) run() {
	s.Connections.Add(1)
	defer s.Connections.Add(-1)
	defer s.conn.Close()
	written := make(chan struct{})
	go func() {
		defer close(written)
		for text := range s.replies {
			_, _ = s.conn.Write(text) // the client need not read
		}
	}()
	s.read()
	s.release()
	close(s.replies)
	_ = s.conn.SetWriteDeadline(time.Now().Add(lineTime))
	<-written
}

func (s *session) read() {
	defer context.AfterFunc(s.draining, func() { _ = s.conn.SetReadDeadline(time.Now().Add(quietTime)) })()
	buf := make([]byte, 0, firstBuffer)
	for !s.closing && s.serving.Err() == nil {
		patience, last := s.patience(len(buf))
		_ = s.conn.SetReadDeadline(patience)
		if s.draining.Err() != nil {
			_ = s.conn.SetReadDeadline(time.Now().Add(quietTime))
		}
		n, err := s.conn.Read(buf[len(buf):cap(buf)])
		buf = buf[:len(buf)+n]
		full, whole := len(buf) == cap(buf), bytes.LastIndexByte(buf, '\n')+1
		for line := range bytes.Lines(buf[:whole]) {
			s.take(bytes.TrimRight(line, " \t\r\n"))
		}
		s.store()
		if buf = buf[:copy(buf, buf[whole:])]; full && cap(buf) < lastBuffer {
			buf = slices.Grow(buf, 2*cap(buf))
		}

		paused := errors.Is(err, os.ErrDeadlineExceeded) && s.draining.Err() == nil
		if len(buf) > longLine || (paused && last && len(buf) > shortLine) {
			s.reply("error: a line is not ended within %d bytes", len(buf))
			break
		} else if paused && !last {
			s.release()
		} else if err != nil {
			break
		}
	}
	if len(bytes.TrimSpace(buf)) > 0 { // it may be cut anywhere, and name another series
		s.Dropped.Add(1)
	}
}

// patience returns until when the next read waits, and whether the connection ends if nothing has come by then.
func (s *session) patience(unfinished int) (until time.Time, last bool) {
	switch {
	case len(s.held) > 0:
		return time.Now().Add(quietTime), false
	case unfinished > shortLine:
		return time.Now().Add(lineTime), true
	case s.token == "":
		return s.began.Add(s.Timeout), true
	}
	return time.Time{}, false
}

func (s *session) take(line []byte) {
	command, rest := opentsdb.Word(line)
	if len(command) == 0 || s.closing {
		return
	} else if string(command) == "put" && s.token != "" {
		if len(rest) == 0 || rest[0] == '#' { // which a batch would pass over
			s.store()
			s.reply("put: illegal argument: want metric, timestamp, value and at least one tag")
		} else {
			s.puts = append(append(s.puts, rest...), '\n')
		}
		return
	}
	s.store()
	s.command(string(command), string(rest))
	s.release()
}

func (s *session) reply(format string, args ...any) {
	if s.held = append(fmt.Appendf(s.held, format, args...), '\n'); len(s.held) > heldBytes {
		s.release()
	}
}

// release hands the held replies to the writer. If that is behind, they wait for the next pause or, past the limit, are dropped.
func (s *session) release() {
	if len(s.held) == 0 {
		return
	}
	select {
	case s.replies <- s.held:
		s.held = nil
	default:
		if len(s.held) > heldBytes {
			s.held = nil
		}
	}
}

func (s *session) unknown(command string) {
	s.reply("unknown command: %s.  Try `help'.", gts.Excerpt(command))
}
