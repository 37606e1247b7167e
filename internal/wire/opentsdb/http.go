package opentsdb

import (
	"bufio"
	"errors"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/api"
)

// LinesPath takes a body of Lines and answers with a LinesReply. Telnet and weft import write through it.
const LinesPath = "/api/v0/puts"

// Patterns returns what an endpoint such as query/last answers at.
func Patterns(endpoints ...string) (patterns []string) {
	for _, name := range endpoints {
		patterns = append(patterns, "/api/"+name, "/api/"+name+"/{$}", "/api/v1/"+name, "/api/v1/"+name+"/{$}")
	}
	return patterns
}

// Serves reports whether a path is one of OpenTSDB's, known or not, rather than one of Weft's own.
func Serves(path string) bool {
	rest, ok := strings.CutPrefix(path, "/api/")
	first, _, _ := strings.Cut(strings.TrimPrefix(rest, "v1/"), "/")
	endpoints := strings.Fields("put query suggest search aggregators config version stats annotation annotations uid")
	return ok && slices.Contains(endpoints, first)
}

// ErrorBody is an error as OpenTSDB's clients read it.
func ErrorBody(status int, message string) any {
	return map[string]any{"error": map[string]any{"code": status, "message": message}}
}

// Speak gives a handler's errors that shape.
func Speak(h api.Handler) api.Handler {
	return func(reply *api.Reply, r *http.Request) error {
		reply.ErrorBody = ErrorBody
		return h(reply, r)
	}
}

// Request is one to an endpoint of OpenTSDB's.
type Request struct {
	*http.Request
	// Params is those in the address. Content-Type is ignored, so a body is never a form.
	Params url.Values
	// Verb is the method, or for a GET what method_override says.
	Verb string
}

// Handle returns a handler for requests with one of some methods.
func Handle(serve func(*api.Reply, Request) error, methods ...string) api.Handler {
	return Speak(func(reply *api.Reply, r *http.Request) error {
		params, err := url.ParseQuery(strings.ReplaceAll(r.URL.RawQuery, ";", "%3B"))
		if err != nil {
			return invalid("The parameters are not URL-encoded: %v", err)
		}
		request := Request{Request: r, Params: params, Verb: r.Method}
		if r.Method == http.MethodGet && params.Has("method_override") {
			request.Verb = strings.ToUpper(params.Get("method_override"))
		}
		if !slices.Contains(methods, request.Verb) {
			reply.Header().Set("Allow", strings.Join(methods, ", "))
			return fault.NotAllowed.Errorf("Method not allowed: this endpoint takes %s", strings.Join(methods, " or "))
		}
		reply.Start(r, api.JSON)
		return serve(reply, request)
	})
}

// HasBody reports whether the request is written as JSON rather than in its address. A body of unknown length may be empty,
// as that of a POST which an Egress has passed on is, so it waits for the first byte.
func (r Request) HasBody() bool {
	if r.ContentLength >= 0 {
		return r.ContentLength > 0
	}
	buffered := bufio.NewReader(r.Body)
	_, err := buffered.Peek(1)
	r.Body = io.NopCloser(buffered)
	return !errors.Is(err, io.EOF)
}

// Decode reads the body into v.
func (r Request) Decode(v any) error {
	body, err := api.Body(r.Request, api.MaxFormBytes)
	if err != nil {
		return err
	}
	return Decode(body, v)
}

// List returns the values of a parameter, each split at its commas.
func (r Request) List(name string) (all []Text) {
	for _, values := range r.Params[name] {
		for value := range strings.SplitSeq(values, ",") {
			all = append(all, Text(value))
		}
	}
	return all
}

// NotFound answers a path that is no endpoint.
func NotFound(*api.Reply, *http.Request) error {
	return fault.NotFound.Errorf("Endpoint not found")
}
