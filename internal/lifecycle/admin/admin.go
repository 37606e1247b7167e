// Package admin serves the endpoints for upkeep: status, compaction, checks, backups, tokens and the audit trail. All but whoami and
// the last need the admin scope, and tell nothing of any app's series but their number.
package admin

import (
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/lifecycle/fsck"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// MountBackup adds the endpoint that takes a backup. It gives the caller no data: reading a backup takes the key ring.
func MountBackup(mux *api.Mux, guard *auth.Guard, taker *backup.Taker, last *backup.Last, trail *audit.Trail) {
	serve := func(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
		reply.Header().Set("Content-Type", "application/octet-stream")
		trail.Note(r.Context(), caller, audit.Event{Action: audit.Backup, Selector: new(gts.Everything())})
		taken, err := taker.Take(r.Context(), reply, caller.Ends)
		if err != nil {
			return err
		}
		if err := reply.Flush(); err != nil {
			return err
		}
		if taken.Gaps > 0 {
			reply.Header().Set(http.TrailerPrefix+contract.BackupGapsTrailer, strconv.FormatInt(taken.Gaps, 10))
		}
		last.Record(r.Context(), taken)
		return nil
	}
	mux.Route("backup", auth.Admitting(guard, auth.Admin, serve), "GET /api/v0/backup")
}

// MountLedger adds the endpoint that takes a ledger, which like a backup can be read only with the key ring.
func MountLedger(mux *api.Mux, guard *auth.Guard, taker *backup.Taker) {
	serve := func(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
		reply.Header().Set("Content-Type", "application/octet-stream")
		return taker.TakeLedger(r.Context(), reply)
	}
	mux.Route("ledger", auth.Admitting(guard, auth.Admin, serve), "GET /api/v0/erasures/ledger")
}

// MountFsck adds the endpoint that checks the table. It streams an event a line.
func MountFsck(mux *api.Mux, guard *auth.Guard, checker *fsck.Checker, inUse *format.InUse) {
	serve := func(reply *api.Reply, r *http.Request, _ *auth.Caller) error {
		var options contract.FsckOptions
		if err := api.ReadJSON(r, &options); err != nil {
			return err
		}
		if options.Reseal { // which a Store of format 1 would answer without doing
			if err := inUse.Require(format.Two, "resealing"); err != nil {
				return err
			}
		}
		reply.Header().Set("Content-Type", api.JSONLines)
		reply.ShowErrors = true
		lines := json.NewEncoder(reply)
		return checker.Run(r.Context(), options, func(event contract.FsckEvent) error {
			if err := lines.Encode(event); err != nil {
				return err
			}
			return reply.Flush()
		})
	}
	mux.Route("fsck", auth.Admitting(guard, auth.Admin, serve), "POST /api/v0/fsck")
}
