// Package admin serves the endpoints for upkeep: status, compaction, checks, backups and tokens. All but whoami need the
// admin scope, and tell nothing of any app's series but their number.
package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/fsck"
	"github.com/weftdb/weft/internal/wire/api"
)

// Admin is safe for concurrent use.
type Admin struct {
	*service.Roles
	Guard  *auth.Guard
	Ledger *erasure.Ledger
	// Daemons describes the servers that are up.
	Daemons       func(context.Context) []service.Daemon
	EncryptValues bool
}

// Mount adds the endpoints.
func (a *Admin) Mount(mux *api.Mux) {
	mux.Route("status", a.status, "GET /api/v0/status")
	mux.Route("whoami", a.whoami, "GET /api/v0/whoami")
	for pattern, h := range map[string]auth.CallerHandler{
		"POST /api/v0/compact": a.compact, "POST /api/v0/fsck": a.fsck, "GET /api/v0/backup": a.backup,
		"POST /api/v0/tokens/inspect": a.inspect, "POST /api/v0/tokens/revoke": a.revoke, "POST /api/v0/tokens/adopt": a.adopt,
	} {
		mux.Route(strings.Split(pattern, "/")[3], auth.Admitting(a.Guard, auth.Admin, h), pattern)
	}
}

// backup gives the caller no data: reading it takes the key ring.
func (a *Admin) backup(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	reply.Header().Set("Content-Type", "application/octet-stream")
	return backup.Take(r.Context(), reply, a.Roles, a.Guard.Topic, caller.Ends)
}

func (a *Admin) fsck(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
	lines := json.NewEncoder(reply)
	check := &fsck.Check{Roles: a.Roles, Topic: a.Guard.Topic, EncryptValues: a.EncryptValues, Report: func(e fsck.Event) error {
		return errors.Join(lines.Encode(e), reply.Flush())
	}}
	if err := api.ReadJSON(r, &check.Options); err != nil {
		return err
	}
	reply.Header().Set("Content-Type", api.JSONLines)
	reply.ShowErrors = true
	return check.Run(r.Context())
}

// compactParallel is how many partitions are compacted at once.
const compactParallel = 4

// compact streams a line DONE/TOTAL after each step.
func (a *Admin) compact(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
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
			if err := a.Store.Upkeep(ctx, service.Upkeep{Partition: partition, Flush: true, Pack: true}); err != nil {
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
