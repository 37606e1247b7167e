package server

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// A script's writes are requests to this server's own endpoints, and so meet every check and limit that a client's do.

// answer keeps a reply's status, the start of its text, and the number of its lines.
type answer struct {
	api.Recorder
	lines int
}

func (a *answer) Write(b []byte) (int, error) {
	a.Body.Write(b[:min(len(b), 1024-a.Body.Len())])
	a.lines += bytes.Count(b, []byte("\n"))
	return len(b), nil
}

// post sends what write writes, and returns the number of lines in the reply.
func (s loopbackIngress) post(ctx context.Context, endpoint string, header http.Header, write func(*bufio.Writer)) (lines int, err error) {
	body, pipe := io.Pipe()
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, "/api/v0/"+endpoint, body)
	if err != nil {
		return 0, err
	}
	written := make(chan struct{})
	go func() {
		defer close(written)
		w := bufio.NewWriterSize(pipe, 64<<10)
		write(w)
		pipe.CloseWithError(w.Flush())
	}()
	defer func() {
		_ = body.Close()
		<-written
		if thrown := recover(); thrown == http.ErrAbortHandler { //nolint:errorlint // that very value is thrown
			err = errors.New("the request was cut short, and may be done in part")
		} else if thrown != nil {
			panic(thrown)
		}
	}()
	a := new(answer)
	r.Header, r.ContentLength = header, -1
	if s.Writes.ServeHTTP(a, r); cmp.Or(a.Status, http.StatusOK) != http.StatusOK {
		return 0, errors.New(strings.TrimSpace(a.Body.String()))
	}
	return a.lines, nil
}

func headerOf(token string) http.Header { return http.Header{"X-Warp10-Token": {token}} }

// Update implements service.Ingress.
func (s loopbackIngress) Update(ctx context.Context, token string, series []service.SeriesPoints) error {
	_, err := s.post(ctx, "update", headerOf(token), func(w *bufio.Writer) {
		var p gts.Point
		for _, e := range series {
			for i, name := 0, gts.AppendName(nil, e.Class, e.Labels); i < e.Points.Len(); i, name = i+1, nil {
				e.Points.Get(i, &p)
				if _, err := w.Write(p.AppendExactLine(w.AvailableBuffer(), name)); err != nil {
					return
				}
			}
		}
	})
	return err
}

// SetAttributes implements service.Ingress.
func (s loopbackIngress) SetAttributes(ctx context.Context, token string, series []service.SeriesAttributes, merge bool) error {
	header := headerOf(token)
	if merge {
		header.Set("X-Warp10-Attributes", "delta")
	}
	_, err := s.post(ctx, "meta", header, func(w *bufio.Writer) {
		for i := range series {
			_, _ = w.Write(append(series[i].Attributes.AppendText(append(gts.AppendName(w.AvailableBuffer(), series[i].Class, series[i].Labels), '{')), "}\n"...)) // Flush tells
		}
	})
	return err
}

// Delete implements service.Ingress.
func (s loopbackIngress) Delete(ctx context.Context, token, selector string, span gts.Span) (int, error) {
	form, header := url.Values{"selector": {selector}, "start": {strconv.FormatInt(span.First, 10)}, "end": {strconv.FormatInt(span.Last, 10)}}, headerOf(token)
	header.Set("Content-Type", "application/x-www-form-urlencoded")
	return s.post(ctx, "delete", header, func(w *bufio.Writer) { _, _ = w.WriteString(form.Encode()) })
}

type loopbackIngress struct{ Writes http.Handler }
