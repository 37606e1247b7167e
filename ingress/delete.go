package ingress

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/weftdb/weft/pkg/api"
	"github.com/weftdb/weft/pkg/auth"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/pkg/log"
	"github.com/weftdb/weft/pkg/record"
)

// delete serves /api/v0/delete. A series is in the reply once its delete is durable.
func (in *Ingress) delete(reply *api.Reply, r *http.Request) error {
	caller, err := in.guard.Admit(r.Context(), auth.TokenOf(r), auth.Delete)
	if err != nil {
		return err
	}
	p := api.ParamsOf(r)
	q := p.Query(caller)
	q.Selector = p.Selector(strings.TrimSpace(p.String("selector")))
	span, dryRun := spanToDelete(p), p.Flag("dryrun")
	reply.ShowErrors = p.Flag("showerrors")
	if p.RefuseOthers(); p.Err() != nil {
		return p.Err()
	}

	reply.Start(r, api.Text)
	var text []byte
	return in.directory.Find(r.Context(), &q, func(page []*record.Series) error {
		if !dryRun {
			if err := in.publishDelete(r.Context(), page, span); err != nil {
				return err
			}
		}
		text = text[:0]
		for _, s := range page {
			text = append(s.AppendText(text, true), "\r\n"...)
		}
		_, err := reply.Write(text)
		return err
	})
}

// spanToDelete returns all of time for a complete delete.
func spanToDelete(p *api.Params) gts.Span {
	if p.Int("minage", 0) != 0 {
		p.Fail("Parameter 'minage' must be 0: Weft does not record when a point was written.")
	}
	if p.Flag("metaonly") {
		p.Fail("Parameter 'metaonly' is refused: no stored point may be without a listed series.")
	}
	if slices.Contains([]string{"0", "no", "off"}, strings.ToLower(p.String("deleteall"))) {
		p.Fail("Parameter 'deleteall' is ambiguous: write true or false.")
	}
	span := gts.AllTime()
	span.First, span.Last = p.Time("start", span.First), p.Time("end", span.Last)
	switch {
	case p.Has("start") != p.Has("end"):
		p.Fail("Both 'start' and 'end' should be defined.")
	case !p.Has("start") && !p.Flag("deleteall"):
		p.Fail("Parameter 'deleteall' should be set when deleting a full GTS; or give 'start' and 'end'.")
	case span.Empty():
		p.Fail("Invalid time range specification: 'start' is after 'end'.")
	}
	return span
}

// publishDelete deletes a span of some series. With all of time it unlists them too: that takes
// effect on the metadata topic, and a stamp past it then gives it its place among the points.
func (in *Ingress) publishDelete(ctx context.Context, series []*record.Series, span gts.Span) error {
	ctx, cancel := in.Within(ctx)
	defer cancel()
	byPartition := map[int32][]keys.ID{}
	for _, s := range series {
		p := in.Layout.Partition(s.ID)
		byPartition[p] = append(byPartition[p], s.ID)
	}
	kind := record.RangeDelete
	if span == gts.AllTime() {
		kind = record.CompleteDelete
	}
	var records []log.Record
	for p, ids := range byPartition {
		records = append(records, record.SealMessage(in.Ring, kind, p, record.Delete{IDs: ids, Span: span}.Proto()))
	}
	if err := in.Log.Append(ctx, records); err != nil {
		return err
	}
	if in.deleted.Add(float64(len(series))); kind == record.RangeDelete {
		return nil
	}
	for i, r := range records {
		records[i] = record.Stamp(in.Ring, r.Partition, r.Offset+1)
	}
	return in.Log.Append(ctx, records)
}
