// Package client calls a Weft server over HTTP. A Client is safe for concurrent use.
package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
)

// Client calls one server with one token.
type Client struct {
	URL, Token string
	// HTTP may be nil, for the default client.
	HTTP *http.Client
}

// Error is a reply whose status is not 2xx.
type Error struct {
	Status int
	Text   string
	// Line and Position, from 1 and in bytes, are those of the word at fault if a script has failed, and otherwise 0.
	Line, Position int
}

func (e *Error) Error() string {
	return fmt.Sprintf("%s (%d %s)", e.Text, e.Status, http.StatusText(e.Status))
}

// statusOf returns the status of a refusal, or 0 for any other error.
func statusOf(err error) int {
	var refusal *Error
	if errors.As(err, &refusal) {
		return refusal.Status
	}
	return 0
}

// isFinal reports whether the server has refused a request for what it is, and not for a failure of its own.
func isFinal(err error) bool {
	status := statusOf(err)
	return status != 0 && status < http.StatusInternalServerError
}

// Do sends a request and returns the body of a 2xx reply. Reading it fails if it is cut short.
func (c *Client) Do(ctx context.Context, method, path, contentType string, body io.Reader) (io.ReadCloser, error) {
	return c.send(ctx, method, path, http.Header{"Content-Type": {contentType}}, body)
}

func (c *Client) send(ctx context.Context, method, path string, header http.Header, body io.Reader) (io.ReadCloser, error) {
	response, err := c.roundTrip(ctx, method, path, header, body)
	if err != nil {
		return nil, err
	}
	return response.Body, nil
}

// roundTrip returns a response whose status is 2xx, and whose body must be closed.
func (c *Client) roundTrip(ctx context.Context, method, path string, header http.Header, body io.Reader) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.URL, "/")+path, body)
	if err != nil {
		return nil, err
	}
	r.Header = header
	// Unlike X-Warp10-Token, this header does not follow a redirect to another host.
	r.Header.Set("Authorization", "Bearer "+c.Token)
	sender := c.HTTP
	if sender == nil {
		sender = http.DefaultClient
	}
	response, err := sender.Do(r)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 != 2 {
		defer response.Body.Close()
		text, _ := io.ReadAll(io.LimitReader(response.Body, 4096)) // the status is enough
		refusal := &Error{Status: response.StatusCode, Text: strings.TrimSpace(string(text))}
		refusal.Line, _ = strconv.Atoi(response.Header.Get("X-Weft-Error-Line")) // 0 if there is none
		refusal.Position, _ = strconv.Atoi(response.Header.Get("X-Weft-Error-Position"))
		return nil, refusal
	}
	response.Body = &explained{ReadCloser: response.Body}
	return response, nil
}

// Form posts parameters to an endpoint such as fetch, find or delete.
func (c *Client) Form(ctx context.Context, endpoint string, params url.Values) (io.ReadCloser, error) {
	return c.Do(ctx, http.MethodPost, "/api/v0/"+endpoint, "application/x-www-form-urlencoded", strings.NewReader(params.Encode()))
}

// Update writes lines of points, and returns once they are durable.
func (c *Client) Update(ctx context.Context, lines io.Reader) error {
	body, err := c.Do(ctx, http.MethodPost, "/api/v0/update", "text/plain", lines)
	if err != nil {
		return err
	}
	return body.Close()
}

// JSON posts request to an endpoint, or with nil gets it, and decodes the answer into reply.
func (c *Client) JSON(ctx context.Context, endpoint string, request, reply any) error {
	if request == nil {
		return c.Call(ctx, http.MethodGet, endpoint, nil, reply)
	}
	return c.Call(ctx, http.MethodPost, endpoint, request, reply)
}

// Call is JSON with any method.
func (c *Client) Call(ctx context.Context, method, endpoint string, request, reply any) error {
	var text bytes.Buffer
	if request != nil {
		if err := json.NewEncoder(&text).Encode(request); err != nil {
			return err
		}
	}
	return c.decode(ctx, method, "/api/v0/"+endpoint, "application/json", &text, reply)
}

// decode is Do for an answer in JSON, which it decodes into reply.
func (c *Client) decode(ctx context.Context, method, path, contentType string, request io.Reader, reply any) error {
	body, err := c.Do(ctx, method, path, contentType, request)
	if err != nil {
		return err
	}
	defer body.Close()
	return json.NewDecoder(body).Decode(reply)
}
