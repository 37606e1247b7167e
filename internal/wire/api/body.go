package api

import (
	"errors"
	"io"
	"mime"
	"net/http"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/klauspost/compress/gzip"

	"github.com/weftdb/weft/internal/base/fault"
)

// slowestRate is the bytes per second that a client must keep up, on average, after its first timeout.
const slowestRate = 256

// PaceBodies times out a request whose body stops for timeout, or trickles.
func PaceBodies(next http.Handler, timeout time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength != 0 {
			paced := &pacedBody{ReadCloser: r.Body, control: http.NewResponseController(w), timeout: timeout, credit: timeout}
			defer paced.finish()
			r = r.WithContext(r.Context()) // the server looks at the type of its own request's body
			r.Body = paced
		}
		next.ServeHTTP(w, r)
	})
}

type pacedBody struct {
	io.ReadCloser
	control *http.ResponseController
	timeout time.Duration

	mu     sync.Mutex // a forwarded body is read by another goroutine, even after the handler returns
	credit time.Duration
	err    error
}

func (b *pacedBody) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err != nil {
		return 0, b.err
	}
	began := time.Now()
	_ = b.control.SetReadDeadline(began.Add(min(b.timeout, b.credit)))
	n, err := b.ReadCloser.Read(p)
	b.credit += time.Duration(n)*time.Second/slowestRate - time.Since(began)
	switch {
	case errors.Is(err, os.ErrDeadlineExceeded):
		b.err = fault.TooSlow.Errorf("the body stopped for %v, or came slower than %d bytes a second", b.timeout, slowestRate)
		return n, b.err
	case errors.Is(err, io.EOF):
		b.err = io.EOF
	case err != nil:
		b.err = fault.Invalid.Errorf("the body is cut short: %w", err)
	}
	_ = b.control.SetReadDeadline(time.Time{}) // time that we take is not the client's fault
	return n, b.err
}

// finish bounds the server's wait for the rest of a body that the handler left unread.
func (b *pacedBody) finish() {
	if !b.mu.TryLock() { // a read is under way, with its deadline
		return
	}
	defer b.mu.Unlock()
	if b.err == nil {
		b.err = http.ErrBodyReadAfterClose
		_ = b.control.SetReadDeadline(time.Now().Add(b.timeout))
	}
}

// Body returns a request's body, unzipped if it says so. Reading fails past limit bytes, before or after unzipping.
func Body(r *http.Request, limit int64) (io.Reader, error) {
	if r.ContentLength > limit {
		return nil, TooLarge(limit)
	}
	var body io.Reader = &limitedBody{r.Body, limit, limit}
	mediaType, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type"))
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); {
	case encoding == "gzip" || mediaType == "application/gzip":
		unzipped, err := gzip.NewReader(body)
		if errors.Is(err, io.EOF) { // no bytes at all
			return http.NoBody, nil
		} else if err != nil {
			return nil, badBody(err)
		}
		return &limitedBody{unzipped, limit, limit}, nil
	case encoding != "" && encoding != "identity":
		return nil, fault.Invalid.Errorf("Content-Encoding %.20q is not supported; use gzip or none", encoding)
	}
	return body, nil
}

type limitedBody struct {
	r           io.Reader
	limit, left int64
}

func (b *limitedBody) Read(p []byte) (int, error) {
	n, err := b.r.Read(p)
	if b.left -= int64(n); b.left < 0 {
		return 0, TooLarge(b.limit)
	} else if err != nil && err != io.EOF {
		return n, badBody(err)
	}
	return n, err
}

// TooLarge returns the refusal of a request that is larger than a limit.
func TooLarge(limit int64) error {
	return fault.TooLarge.Errorf("the body is larger than the limit of %s; send it in several requests", humanize.IBytes(uint64(limit)))
}

// badBody blames the zipping for an error that has no kind yet.
func badBody(err error) error {
	if errors.As(err, new(fault.Kind)) {
		return err
	}
	return fault.Invalid.Errorf("the body is not valid gzip: %w", err)
}
