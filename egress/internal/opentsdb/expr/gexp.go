package expr

import (
	"regexp"
	"strings"

	"github.com/weftdb/weft/egress/internal/opentsdb/plan"
	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/wire/opentsdb"
	"github.com/weftdb/weft/pkg/gts"
)

// maxCallDepth bounds how deep the functions of /api/query/gexp nest.
const maxCallDepth = 64

// Call is an expression of /api/query/gexp: a function of other calls, or one of the request's sub-queries.
type Call struct {
	apply     function
	arguments []*Call
	subQuery  int
}

var callForm = regexp.MustCompile(`(?s)^(\w+)\s*\((.*)\)$`)

// ParseCall reads an expression, and adds its sub-queries to q.
func ParseCall(q *opentsdb.Query, text string) (*Call, error) { return parseCall(q, text, 0) }

func parseCall(q *opentsdb.Query, text string, depth int) (*Call, error) {
	if depth > maxCallDepth {
		return nil, fault.Invalid.Errorf("The expression nests deeper than the limit of %d", maxCallDepth)
	}
	text = strings.TrimSpace(text)
	m := callForm.FindStringSubmatch(text)
	if m == nil && depth == 0 {
		return nil, fault.Invalid.Errorf("Invalid expression %q: want function(arguments), such as scale(sum:sys.cpu,2)", gts.Excerpt(text))
	}
	if m == nil {
		sub, err := opentsdb.ParseSubQuery(text)
		if err != nil {
			return nil, err
		}
		q.Queries = append(q.Queries, sub)
		return &Call{subQuery: len(q.Queries) - 1}, nil
	}
	arguments, err := opentsdb.SplitOutside(m[2], ',')
	if err != nil {
		return nil, err
	}
	apply, series, err := functionOf(m[1], arguments)
	if err != nil {
		return nil, err
	}
	c := &Call{apply: apply}
	for _, argument := range series {
		inner, err := parseCall(q, argument, depth+1)
		if err != nil {
			return nil, err
		}
		c.arguments = append(c.arguments, inner)
	}
	return c, nil
}

// Evaluate works the call out from the results of each sub-query, which it changes.
func (c *Call) Evaluate(e Evaluation, results [][]*plan.Result) ([]*plan.Result, error) {
	if c.apply == nil {
		return results[c.subQuery], nil
	}
	arguments := make([][]*plan.Result, len(c.arguments))
	for i, inner := range c.arguments {
		argument, err := inner.Evaluate(e, results)
		if err != nil {
			return nil, err
		}
		arguments[i] = argument
	}
	return c.apply(e, arguments)
}
