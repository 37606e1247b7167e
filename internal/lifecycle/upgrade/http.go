package upgrade

import (
	"context"
	"net/http"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
)

// Mount adds the endpoint that raises the format. It needs the admin scope.
func Mount(mux *api.Mux, guard *auth.Guard, u *Upgrader) { mount(mux, guard, u.Raise) }

// MountStandalone is Mount for a server that raised its format as it started.
func MountStandalone(mux *api.Mux, guard *auth.Guard) {
	mount(mux, guard, func(context.Context, contract.UpgradeRequest) (contract.Upgraded, error) {
		return contract.Upgraded{From: int32(format.Latest), Format: int32(format.Latest)}, nil
	})
}

func mount(mux *api.Mux, guard *auth.Guard, raise func(context.Context, contract.UpgradeRequest) (contract.Upgraded, error)) {
	serve := func(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
		var request contract.UpgradeRequest
		if err := api.ReadJSON(r, &request); err != nil {
			return err
		}
		upgraded, err := raise(r.Context(), request)
		if err != nil {
			return err
		}
		return reply.WriteJSON(upgraded)
	}
	mux.Route("upgrade", auth.Admitting(guard, auth.Admin, serve), "POST /api/v0/upgrade")
}
