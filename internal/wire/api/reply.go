package api

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/klauspost/compress/gzip"

	"github.com/weftdb/weft/internal/base/fault"
)

// holdBytes is how much of a reply is held back, so that an early failure can still set the status.
const holdBytes = 32 << 10

// The types of reply.
const (
	Text      = "text/plain; charset=utf-8"
	JSON      = "application/json"
	JSONLines = "application/jsonl"
)

// Reply streams a response. A failure after its first byte was sent aborts the connection, so
// that a client cannot take a short reply for a whole one.
type Reply struct {
	// Status is sent with the first byte.
	Status int
	// ShowErrors appends the cause of such a failure to the reply, as a comment.
	ShowErrors bool
	// ErrorNote, if set, returns what to append instead, for a format without comments.
	ErrorNote func(dst []byte, cause string) []byte
	// ErrorBody, if set, returns what to send as JSON for an error, instead of its text.
	ErrorBody func(status int, message string) any
	// EncodeError, if set, returns the type and the bytes to send for an error, instead of either.
	EncodeError func(message string) (contentType string, body []byte)

	w        http.ResponseWriter
	timeout  time.Duration
	compress bool
	held     []byte
	out      io.Writer // set once the reply has begun
}

// Header returns the headers to send.
func (r *Reply) Header() http.Header { return r.w.Header() }

// Start sets the reply's type, and has it compressed if the request accepts that.
func (r *Reply) Start(request *http.Request, contentType string) {
	r.Header().Set("Content-Type", contentType)
	r.Header().Set("Vary", "Accept-Encoding")
	for coding := range strings.SplitSeq(strings.ToLower(strings.ReplaceAll(request.Header.Get("Accept-Encoding"), " ", "")), ",") {
		if name, weight, weighed := strings.Cut(coding, ";q="); name == "gzip" {
			r.compress = !weighed || strings.Trim(weight, "0.") != ""
		}
	}
}

// WriteJSON makes v the reply.
func (r *Reply) WriteJSON(v any) error {
	r.Header().Set("Content-Type", JSON)
	return json.NewEncoder(r).Encode(v)
}

func (r *Reply) Write(b []byte) (int, error) {
	if len(r.held)+len(b) < holdBytes {
		r.held = append(r.held, b...)
		return len(b), nil
	}
	return len(b), r.send(b)
}

// Flush sends what is held back. It is for replies that report progress, which are not compressed.
func (r *Reply) Flush() error {
	if err := r.send(nil); err != nil {
		return err
	}
	return http.NewResponseController(r.w).Flush()
}

// send sends what is held back, and then more.
func (r *Reply) send(more []byte) error {
	if r.out == nil {
		if r.out = r.w; r.compress {
			r.Header().Set("Content-Encoding", "gzip")
			r.out, _ = gzip.NewWriterLevel(r.w, gzip.BestSpeed)
		}
		r.w.WriteHeader(r.Status)
	}
	if len(r.held)+len(more) == 0 {
		return nil
	}
	control := http.NewResponseController(r.w)
	_ = control.SetWriteDeadline(time.Now().Add(r.timeout))
	_, err := r.out.Write(r.held)
	if err == nil && len(more) > 0 {
		_, err = r.out.Write(more)
	}
	_ = control.SetWriteDeadline(time.Time{}) // in HTTP/2 it would fire even while we have nothing to send
	if r.held = r.held[:0]; err != nil {
		return fault.TooSlow.Errorf("the client does not take the reply: %w", err)
	}
	return nil
}

func (r *Reply) finish() error {
	r.compress = r.compress && (r.out != nil || len(r.held) > 0)
	err := r.send(nil)
	_ = http.NewResponseController(r.w).SetWriteDeadline(time.Now().Add(r.timeout))
	if compressor, ok := r.out.(*gzip.Writer); ok {
		err = errors.Join(err, compressor.Close())
	}
	return err
}

func (r *Reply) fail(err error, status int) {
	if r.out == nil {
		r.Header().Del("Content-Encoding")
		if later := new(fault.Later); errors.As(err, later) || status == http.StatusServiceUnavailable || status == http.StatusTooManyRequests {
			r.Header().Set("Retry-After", strconv.Itoa(1+int(later.After.Seconds())))
		}
		r.sendError(err.Error(), status)
		return
	}
	if r.ShowErrors && !errors.Is(err, fault.TooSlow) {
		if r.ErrorNote != nil {
			r.held = r.ErrorNote(r.held, err.Error())
		} else {
			r.held = append(r.held, "\n# ERROR: "+url.QueryEscape(err.Error())+"\n"...)
		}
		if r.finish() == nil {
			_ = http.NewResponseController(r.w).Flush()
		}
	}
	panic(http.ErrAbortHandler)
}

// sendError makes an error the whole reply. It ignores a failure to send, since the client may have gone.
func (r *Reply) sendError(message string, status int) {
	switch {
	case r.EncodeError != nil:
		contentType, body := r.EncodeError(message)
		r.Header().Set("Content-Type", contentType)
		r.w.WriteHeader(status)
		_, _ = r.w.Write(body)
	case r.ErrorBody != nil:
		r.Header().Set("Content-Type", JSON)
		r.w.WriteHeader(status)
		_ = json.NewEncoder(r.w).Encode(r.ErrorBody(status, message))
	default:
		http.Error(r.w, message, status)
	}
}
