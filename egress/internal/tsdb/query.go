package tsdb

import (
	"cmp"
	"net/http"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/keys"
)

// matched is a sub-query with its series.
type matched struct {
	*opentsdb.Plan
	series []*record.Series
}

// match finds the series of every sub-query before any is read, so that a mistake or a limit is told at once.
func (r *reading) match(q *opentsdb.Query) ([]matched, error) {
	plans, err := q.Plans(time.Now())
	all := make([]matched, len(plans))
	for i := 0; i < len(plans) && err == nil; i++ {
		p := plans[i]
		all[i].Plan = p
		if all[i].series, err = r.find(func(q *service.Query) { q.Selector, q.IDs = p.Selector, p.IDs }, p.Takes); err != nil {
			break
		}
		unseen := p.Unseen(all[i].series)
		if r.SkipUnknownValues {
			delete(unseen, opentsdb.TagValues)
		}
		err = r.catalog.Require(r.ctx, unseen, fault.Invalid.Errorf)
	}
	return all, err
}

// run returns the results of each sub-query.
func (r *reading) run(all []matched) ([][]*opentsdb.Result, error) {
	results := make([][]*opentsdb.Result, len(all))
	for i, m := range all {
		computed, err := r.job.Run(r.ctx, &m.Compute, source{r, m.series}, m.Group(m.series))
		if err != nil {
			return nil, err
		}
		results[i] = m.Results(m.series, computed)
	}
	return results, nil
}

// query serves /api/query.
func (r *reading) query() (err error) {
	q := new(opentsdb.Query)
	if r.Verb == http.MethodPost || (r.Verb == http.MethodDelete && r.HasBody()) {
		err = r.Decode(q)
	} else {
		q, err = opentsdb.QueryOf(r.Params)
	}
	if err != nil {
		return err
	}
	caller, scope := r.caller, auth.Read
	if bool(q.Delete) || r.Verb == http.MethodDelete {
		scope = auth.Delete
	}
	if err := caller.Require(scope); err != nil {
		return err
	}
	all, err := r.match(q)
	if err != nil {
		return err
	}
	var results [][]*opentsdb.Result
	if caller.Has(auth.Read) {
		if results, err = r.run(all); err != nil {
			return err
		}
	}
	reply, err := r.complete(q, slices.Concat(results...))
	if err == nil && scope == auth.Delete {
		err = r.delete(all)
	}
	if err != nil {
		return err
	}
	return reply.Send(r.reply)
}

// delete removes the range, and no more, of the series and of their annotations.
func (r *reading) delete(all []matched) error {
	var ids []keys.ID
	for _, m := range all {
		ids = append(ids, record.IDs(m.series)...)
	}
	ids, err := r.WithCompanions(r.ctx, ids, r.caller.Ends)
	if err != nil {
		return err
	}
	return r.Deletes().Publish(r.Context(), ids, all[0].Compute.Range)
}

// complete checks the results, and adds what goes beside their points.
func (r *reading) complete(q *opentsdb.Query, results []*opentsdb.Result) (*opentsdb.Reply, error) {
	reply := &opentsdb.Reply{Query: q, Results: results, Arrays: r.Params.Has("arrays")}
	err := reply.Check()
	if err == nil && !q.NoAnnotations && len(results) > 0 {
		err = r.annotate(reply)
	}
	series, points, took := r.job.Totals()
	reply.Summary = map[string]any{"matchedSeries": series, "dpsPostFilter": points, "processingPreWriteTime": took.Seconds() * 1e3}
	return reply, err
}

func (r *reading) annotate(reply *opentsdb.Reply) (err error) {
	var members []*record.Series
	for _, result := range reply.Results {
		members = append(members, result.Members...)
	}
	span := reply.Results[0].Plan.Compute.Range
	bySeries, err := r.catalog.On(r.ctx, members, span)
	for i := 0; i < len(reply.Results) && len(bySeries) > 0; i++ {
		result := reply.Results[i]
		for _, s := range result.Members {
			result.Annotations = append(result.Annotations, bySeries[s.ID]...)
		}
		opentsdb.SortAnnotations(result.Annotations)
	}
	if err == nil && reply.GlobalAnnotations {
		reply.Global, err = r.catalog.Global(r.ctx, span)
	}
	return err
}

func (r *reading) resultsOf(q *opentsdb.Query) ([][]*opentsdb.Result, error) {
	all, err := r.match(q)
	if err != nil {
		return nil, err
	}
	return r.run(all)
}

// gexp serves /api/query/gexp.
func (r *reading) gexp() error {
	r.Params.Del("m")
	q, err := opentsdb.QueryOf(r.Params)
	if err != nil || !r.Params.Has("exp") {
		return cmp.Or(err, fault.Invalid.Errorf("Missing expressions: give exp=function(aggregator:metric)"))
	}
	calls := make([]*opentsdb.Call, len(r.Params["exp"]))
	for i, text := range r.Params["exp"] {
		if calls[i], err = q.ParseCall(text); err != nil {
			return err
		}
	}
	operands, err := r.resultsOf(q)
	var results []*opentsdb.Result
	for i := 0; i < len(calls) && err == nil; i++ {
		var more []*opentsdb.Result
		more, err = calls[i].Evaluate(opentsdb.Evaluation{Context: r.ctx, Job: r.job}, operands)
		results = append(results, more...)
	}
	if err != nil {
		return err
	}
	reply, err := r.complete(q, results)
	if err != nil {
		return err
	}
	return reply.Send(r.reply)
}

// exp serves /api/query/exp.
func (r *reading) exp() error {
	var x opentsdb.Exp
	if err := r.Decode(&x); err != nil {
		return err
	}
	q, err := x.Query()
	if err != nil {
		return err
	}
	operands, err := r.resultsOf(q)
	if err != nil {
		return err
	}
	reply, err := x.Evaluate(opentsdb.Evaluation{Context: r.ctx, Job: r.job}, operands)
	if err != nil {
		return err
	}
	return reply.Send(r.reply)
}
