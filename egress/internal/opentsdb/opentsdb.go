// Package opentsdb serves OpenTSDB's reads. Package wire/opentsdb parses their requests, plan and expr say what those mean,
// and compute does the arithmetic; this finds the series and reads them.
package opentsdb

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/lifecycle/holds"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/deletes"
	"github.com/weftdb/weft/internal/wire/api"
	wire "github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// Front is safe for concurrent use.
type Front struct {
	Guard   *auth.Guard
	Querier *query.Querier
	Fetches *gate.Reads
	Engine  *compute.Engine
	Deletes *deletes.Publisher
	// Limits says whether deletes are turned off.
	Limits *limits.Limits
	Holds  *holds.Holds
	Ring   *keys.Ring
	Now    func() time.Time
	// SkipUnknownValues lets a filter list values that no series has.
	SkipUnknownValues bool
}

// endpoint answers a request that has been admitted. ctx ends with the reader's job.
type endpoint func(ctx context.Context, reply *api.Reply, request wire.Request, r *reader) error

// Mount adds the endpoints.
func (f *Front) Mount(mux *api.Mux) {
	route := func(name string, scope auth.Scope, serve endpoint, methods ...string) {
		handler := func(reply *api.Reply, request wire.Request) error { return f.serve(reply, request, scope, serve) }
		mux.Route("opentsdb-"+name, wire.Handle(handler, methods...), wire.Patterns(name)...)
	}
	route("query", auth.AnyScope, f.query, http.MethodGet, http.MethodPost, http.MethodDelete) // which may be a read or a delete
	route("query/last", auth.Read, serveLast, http.MethodGet, http.MethodPost)
	route("query/exp", auth.Read, serveExp, http.MethodPost)
	route("query/gexp", auth.Read, serveGexp, http.MethodGet)
	route("suggest", auth.Read, serveSuggest, http.MethodGet, http.MethodPost)
	route("search/lookup", auth.Read, serveLookup, http.MethodGet, http.MethodPost)
}

func (f *Front) serve(reply *api.Reply, request wire.Request, scope auth.Scope, serve endpoint) error {
	ctx := request.Context()
	caller, err := f.Guard.Admit(ctx, auth.TokenOf(request.Request), scope)
	if err != nil {
		return err
	}
	ctx, pass, err := f.Fetches.Enter(ctx, caller.App, 0)
	if err != nil {
		return err
	}
	defer pass.Leave()
	job, ctx := f.Engine.Begin(ctx, caller.App, pass.Lease())
	defer job.End()

	view := f.Querier.For(caller)
	r := &reader{
		caller: caller, view: view, catalog: catalog.New(view, f.Ring).Within(pass.Lease()), job: job, memory: pass.Lease(),
		now: f.Now, skipUnknownValues: f.SkipUnknownValues,
	}
	err = serve(ctx, reply, request, r)
	if err != nil && ctx.Err() != nil { // whatever failed, the cause says why the job ended
		return context.Cause(ctx)
	}
	return err
}

// integerOf returns a parameter that may be absent.
func integerOf(request wire.Request, name string, absent wire.Integer) (wire.Integer, error) {
	text := request.Params.Get(name)
	if text == "" {
		return absent, nil
	}
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fault.Invalid.Errorf("Unable to parse '%s' as a number: %q", name, gts.Excerpt(text))
	}
	return wire.Integer(n), nil
}
