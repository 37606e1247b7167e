package query

import (
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// ParamsQuery returns a query for the caller's series, paged and filtered by the parameters, without a selector.
func ParamsQuery(p *api.Params, caller *auth.Caller) service.Query {
	q := QueryOf(caller)
	q.Skip, q.Count = max(0, p.Int("gskip", 0)), p.Int("gcount", -1)
	q.Active.First = p.Int("activeafter", q.Active.First)
	if p.Has("quietafter") {
		q.Active = q.Active.Before(p.Int("quietafter", 0))
	}
	return q
}

// QueryOf returns a query for all that the caller may see, as of its request, without a selector.
func QueryOf(caller *auth.Caller) service.Query {
	return service.Query{App: caller.App, Scope: caller.Labels, Active: gts.AllTime(), Count: -1, MetadataEnds: caller.Ends[log.Metadata]}
}
