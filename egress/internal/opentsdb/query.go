package opentsdb

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/weftdb/weft/egress/internal/opentsdb/expr"
	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/api"
	wire "github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/keys"
)

// query serves /api/query. A delete answers with what it removes, if the token may read that.
func (f *Front) query(ctx context.Context, reply *api.Reply, request wire.Request, r *reader) error {
	q, err := queryOf(request)
	if err != nil {
		return err
	}
	scope := auth.Read
	if bool(q.Delete) || request.Verb == http.MethodDelete {
		scope = auth.Delete
	}
	if err := r.caller.Require(scope); err != nil {
		return err
	}
	if scope == auth.Delete {
		if err := f.Limits.CheckOn(limits.Delete); err != nil {
			return err
		}
	}
	all, err := r.match(ctx, q)
	if err != nil {
		return err
	}
	var results [][]*plan.Result
	if r.caller.Has(auth.Read) {
		results, err = r.run(ctx, all)
		if err != nil {
			return err
		}
	}
	answer, err := r.replyOf(ctx, q, slices.Concat(results...), request.Params.Has("arrays"))
	if err != nil {
		return err
	}
	if scope == auth.Delete {
		ids, err := r.view.WithCompanions(ctx, idsOf(all))
		if err != nil {
			return err
		}
		if err := f.Holds.Check(ctx, r.caller, ids, all[0].plan.Compute.Range); err != nil {
			return fmt.Errorf("nothing was deleted: %w", err)
		}
		r.view.Access().Did(ctx, audit.Delete, "", 0)
		// The job's timeout must not stop a delete half way.
		if err := f.Deletes.Publish(request.Context(), ids, all[0].plan.Compute.Range); err != nil {
			return err
		}
	}
	return answer.Send(reply)
}

func queryOf(request wire.Request) (*wire.Query, error) {
	if request.Verb == http.MethodPost || (request.Verb == http.MethodDelete && request.HasBody()) {
		q := new(wire.Query)
		return q, request.Decode(q)
	}
	return wire.QueryOf(request.Params)
}

func idsOf(all []matched) []keys.ID {
	var ids []keys.ID
	for _, m := range all {
		ids = append(ids, record.IDs(m.series)...)
	}
	return ids
}

// serveGexp serves /api/query/gexp.
func serveGexp(ctx context.Context, reply *api.Reply, request wire.Request, r *reader) error {
	request.Params.Del("m")
	q, err := wire.QueryOf(request.Params)
	if err != nil {
		return err
	}
	if !request.Params.Has("exp") {
		return fault.Invalid.Errorf("Missing expressions: give exp=function(aggregator:metric)")
	}
	var calls []*expr.Call
	for _, text := range request.Params["exp"] {
		call, err := expr.ParseCall(q, text)
		if err != nil {
			return err
		}
		calls = append(calls, call)
	}
	operands, err := r.resultsOf(ctx, q)
	if err != nil {
		return err
	}
	var results []*plan.Result
	for _, call := range calls {
		more, err := call.Evaluate(expr.Evaluation{Context: ctx, Job: r.job}, operands)
		if err != nil {
			return err
		}
		results = append(results, more...)
	}
	answer, err := r.replyOf(ctx, q, results, request.Params.Has("arrays"))
	if err != nil {
		return err
	}
	return answer.Send(reply)
}

// serveExp serves /api/query/exp.
func serveExp(ctx context.Context, reply *api.Reply, request wire.Request, r *reader) error {
	var x expr.Exp
	if err := request.Decode(&x); err != nil {
		return err
	}
	q, err := x.Query()
	if err != nil {
		return err
	}
	operands, err := r.resultsOf(ctx, q)
	if err != nil {
		return err
	}
	answer, err := x.Evaluate(expr.Evaluation{Context: ctx, Job: r.job}, operands)
	if err != nil {
		return err
	}
	return answer.Send(reply)
}
