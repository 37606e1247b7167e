package remoteread

import (
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/promseries"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

// maxRemoteSeries bounds the series of one query, which are held to be sorted.
const maxRemoteSeries = 1_000_000

// compiledQuery is a prom.Query that is ready to run.
type compiledQuery struct {
	span     gts.Span
	selector *promseries.Selector
}

// compile fails with fault.Invalid on regular expressions that are none, or too large. It grows the lease by what they take.
func compile(ctx context.Context, queries []prom.Query, lease *memory.Lease) ([]compiledQuery, error) {
	compiler := promseries.Compiler{Lease: lease}
	compiled := make([]compiledQuery, len(queries))
	for i, q := range queries {
		selector, err := compiler.Compile(ctx, q.Matchers)
		if err != nil {
			return nil, fmt.Errorf("query %d: %w", i+1, err)
		}
		compiled[i] = compiledQuery{span: q.Span, selector: selector}
	}
	return compiled, nil
}

// namedSeries is a series under the name that Prometheus knows it by.
type namedSeries struct {
	id     keys.ID
	labels gts.Labels
}

// find returns the query's series, in Prometheus's order, and grows the lease by what they take.
func (q *compiledQuery) find(ctx context.Context, view query.View, legacyNames bool, lease *memory.Lease) ([]namedSeries, error) {
	matched := 0
	found, err := q.selector.Find(ctx, view, q.span, lease, func(series int) error {
		matched += series
		if matched > maxRemoteSeries {
			return fault.TooLarge.Errorf("the query matches more series than the limit of %d", maxRemoteSeries)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	named := make([]namedSeries, 0, len(found))
	for i, s := range found {
		found[i] = nil // so that its labels take its place in the lease
		if labels := prom.LabelsOf(&s.Series, legacyNames); labels != nil {
			named = append(named, namedSeries{id: s.ID, labels: labels})
		}
	}
	slices.SortFunc(named, func(a, b namedSeries) int { return prom.Compare(a.labels, b.labels) })
	return named, nil
}
