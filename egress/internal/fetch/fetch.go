// Package fetch serves /api/v0/fetch: the points of the series that some selectors match.
package fetch

import (
	"context"
	"net/http"

	"github.com/weftdb/weft/egress/internal/choice"
	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/egress/internal/gate"
	"github.com/weftdb/weft/egress/internal/stream"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/sheet"
)

// Front is safe for concurrent use.
type Front struct {
	Guard    *auth.Guard
	Querier  *query.Querier
	Searches *gate.Reads
	Streamer *stream.Streamer
}

// Mount adds the endpoint.
func (f *Front) Mount(mux *api.Mux) { mux.Route("fetch", f.fetch, "/api/v0/fetch") }

func (f *Front) fetch(reply *api.Reply, r *http.Request) error {
	p := api.ParamsOf(r)
	caller, err := gate.Admit(f.Guard, r, p)
	if err != nil {
		return err
	}
	view := f.Querier.For(caller)
	chosen := choice.Of(p, view)
	chosen.ReadLabelsOnly(p)
	options := stream.OptionsOf(p)
	shape := shapeOf(p, options)
	reply.ShowErrors = stream.ShowsErrors(p)
	if err := p.Err(); err != nil {
		return err
	}
	if format.WantsCSV(p) {
		columns, err := f.columnsOf(r.Context(), caller.App, chosen)
		if err != nil {
			return err
		}
		shape.Format = format.CSV(columns)
	} else { // a table has the columns of every match
		chosen.Narrow(options.Reach())
	}
	return f.Streamer.Reply(reply, r, caller.App, shape, func(ctx context.Context, visit func(stream.Page) error) error {
		return chosen.EachPage(ctx, func(series []*record.Series) error {
			return visit(stream.Page{View: view, Series: series, Options: options})
		})
	})
}

// shapeOf leaves its errors in p.
func shapeOf(p *api.Params, options *sample.Options) *stream.Shape {
	shape := &stream.Shape{Format: format.Of(p), Unpack: p.Flag("unpack"), Suffix: format.PackedSuffix(p)}
	outline := p.Int("outline", 0)
	if p.Has("outline") && (outline < sample.MinOutline || outline > sample.MaxOutline) {
		p.Fail("Parameter 'outline' must be from %d to %d.", sample.MinOutline, sample.MaxOutline)
	}
	if outline > 0 && (shape.Unpack || options.Post > 0) {
		p.Fail("Parameter 'outline' cannot go with 'unpack' or 'boundary.post'.")
	}
	shape.Outline = int(outline)
	shape.OfTrack = p.Flag("track")
	if shape.OfTrack && outline == 0 {
		p.Fail("Parameter 'track' needs 'outline'.")
	}
	return shape
}

// columnsOf goes through the series once beforehand, since a table's header names the key of every label.
func (f *Front) columnsOf(ctx context.Context, app string, chosen *choice.Choice) (*sheet.Columns, error) {
	ctx, pass, err := f.Searches.Enter(ctx, app, 0)
	if err != nil {
		return nil, err
	}
	defer pass.Leave()
	columns := new(sheet.Columns)
	err = chosen.EachPage(ctx, func(page []*record.Series) error {
		for _, s := range page {
			if err := columns.Add(&s.Series); err != nil {
				return err
			}
		}
		return nil
	})
	return columns, err
}
