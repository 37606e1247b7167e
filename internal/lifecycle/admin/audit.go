package admin

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

// describedSeries is how many series that match only by attribute an audit tells apart. With more it goes by the class alone.
const describedSeries = 256

// AuditParts is what the endpoint for the audit trail works with.
type AuditParts struct {
	Guard   *auth.Guard
	Trail   *audit.Trail
	Querier *query.Querier
	Format  *format.InUse
	// FlushAll has every server that is up write what it has recorded.
	FlushAll func(context.Context) ([]*proto.TrailState, error)
}

// MountAudit adds the endpoint that streams an app's accesses, one a line. It needs the audit scope, and a token without labels.
func MountAudit(mux *api.Mux, p AuditParts) {
	a := &auditor{trail: p.Trail, querier: p.Querier, format: p.Format, flushAll: p.FlushAll}
	mux.Route("audit", auth.AdmittingParams(p.Guard, auth.Audit, a.serve), "/api/v0/audit")
}

type auditor struct {
	trail    *audit.Trail
	querier  *query.Querier
	format   *format.InUse
	flushAll func(context.Context) ([]*proto.TrailState, error)
}

func (a *auditor) serve(reply *api.Reply, r *http.Request, caller *auth.Caller) error {
	ctx := r.Context()
	if len(caller.Labels) > 0 {
		return fault.Forbidden.Errorf("The audit trail is of a whole app, so it needs a token without labels.")
	}
	if err := a.format.Require(format.Two, "the audit trail"); err != nil {
		return err
	}
	q, err := a.queryOf(ctx, api.ParamsOf(r), caller)
	if err != nil {
		return err
	}
	q.Servers, err = a.flushAll(ctx)
	if err != nil {
		return err
	}
	defer a.trail.Note(ctx, caller, audit.Event{Action: audit.Audit, App: caller.App})
	reply.Start(r, api.JSONLines)
	lines := json.NewEncoder(reply)
	return a.trail.Search(ctx, q, func(access contract.Access) error { return lines.Encode(access) })
}

func (a *auditor) queryOf(ctx context.Context, p *api.Params, caller *auth.Caller) (audit.Query, error) {
	const microsPerMilli = 1000
	bySelector, text := p.Has("selector"), p.String("selector")
	times := gts.Span{First: p.Time("start", gts.AllTime().First), Last: p.Time("end", gts.AllTime().Last)}
	if times.Empty() {
		p.Fail("'start' is after 'end'")
	}
	p.RefuseOthers()
	if err := p.Err(); err != nil {
		return audit.Query{}, err
	}
	q := audit.Query{App: caller.App, Times: gts.Span{First: times.First / microsPerMilli, Last: times.Last / microsPerMilli}}
	if !bySelector {
		return q, nil
	}
	selector, err := gts.ParseStrictSelector(text, caller.App)
	if err != nil {
		return audit.Query{}, err
	}
	q.Series, err = a.describe(ctx, caller, selector)
	return q, err
}

// describe returns descriptions that cover what a selector matches, or has matched. A series that now matches by an attribute is
// described by its name too, since it may have been read before it had that.
func (a *auditor) describe(ctx context.Context, caller *auth.Caller, selector gts.Selector) ([]audit.Description, error) {
	conditions, err := match.Compile(selector)
	if err != nil {
		return nil, err
	}
	asked := audit.Description{}
	for _, c := range conditions {
		if values, listed := c.Literals(); listed {
			asked[c.Key] = values
		}
	}
	described := []audit.Description{asked}
	if len(selector.Matchers) == 0 {
		return described, nil
	}

	tooMany := errors.New("too many series match by attribute")
	err = a.querier.ForApp(caller.App, nil, caller.Ends).Find(ctx, query.Matching(selector), func(page []*record.Series) error {
		for _, s := range page {
			if !match.ByLabels(selector, &s.Series) {
				described = append(described, descriptionOf(&s.Series))
			}
		}
		if len(described) > describedSeries {
			return tooMany
		}
		return nil
	})
	if errors.Is(err, tooMany) {
		return []audit.Description{{"": asked[""]}}, nil
	}
	return described, err
}

func descriptionOf(s *gts.Series) audit.Description {
	d := audit.Description{"": {s.Class}}
	for _, l := range s.Labels {
		d[l.Key] = []string{l.Value}
	}
	return d
}
