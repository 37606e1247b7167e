// Package warp10 is the front for Warp 10's writes: /api/v0/update, /api/v0/meta and /api/v0/delete, and the same three as
// a script or a WebSocket makes them. A request that has any mistake stores nothing.
package warp10

import (
	"context"
	"time"

	"github.com/weftdb/weft/ingress/internal/appender"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
)

// Front is safe for concurrent use.
type Front struct {
	Appender *appender.Appender
	Guard    *auth.Guard
	Querier  *query.Querier
	Now      func() time.Time
}

// write has add fill a write, and commits it if add succeeds.
func (f *Front) write(ctx context.Context, caller *auth.Caller, o appender.Options, add func(*appender.Write) error) error {
	o.Protocol = appender.Warp10
	w, err := f.Appender.Open(ctx, caller, o)
	if err != nil {
		return err
	}
	defer w.Close()
	if err := add(w); err != nil {
		return err
	}
	_, err = w.Commit()
	return err
}
