// Package admin serves the endpoints for upkeep: status, compaction and tokens. They need the
// admin scope, and tell nothing of any app's series but their number.
package admin

import (
	"context"
	"fmt"
	"net/http"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/pkg/api"
	"github.com/weftdb/weft/pkg/auth"
	"github.com/weftdb/weft/pkg/deploy"
	"github.com/weftdb/weft/pkg/service"
)

// Admin is safe for concurrent use.
type Admin struct {
	*deploy.Deployment
	Guard     *auth.Guard
	Directory service.Directory
	Store     service.Store
	// Daemons describes the servers that are up.
	Daemons func(context.Context) []service.Daemon
}

// Mount adds the endpoints.
func (a *Admin) Mount(mux *api.Mux) {
	mux.Route("status", a.status, "GET /api/v0/status")
	mux.Route("compact", a.compact, "POST /api/v0/compact")
	mux.Route("tokens", a.inspect, "POST /api/v0/tokens/inspect")
	mux.Route("tokens", a.revoke, "POST /api/v0/tokens/revoke")
	mux.Route("tokens", a.adopt, "POST /api/v0/tokens/adopt")
}

func (a *Admin) admit(r *http.Request) (*auth.Caller, error) {
	return a.Guard.Admit(r.Context(), auth.TokenOf(r), auth.Admin)
}

// compactParallel is how many partitions are compacted at once.
const compactParallel = 4

// compact streams a line DONE/TOTAL after each step.
func (a *Admin) compact(reply *api.Reply, r *http.Request) error {
	if _, err := a.admit(r); err != nil {
		return err
	}
	reply.Header().Set("Content-Type", api.Text)
	reply.ShowErrors = true
	var mu sync.Mutex
	done := 0
	report := func() error {
		mu.Lock()
		defer mu.Unlock()
		done++
		if _, err := fmt.Fprintf(reply, "%d/%d\n", done, a.Layout.Partitions+1); err != nil {
			return err
		}
		return reply.Flush()
	}

	group, ctx := errgroup.WithContext(r.Context())
	group.SetLimit(compactParallel)
	for partition := range a.Layout.Partitions {
		group.Go(func() error {
			// The Store first: the metadata topic is trimmed only behind its commit.
			if err := a.Store.Compact(ctx, partition); err != nil {
				return err
			} else if err := a.Directory.Checkpoint(ctx, partition); err != nil {
				return err
			}
			return report()
		})
	}
	if err := group.Wait(); err != nil {
		return err
	} else if err := a.Table.Compact(r.Context()); err != nil {
		return err
	}
	return report()
}
