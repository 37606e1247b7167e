package warp10

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/pkg/gts"
)

const emptySpan = "Invalid time range specification: 'start' is after 'end'."

// ServeDelete serves /api/v0/delete. A series is in the reply once its delete is durable.
func (f *Front) ServeDelete(reply *api.Reply, r *http.Request) error {
	caller, err := f.Guard.Admit(r.Context(), auth.TokenOf(r), auth.Delete)
	if err != nil {
		return err
	}
	params := api.ParamsOf(r)
	selection := selectionToDelete(params)
	span := spanToDelete(params)
	dryRun := params.Flag("dryrun")
	reply.ShowErrors = params.Flag("showerrors")
	params.RefuseOthers()
	if err := params.Err(); err != nil {
		return err
	}

	reply.Start(r, api.Text)
	var text []byte
	list := func(page []*record.Series) error {
		text = text[:0]
		for _, s := range page {
			text = append(s.AppendText(text, true), "\r\n"...)
		}
		_, err := reply.Write(text)
		return err
	}
	if dryRun {
		return f.Querier.For(caller).Find(r.Context(), selection, list)
	}
	return f.Appender.Delete(r.Context(), caller, selection, span, list)
}

// Delete does what service.Ingress says of it.
func (f *Front) Delete(ctx context.Context, token, text string, span gts.Span) (int, error) {
	caller, err := f.Guard.Admit(ctx, token, auth.Delete)
	if err != nil {
		return 0, err
	}
	if len(text) > api.MaxFormBytes {
		return 0, api.TooLarge(api.MaxFormBytes)
	}
	selector, err := parseSelector(text)
	if err != nil {
		return 0, err
	}
	if span.Empty() {
		return 0, fault.Invalid.Errorf(emptySpan)
	}
	deleted := 0
	err = f.Appender.Delete(ctx, caller, query.Matching(selector), span, func(page []*record.Series) error {
		deleted += len(page)
		return nil
	})
	return deleted, err
}

func parseSelector(text string) (gts.Selector, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return gts.Selector{}, fault.Invalid.Errorf("Missing 'selector' parameter.")
	}
	return gts.ParseStrictSelector(text, "") // Warp 10's clients may name any app
}

// selectionToDelete reads the selector, and the parameters that page over its matches or filter them by activity.
func selectionToDelete(p *api.Params) query.Selection {
	selector, err := parseSelector(p.String("selector"))
	if err != nil {
		p.Fail("%w", err)
	}
	selection := query.Matching(selector)
	selection.Skip = max(0, p.Int("gskip", 0))
	selection.Count = p.Int("gcount", -1)
	selection.Active.First = p.Int("activeafter", selection.Active.First)
	if p.Has("quietafter") {
		selection.Active = selection.Active.Before(p.Int("quietafter", 0))
	}
	return selection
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
	span.First = p.Time("start", span.First)
	span.Last = p.Time("end", span.Last)
	switch {
	case p.Has("start") != p.Has("end"):
		p.Fail("Both 'start' and 'end' should be defined.")
	case !p.Has("start") && !p.Flag("deleteall"):
		p.Fail("Parameter 'deleteall' should be set when deleting a full GTS; or give 'start' and 'end'.")
	case span.Empty():
		p.Fail(emptySpan)
	}
	return span
}
