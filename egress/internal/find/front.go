// Package find serves the endpoints that tell of series without reading their points:
// /api/v0/find, /api/v0/search, /api/v0/complete and /api/v0/cardinality.
package find

import (
	"time"

	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// Front is safe for concurrent use.
type Front struct {
	Guard   *auth.Guard
	Querier *query.Querier
	// Searches lets in the requests that list names, and Censuses those that count all of them.
	Searches, Censuses *gate.Reads
	Now                func() time.Time
}

// Mount adds the endpoints.
func (f *Front) Mount(mux *api.Mux) {
	mux.Route("find", f.find, "/api/v0/find")
	mux.Route("search", f.search, "/api/v0/search")
	mux.Route("complete", f.complete, "/api/v0/complete")
	mux.Route("cardinality", f.cardinality, "/api/v0/cardinality")
}

// optionalSelector returns a request's one selector, or that of every series.
func optionalSelector(p *api.Params) gts.Selector {
	if !p.Has("selector") {
		return gts.Everything()
	}
	return p.Selector(p.String("selector"))
}
