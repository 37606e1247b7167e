// Package promql serves Prometheus's query API. Package promengine evaluates the queries.
package promql

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/query/promengine"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/prom"
)

// Front is safe for concurrent use.
type Front struct {
	Guard   *auth.Guard
	Querier *query.Querier
	Fetches *gate.Reads
	Jobs    *compute.Engine
	Engine  *promengine.Engine
	Now     func() time.Time
}

// request is one that has been let in.
type request struct {
	params parameters
	source promengine.Source
	// label is the one that the path names, if any.
	label string
}

// endpoint works out the answer to a request.
type endpoint func(ctx context.Context, r request) (answer, error)

// Mount adds the endpoints.
func (f *Front) Mount(mux *api.Mux) {
	handler := func(e endpoint) api.Handler {
		return func(reply *api.Reply, r *http.Request) error { return f.serve(reply, r, e) }
	}
	route := func(name string, e endpoint, patterns ...string) { mux.Route(name, handler(e), patterns...) }
	mux.Share("promql", handler(f.instantQuery), prom.IsQuery, prom.QueryPath, http.MethodGet, http.MethodPost)
	route("promql", f.rangeQuery, "GET /api/v1/query_range", "POST /api/v1/query_range")
	route("promql-names", f.series, "GET /api/v1/series", "POST /api/v1/series")
	route("promql-names", f.labelNames, "GET /api/v1/labels", "POST /api/v1/labels")
	route("promql-names", f.labelValues, "GET /api/v1/label/{name}/values")
	route("promql-about", f.formatQuery, "GET /api/v1/format_query", "POST /api/v1/format_query")
	route("promql-about", metadata, "GET /api/v1/metadata")
	route("promql-about", buildInfo, "GET /api/v1/status/buildinfo")
}

func (f *Front) serve(reply *api.Reply, r *http.Request, e endpoint) error {
	timedOut := false
	reply.ErrorBody = func(status int, message string) any { return errorBody(status, timedOut, message) }
	params := parameters{api.ParamsOf(r)}
	timeout := params.duration("timeout")
	caller, err := gate.Admit(f.Guard, r, params.Params)
	if err != nil {
		return err
	}
	ctx, pass, err := f.Fetches.Enter(r.Context(), caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()
	job, ctx := f.Jobs.Begin(ctx, caller.App, pass.Lease())
	defer job.End()
	if timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, timeout, errors.New("the query ran past the timeout that it gave"))
		defer cancel()
	}

	source := promengine.Source{View: f.Querier.For(caller), Job: job, Lease: pass.Lease()}
	a, err := e(ctx, request{params: params, source: source, label: r.PathValue("name")})
	switch {
	case err == nil:
		reply.Start(r, api.JSON)
		return a.write(reply)
	case ctx.Err() != nil: // whatever failed, the cause says why the job ended
		timedOut = errors.Is(ctx.Err(), context.DeadlineExceeded)
		return fault.Unavailable.Errorf("%w", context.Cause(ctx))
	case errors.Is(err, fault.TooLarge):
		return fault.Unprocessable.Errorf("%w", err)
	}
	return err
}

// errorBody is an error as Prometheus's clients read it.
func errorBody(status int, timedOut bool, message string) any {
	kind := "bad_data"
	switch {
	case timedOut:
		kind = "timeout"
	case status == http.StatusUnprocessableEntity:
		kind = "execution"
	case status == http.StatusServiceUnavailable:
		kind = "unavailable"
	case status >= http.StatusInternalServerError:
		kind = "internal"
	}
	return struct {
		Status    string `json:"status"`
		ErrorType string `json:"errorType"`
		Error     string `json:"error"`
	}{"error", kind, message}
}
