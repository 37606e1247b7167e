package api

import (
	"bytes"
	"net/http"
)

// Recorder keeps the reply to a request that a server makes of its own handler. The zero value is ready.
type Recorder struct {
	Status int
	Body   bytes.Buffer
	header http.Header
}

// Header implements http.ResponseWriter.
func (r *Recorder) Header() http.Header {
	if r.header == nil {
		r.header = http.Header{}
	}
	return r.header
}

// WriteHeader implements http.ResponseWriter.
func (r *Recorder) WriteHeader(status int) { r.Status = status }

func (r *Recorder) Write(b []byte) (int, error) { return r.Body.Write(b) }
