// Package tsdb is the Egress's OpenTSDB endpoints. Package opentsdb reads their requests and writes their
// replies, and package compute does the arithmetic; this finds the series and reads them.
package tsdb

import (
	"cmp"
	"context"
	"net/http"
	"sync"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

// Endpoints is safe for concurrent use.
type Endpoints struct {
	*service.Roles
	Querier *query.Querier
	Guard   *auth.Guard
	Engine  *compute.Engine
	// Readers holds *cells.Reader.
	Readers *sync.Pool
	// Enter waits for a place among the reads in progress.
	Enter func(context.Context) (leave func(), err error)
	// SkipUnknownValues lets a filter list values that no series has.
	SkipUnknownValues bool
}

// reading is one request in progress.
type reading struct {
	*Endpoints
	opentsdb.Request
	ctx     context.Context
	catalog catalog.Catalog
	job     *compute.Job
	reply   *api.Reply
	caller  *auth.Caller
}

// Mount adds the endpoints.
func (e *Endpoints) Mount(mux *api.Mux) {
	for name, endpoint := range map[string]struct {
		serve   func(*reading) error
		methods []string
	}{
		"query":         {(*reading).query, []string{http.MethodGet, http.MethodPost, http.MethodDelete}},
		"query/last":    {(*reading).last, []string{http.MethodGet, http.MethodPost}},
		"query/exp":     {(*reading).exp, []string{http.MethodPost}},
		"query/gexp":    {(*reading).gexp, []string{http.MethodGet}},
		"suggest":       {(*reading).suggest, []string{http.MethodGet, http.MethodPost}},
		"search/lookup": {(*reading).lookup, []string{http.MethodGet, http.MethodPost}},
	} {
		scope := auth.Read
		if name == "query" { // which may be a delete
			scope = auth.AnyScope
		}
		mux.Route("opentsdb-"+name, opentsdb.Handle(func(reply *api.Reply, r opentsdb.Request) error {
			return e.serve(reply, r, scope, endpoint.serve)
		}, endpoint.methods...), opentsdb.Patterns(name)...)
	}
}

func (e *Endpoints) serve(reply *api.Reply, r opentsdb.Request, scope auth.Scope, serve func(*reading) error) error {
	caller, err := e.Guard.Admit(r.Context(), auth.TokenOf(r.Request), scope)
	if err != nil {
		return err
	}
	leave, err := e.Enter(r.Context())
	if err != nil {
		return err
	}
	defer leave()
	job, ctx := e.Engine.Begin(r.Context())
	defer job.End()
	if err := serve(&reading{e, r, ctx, catalog.New(e.Querier.For(caller), e.Ring), job, reply, caller}); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// find returns the caller's series that a query matches and takes accepts, within the job's limit.
func (r *reading) find(narrow func(*service.Query), takes func(*record.Series) bool) (found []*record.Series, err error) {
	q := query.QueryOf(r.caller)
	narrow(&q)
	err = r.Directory.Find(r.ctx, &q, func(page []*record.Series) error {
		before := len(found)
		for _, s := range page {
			if !opentsdb.IsReserved(s.Class) && takes(s) {
				found = append(found, s)
			}
		}
		return cmp.Or(r.job.Match(len(found)-before), r.ctx.Err())
	})
	return found, err
}
