package opentsdb

import (
	"context"
	"slices"
	"time"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/catalog"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/record"
	wire "github.com/weftdb/weft/internal/wire/opentsdb"
)

// memberBytes is what a request holds for a series that it has matched, beside its name: its place in a group, and its part of the reply.
const memberBytes = 256

// reader reads for one request: what its token reaches, within the limits of its job.
type reader struct {
	caller  *auth.Caller
	view    query.View
	catalog catalog.Catalog
	job     *compute.Job
	// memory is for the series that the request keeps.
	memory            *memory.Lease
	now               func() time.Time
	skipUnknownValues bool
}

// eachPage visits, in row order, the selected series that are metrics and that takes accepts. They count against the job's limit.
// The visitor may keep them, and they do not keep the series that were left out alive.
func (r *reader) eachPage(ctx context.Context, s query.Selection, takes func(*record.Series) bool, visit func([]*record.Series) error) error {
	return r.view.Find(ctx, s, func(page []*record.Series) error {
		taken := make([]*record.Series, 0, len(page))
		for _, series := range page {
			if !wire.IsReserved(series.Class) && takes(series) {
				taken = append(taken, series)
			}
		}
		if len(taken) < len(page) {
			detach(taken)
		}
		if err := r.job.Match(len(taken)); err != nil {
			return err
		}
		return visit(taken)
	})
}

// detach replaces some series by copies. Those of a page lie side by side, so that one keeps all alive.
func detach(series []*record.Series) {
	for i, s := range series {
		own := *s
		own.Labels = slices.Clone(s.Labels)
		own.Attributes = slices.Clone(s.Attributes)
		series[i] = &own
	}
}

// keep counts some series against the server's memory, until the request ends.
func (r *reader) keep(ctx context.Context, series []*record.Series) error {
	return r.memory.Grow(ctx, query.SeriesBytes(series...)+memberBytes*int64(len(series)))
}

// find returns what eachPage visits.
func (r *reader) find(ctx context.Context, s query.Selection, takes func(*record.Series) bool) ([]*record.Series, error) {
	var found []*record.Series
	err := r.eachPage(ctx, s, takes, func(page []*record.Series) error {
		found = append(found, page...)
		return r.keep(ctx, page)
	})
	return found, err
}

// matched is a sub-query with its series.
type matched struct {
	plan   *plan.Plan
	series []*record.Series
}

// match finds the series of every sub-query before any is read, so that a mistake or a limit is told at once.
func (r *reader) match(ctx context.Context, q *wire.Query) ([]matched, error) {
	plans, err := plan.All(q, r.now())
	if err != nil {
		return nil, err
	}
	all := make([]matched, len(plans))
	for i, p := range plans {
		series, err := r.find(ctx, p.Selection.During(p.Compute.Window), p.Takes)
		if err != nil {
			return nil, err
		}
		unseen := p.Unseen(series)
		if r.skipUnknownValues {
			delete(unseen, wire.TagValues)
		}
		if err := r.catalog.Require(ctx, unseen, fault.Invalid.Errorf); err != nil {
			return nil, err
		}
		all[i] = matched{plan: p, series: series}
	}
	return all, nil
}

// run returns the results of each sub-query.
func (r *reader) run(ctx context.Context, all []matched) ([][]*plan.Result, error) {
	results := make([][]*plan.Result, len(all))
	for i, m := range all {
		groups := m.plan.Group(m.series)
		computed, err := r.job.Run(ctx, &m.plan.Compute, source{view: r.view, series: m.series}, groups)
		if err != nil {
			return nil, err
		}
		results[i] = m.plan.Results(m.series, computed)
	}
	return results, nil
}

// resultsOf is match and then run.
func (r *reader) resultsOf(ctx context.Context, q *wire.Query) ([][]*plan.Result, error) {
	all, err := r.match(ctx, q)
	if err != nil {
		return nil, err
	}
	return r.run(ctx, all)
}

// replyOf checks some results, and adds what goes beside their points.
func (r *reader) replyOf(ctx context.Context, q *wire.Query, results []*plan.Result, arrays bool) (*plan.Reply, error) {
	reply := &plan.Reply{Query: q, Results: results, Arrays: arrays}
	if err := reply.Check(); err != nil {
		return nil, err
	}
	if !q.NoAnnotations && len(results) > 0 {
		if err := r.annotate(ctx, reply); err != nil {
			return nil, err
		}
	}
	series, points, took := r.job.Totals()
	reply.Summary = map[string]any{"matchedSeries": series, "dpsPostFilter": points, "processingPreWriteTime": took.Seconds() * 1e3}
	return reply, nil
}

// annotate adds the annotations to a reply that has a result.
func (r *reader) annotate(ctx context.Context, reply *plan.Reply) error {
	members := make([]*record.Series, 0, len(reply.Results))
	for _, result := range reply.Results {
		members = append(members, result.Members...)
	}
	span := reply.Results[0].Plan.Compute.Range
	bySeries, err := r.catalog.On(ctx, members, span)
	if err != nil {
		return err
	}
	if len(bySeries) > 0 {
		for _, result := range reply.Results {
			for _, s := range result.Members {
				result.Annotations = append(result.Annotations, bySeries[s.ID]...)
			}
			wire.SortAnnotations(result.Annotations)
		}
	}
	if !reply.Query.GlobalAnnotations {
		return nil
	}
	reply.Global, err = r.catalog.Global(ctx, span)
	return err
}
