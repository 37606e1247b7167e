package client

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/url"
)

const (
	// errorLine begins the line in which a server says why it stops in the middle of a reply.
	errorLine = "# ERROR: "
	// tailBytes is how much of the end of a reply is searched for that line.
	tailBytes = 4 << 10
)

// explained is the body of a reply. If that is cut short after the server has said why, the error of reading it says so too.
type explained struct {
	io.ReadCloser
	tail []byte
}

func (e *explained) Read(p []byte) (int, error) {
	n, err := e.ReadCloser.Read(p)
	fresh := p[max(0, n-tailBytes):n]
	kept := e.tail[max(0, len(e.tail)+len(fresh)-tailBytes):]
	e.tail = append(append(e.tail[:0], kept...), fresh...)
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	_, escaped, found := bytes.Cut(e.tail, []byte("\n"+errorLine))
	cause, malformed := url.QueryUnescape(string(bytes.TrimSpace(escaped)))
	if !found || malformed != nil {
		return n, err
	}
	return n, fmt.Errorf("%w: the server stopped with: %s", err, cause)
}
