package expr

import (
	"slices"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// variable is what an id of /api/query/exp stands for.
type variable struct {
	// value has its results, and metrics the names of those that they come from, once it is done.
	value   operand
	metrics []string
	// expression is nil for a metric, which is done from the start.
	expression  *expression
	begun, done bool
}

type variables map[opentsdb.Text]*variable

func (vs variables) define(id opentsdb.Text, fill *fillPolicy, v *variable) (err error) {
	if id == "" || vs[id] != nil {
		return fault.Invalid.Errorf("Each metric and expression needs an id of its own; %q is empty or used twice", gts.Excerpt(string(id)))
	}
	vs[id] = v
	v.value.fill, err = fill.value()
	return err
}

// resolve returns a variable that is done, after it has worked out those that it depends on.
func (vs variables) resolve(e Evaluation, id opentsdb.Text) (*variable, error) {
	v := vs[id]
	switch {
	case v == nil:
		return nil, fault.Invalid.Errorf("No metric or expression has the id %q", gts.Excerpt(string(id)))
	case v.done:
		return v, nil
	case v.begun:
		return nil, fault.Invalid.Errorf("Circular reference: the expression %q depends on itself", gts.Excerpt(string(id)))
	}
	v.begun = true
	var operands []operand
	for _, name := range v.expression.formula.variables {
		used, err := vs.resolve(e, opentsdb.Text(name))
		if err != nil {
			return nil, err
		}
		operands = append(operands, used.value)
		v.metrics = append(v.metrics, used.metrics...)
	}
	slices.Sort(v.metrics)
	v.metrics = slices.Compact(v.metrics)
	results, err := e.combine(operands, v.expression.join, v.expression.formula.term)
	if err != nil {
		return nil, err
	}
	v.value.results = results
	v.done = true
	return v, nil
}

// Evaluate works out the outputs from the results of each of Query's sub-queries. Without outputs, each expression is one.
func (x *Exp) Evaluate(e Evaluation, results [][]*plan.Result) (*ExpReply, error) {
	vs := variables{}
	for i, m := range x.Metrics {
		v := &variable{value: operand{results: results[i]}, metrics: []string{string(m.Metric)}, done: true}
		if err := vs.define(m.ID, m.FillPolicy, v); err != nil {
			return nil, err
		}
	}
	reply := &ExpReply{request: x, outputs: x.Outputs}
	for i := range x.Expressions {
		one := &x.Expressions[i]
		if err := vs.define(one.ID, one.FillPolicy, &variable{expression: one}); err != nil {
			return nil, err
		}
		if len(x.Outputs) == 0 {
			reply.outputs = append(reply.outputs, output{ID: one.ID})
		}
	}
	for _, o := range reply.outputs {
		v, err := vs.resolve(e, o.ID)
		if err != nil {
			return nil, err
		}
		reply.values = append(reply.values, v)
	}
	return reply, nil
}
