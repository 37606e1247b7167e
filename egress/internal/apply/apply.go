// Package apply serves /api/v0/apply: a macro runs on the points of a request, and the series that it leaves are the reply.
// Unlike /exec's JSON, its formats keep the type and the bits of every value.
package apply

import (
	"net/http"
	"time"

	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/egress/internal/scripts"
	"github.com/weftdb/weft/egress/internal/stream"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// maxBodyBytes bounds the points of a request.
const maxBodyBytes = 64 << 20

// Front is safe for concurrent use.
type Front struct {
	Scripts  *scripts.Scripts
	Streamer *stream.Streamer
	Fetches  *gate.Reads
	Now      func() time.Time
}

// Mount adds the endpoint.
func (f *Front) Mount(mux *api.Mux) { mux.Route("apply", f.apply, "/api/v0/apply") }

func (f *Front) apply(reply *api.Reply, r *http.Request) error {
	p := api.AddressParamsOf(r)
	layout := format.Of(p)
	script := p.String("macro")
	if script == "" {
		p.Fail("Parameter 'macro' is missing.")
	}
	if format.WantsCSV(p) {
		p.Fail("What a macro leaves cannot be read as CSV.")
	}
	reply.ShowErrors = stream.ShowsErrors(p)
	if err := p.Err(); err != nil {
		return err
	}
	macro, err := f.Scripts.NewMacro(r, script)
	if err != nil {
		return err
	}
	ctx, pass, err := f.Fetches.Enter(r.Context(), macro.App(), 0)
	if err != nil {
		return err
	}
	defer pass.Leave()
	body, err := api.Body(r, maxBodyBytes)
	if err != nil {
		return err
	}

	now := f.Now().UnixMicro()
	lease := pass.Lease()
	batch := newBatch(macro.App(), func() int64 { return now })
	err = batch.read(gts.NewLines(body, r.ContentLength), func(changed *gts.Points) error {
		if err := macro.Fits(changed); err != nil {
			return err
		}
		return lease.Cover(ctx, batch.bytes)
	})
	if err != nil {
		return err
	}
	results, err := macro.RunOnList(ctx, batch.inputs)
	if err != nil {
		return err
	}
	return f.Streamer.ReplyResults(reply, r, &layout, results)
}
