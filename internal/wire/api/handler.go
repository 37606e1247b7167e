// Package api holds what Weft's HTTP endpoints share: how errors become statuses, how parameters
// and bodies are read, and how replies are streamed.
package api

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/weftdb/weft/internal/base/fault"
)

// Handler serves one endpoint. An error it returns becomes the reply, or aborts one that has begun.
type Handler func(w *Reply, r *http.Request) error

// Mux routes requests to Handlers.
type Mux struct {
	*http.ServeMux
	logger   *slog.Logger
	timeout  time.Duration
	requests *prometheus.CounterVec
	seconds  *prometheus.HistogramVec
	sockets  sockets
	routes   map[string]string
	handlers map[string]http.HandlerFunc
}

// NewMux returns a mux that gives up on a client which takes no part of a reply for timeout.
func NewMux(logger *slog.Logger, metrics prometheus.Registerer, timeout time.Duration) *Mux {
	return &Mux{
		ServeMux: http.NewServeMux(), logger: logger, timeout: timeout, routes: map[string]string{}, handlers: map[string]http.HandlerFunc{},
		requests: promauto.With(metrics).NewCounterVec(prometheus.CounterOpts{
			Name: "weft_http_requests_total", Help: "Requests answered. A reply cut short has the code of its cause.",
		}, []string{"endpoint", "code"}),
		seconds: promauto.With(metrics).NewHistogramVec(prometheus.HistogramOpts{
			Name: "weft_http_request_seconds", Help: "Time to answer a request.", Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
		}, []string{"endpoint"}),
	}
}

// Route serves the given patterns with h. Logs and metrics say name, never the path, which may hold a token.
func (m *Mux) Route(name string, h Handler, patterns ...string) {
	for _, pattern := range patterns {
		m.routes[pattern] = name
		m.handlers[pattern] = func(w http.ResponseWriter, r *http.Request) { m.serve(name, h, w, r) }
		m.HandleFunc(pattern, m.handlers[pattern])
	}
}

// Share serves with h the requests that it claims, of those with some methods to a path. The others go to the route that has
// the path for every method, which must be added before any request comes.
func (m *Mux) Share(name string, h Handler, claims func(*http.Request) bool, path string, methods ...string) {
	for _, method := range methods {
		pattern := method + " " + path
		m.routes[pattern] = name
		m.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			if claims(r) {
				m.serve(name, h, w, r)
			} else {
				m.handlers[path](w, r)
			}
		})
	}
}

// Routes returns the name of each pattern given to Route.
func (m *Mux) Routes() map[string]string { return maps.Clone(m.routes) }

func (m *Mux) serve(name string, h Handler, w http.ResponseWriter, r *http.Request) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	header.Set("X-Content-Type-Options", "nosniff")
	if r.Method == http.MethodOptions {
		header.Set("Access-Control-Allow-Methods", "OPTIONS,POST,GET")
		header.Set("Access-Control-Allow-Headers",
			"X-Warp10-Token,Authorization,Content-Type,Content-Encoding,X-Warp10-Now,X-Warp10-Timeshift,X-Warp10-Attributes,"+
				"X-Warp10-Capabilities,X-Warp10-Timebox,X-Warp10-Lines,X-Warp10-ExposeHeaders")
		return
	}

	began := time.Now()
	reply := &Reply{w: w, timeout: m.timeout, Status: http.StatusOK}
	err := h(reply, r.WithContext(context.WithValue(r.Context(), endpointKey{}, name)))
	if err == nil {
		err = reply.finish()
	}
	status := reply.Status
	if err != nil {
		status = statusOf(err)
	}
	m.count(r.Context(), name, began, status, err)
	if err != nil {
		reply.fail(err, status)
	}
}

type endpointKey struct{}

// EndpointOf returns the name of the endpoint that a context serves, or "".
func EndpointOf(ctx context.Context) string {
	name, _ := ctx.Value(endpointKey{}).(string)
	return name
}

// Count counts and logs, as a request to the endpoint of that name, the same work when it was asked for by other means.
func (m *Mux) Count(ctx context.Context, name string, began time.Time, err error) {
	status := http.StatusOK
	if err != nil {
		status = statusOf(err)
	}
	m.count(ctx, name, began, status, err)
}

func (m *Mux) count(ctx context.Context, name string, began time.Time, status int, err error) {
	m.requests.WithLabelValues(name, strconv.Itoa(status)).Inc()
	m.seconds.WithLabelValues(name).Observe(time.Since(began).Seconds())
	// A client's mistake quotes its text, which names series, so only our own failures are logged.
	if err != nil && status >= http.StatusInternalServerError && ctx.Err() == nil {
		m.logger.Warn("request failed", "endpoint", name, "status", status, "error", err)
	}
}

func statusOf(err error) int {
	var kind fault.Kind
	errors.As(err, &kind)
	switch kind {
	case fault.Invalid:
		return http.StatusBadRequest
	case fault.Unprocessable:
		return http.StatusUnprocessableEntity
	case fault.Forbidden:
		return http.StatusForbidden
	case fault.NotFound:
		return http.StatusNotFound
	case fault.NotAllowed:
		return http.StatusMethodNotAllowed
	case fault.Conflict:
		return http.StatusConflict
	case fault.TooSlow:
		return http.StatusRequestTimeout
	case fault.TooLarge:
		return http.StatusRequestEntityTooLarge
	case fault.Unsupported:
		return http.StatusUnsupportedMediaType
	case fault.OverLimit:
		return http.StatusTooManyRequests
	case fault.Unavailable:
		return http.StatusServiceUnavailable
	default:
		return http.StatusInternalServerError
	}
}
