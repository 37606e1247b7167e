package opentsdb

import (
	"regexp"
	"strings"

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
func (q *Query) ParseCall(text string) (*Call, error) { return q.parseCall(text, 0) }

func (q *Query) parseCall(text string, depth int) (*Call, error) {
	text = strings.TrimSpace(text)
	m := callForm.FindStringSubmatch(text)
	if depth > maxCallDepth {
		return nil, invalid("The expression nests deeper than the limit of %d", maxCallDepth)
	} else if m == nil && depth == 0 {
		return nil, invalid("Invalid expression %q: want function(arguments), such as scale(sum:sys.cpu,2)", gts.Excerpt(text))
	} else if m == nil {
		sub, err := ParseSubQuery(text)
		q.Queries = append(q.Queries, sub)
		return &Call{subQuery: len(q.Queries) - 1}, err
	}
	arguments, err := splitOutside(m[2], ',')
	if err != nil {
		return nil, err
	}
	c := new(Call)
	if c.apply, arguments, err = functionOf(m[1], arguments); err != nil {
		return nil, err
	}
	for _, argument := range arguments {
		inner, err := q.parseCall(argument, depth+1)
		if c.arguments = append(c.arguments, inner); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// Evaluate works the call out from the results of each sub-query, which it changes.
func (c *Call) Evaluate(e Evaluation, results [][]*Result) ([]*Result, error) {
	if c.apply == nil {
		return results[c.subQuery], nil
	}
	arguments := make([][]*Result, len(c.arguments))
	for i, inner := range c.arguments {
		var err error
		if arguments[i], err = inner.Evaluate(e, results); err != nil {
			return nil, err
		}
	}
	return c.apply(e, arguments)
}
