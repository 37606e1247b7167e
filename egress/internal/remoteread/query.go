package remoteread

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/match"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	// maxRemoteSeries bounds the series of one query, which are held to be sorted.
	maxRemoteSeries = 1_000_000
	// maxProgram bounds the instructions and character ranges of all the regular expressions of a request.
	maxProgram = 2 << 20
	// instructionBytes is about what each of those takes.
	instructionBytes = 48
	// namedSeriesBytes is what a namedSeries takes beside its labels, in a slice that grows.
	namedSeriesBytes = 96
)

// compiledQuery is a prom.Query that is ready to run.
type compiledQuery struct {
	span gts.Span
	// selector picks at least the series that meet the conditions.
	selector   gts.Selector
	conditions []match.Condition
}

// compile fails with fault.Invalid on regular expressions that are none, or too large. It grows the lease by what they take.
func compile(ctx context.Context, queries []prom.Query, lease *memory.Lease) ([]compiledQuery, error) {
	c := compiler{lease: lease}
	compiled := make([]compiledQuery, len(queries))
	for i, q := range queries {
		compiled[i] = compiledQuery{span: q.Span, selector: gts.Everything()}
		for _, m := range q.Matchers {
			if err := c.add(ctx, &compiled[i], m); err != nil {
				return nil, fmt.Errorf("query %d: %w", i+1, err)
			}
		}
	}
	return compiled, nil
}

// compiler compiles the matchers of one request.
type compiler struct {
	lease   *memory.Lease
	program int // the size of its regular expressions so far
}

func (c *compiler) add(ctx context.Context, q *compiledQuery, m gts.Matcher) error {
	if !m.Op.TakesPattern() {
		q.conditions = append(q.conditions, match.Condition{Matcher: m})
		if m.Op == gts.Equals {
			q.narrow(m)
		}
		return nil
	}
	expression, err := match.ParseRE2(m.Value)
	if err != nil {
		return badMatcher(m, err)
	}
	c.program += expression.Size()
	if c.program > maxProgram {
		return fault.Invalid.Errorf("the regular expressions are too large together")
	}
	if err := c.lease.Cover(ctx, instructionBytes*int64(c.program)); err != nil {
		return err
	}
	condition, err := expression.Condition(m.Key, m.Op)
	if err != nil {
		return badMatcher(m, err)
	}
	q.conditions = append(q.conditions, condition)
	if m.Op == gts.Matches {
		q.narrow(gts.Matcher{Key: m.Key, Op: gts.Matches, Value: expression.Narrowing()})
	}
	return nil
}

func badMatcher(m gts.Matcher, err error) error {
	return fault.Invalid.Errorf("the matcher of %q: %.200s", gts.Excerpt(m.Key), err)
}

// narrow adds to the selector a matcher that every series of the query meets.
// An empty value says nothing, since a series may lack the label.
func (q *compiledQuery) narrow(m gts.Matcher) {
	switch {
	case m.Key == "" || m.Value == "":
	case m.Key != prom.NameLabel:
		q.selector.Matchers = append(q.selector.Matchers, m)
	case q.selector.Class.Op != gts.Equals:
		q.selector.Class = gts.Matcher{Op: m.Op, Value: m.Value}
	}
}

// matches reports whether labels, as prom.LabelsOf gives them, meet every condition. A label that is absent is empty.
func (q *compiledQuery) matches(labels gts.Labels) bool {
	for i := range q.conditions {
		condition := &q.conditions[i]
		value, _ := labels.Get(condition.Key)
		if accepted, _ := condition.Accepts(value); !accepted { // none backtracks, so none fails
			return false
		}
	}
	return true
}

// namedSeries is a series under the name that Prometheus knows it by.
type namedSeries struct {
	id           keys.ID
	labels       gts.Labels
	storedLabels int // how many it has in Weft
}

// find returns the query's series, in Prometheus's order, and grows the lease by what they take.
func (q *compiledQuery) find(ctx context.Context, view query.View, legacyNames bool, lease *memory.Lease) ([]namedSeries, error) {
	var series []namedSeries
	err := view.Find(ctx, query.Matching(q.selector).During(q.span), func(page []*record.Series) error {
		var bytes int64
		for _, s := range page {
			if labels := prom.LabelsOf(&s.Series, legacyNames); labels != nil && q.matches(labels) {
				series = append(series, namedSeries{id: s.ID, labels: labels, storedLabels: len(s.Labels)})
				bytes += namedSeriesBytes + query.LabelsBytes(labels)
			}
		}
		if len(series) > maxRemoteSeries {
			return fault.TooLarge.Errorf("the query matches more series than the limit of %d", maxRemoteSeries)
		}
		return lease.Grow(ctx, bytes)
	})
	if err != nil {
		return nil, err
	}
	// Series that differ only by empty labels are one to Prometheus. It gets that with the fewest.
	slices.SortStableFunc(series, func(a, b namedSeries) int {
		return cmp.Or(prom.Compare(a.labels, b.labels), a.storedLabels-b.storedLabels)
	})
	return slices.CompactFunc(series, func(a, b namedSeries) bool { return slices.Equal(a.labels, b.labels) }), nil
}
