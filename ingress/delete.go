package ingress

import (
	"net/http"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

// delete serves /api/v0/delete. A series is in the reply once its delete is durable.
func (in *Ingress) delete(reply *api.Reply, r *http.Request) error {
	caller, err := in.guard.Admit(r.Context(), auth.TokenOf(r), auth.Delete)
	if err != nil {
		return err
	}
	p := api.ParamsOf(r)
	q := query.ParamsQuery(p, caller)
	selector := strings.TrimSpace(p.String("selector"))
	q.Selector = p.Selector(selector)
	span, dryRun := spanToDelete(p), p.Flag("dryrun")
	reply.ShowErrors = p.Flag("showerrors")
	if p.RefuseOthers(); p.Err() != nil {
		return p.Err()
	}
	if _, err := gts.ParseStrictSelector(selector, ""); err != nil { // Warp 10's clients may name any app
		return err
	}

	reply.Start(r, api.Text)
	var text []byte
	return in.roles.Directory.Find(r.Context(), &q, func(page []*record.Series) error {
		if !dryRun {
			ids, err := in.roles.WithCompanions(r.Context(), record.IDs(page), caller.Ends)
			if err == nil {
				err = in.Deletes().Publish(r.Context(), ids, span)
			}
			if err != nil {
				return err
			}
			in.deleted.Add(float64(len(page)))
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
