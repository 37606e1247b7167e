package promengine

import (
	"context"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/query/promseries"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// reader finds and reads the series of one request. It is for one goroutine.
type reader struct {
	Source
	compiler promseries.Compiler
	// withHistograms is the selector whose pushdown last met a histogram. No smaller part of the query tries it again.
	withHistograms *parser.VectorSelector
}

func newReader(s Source) *reader {
	return &reader{Source: s, compiler: promseries.Compiler{Lease: s.Lease}}
}

func (r *reader) compile(ctx context.Context, matchers []*labels.Matcher) (*promseries.Selector, error) {
	ops := [...]gts.Op{
		labels.MatchEqual: gts.Equals, labels.MatchNotEqual: gts.NotEquals, labels.MatchRegexp: gts.Matches, labels.MatchNotRegexp: gts.NotMatches,
	}
	converted := make([]gts.Matcher, len(matchers))
	for i, m := range matchers {
		converted[i] = gts.Matcher{Key: m.Name, Op: ops[m.Type], Value: m.Value}
	}
	return r.compiler.Compile(ctx, converted)
}

// find returns, in row order, the series that meet some matchers and may have points in a span.
func (r *reader) find(ctx context.Context, matchers []*labels.Matcher, span gts.Span) ([]*record.Series, error) {
	selector, err := r.compile(ctx, matchers)
	if err != nil {
		return nil, err
	}
	return selector.Find(ctx, r.View, span, r.Lease, r.Job.Match)
}

// consumer takes the points of a batch of series, one series after another. It knows them by their index among all that are read.
type consumer interface {
	// add takes a block that is older than those of the series before, and reports whether it wants more of them.
	add(series int, block *gts.Points) (more bool)
	// held returns how many samples it holds.
	held() int
	// finish is called after the last block of the batch. The job then counts what held returns.
	finish() error
}

// read reads a span of some series, which are in row order, on every core. Each batch gets a consumer, by its number from 0.
func (r *reader) read(ctx context.Context, series []*record.Series, span gts.Span, lazy bool, consumerOf func(batch int) consumer) error {
	batches := r.View.Batches(record.IDs(series), query.Hints{Parallel: true})
	return r.Job.Parallel(ctx, len(batches), func(w *compute.Worker, number int) error {
		batch := batches[number]
		batches[number] = nil // so that its heads can be freed once it is read
		c := consumerOf(number)
		counted := 0
		count := func() error {
			more := c.held() - counted
			counted += more
			return r.Job.Hold(more)
		}
		err := batch.Read(w.Context(), span, query.Hints{Lazy: lazy}, func(i int, block *gts.Points) (bool, error) {
			more := c.add(batch.First+i, block)
			if err := count(); err != nil {
				return false, err
			}
			return more, w.ProceedIn(batch)
		})
		if err != nil {
			return err
		}
		if err := c.finish(); err != nil {
			return err
		}
		return count()
	})
}

// namer makes the labels of series. It is for one goroutine.
type namer struct {
	all     gts.Labels
	builder labels.ScratchBuilder
}

// kept returns those of a series' labels whose keys keep accepts, or all if it is nil. They are valid until the next call.
func (n *namer) kept(s *record.Series, keep func(key string) bool) gts.Labels {
	n.all = prom.AppendLabelsOf(n.all[:0], &s.Series)
	if keep == nil {
		return n.all
	}
	kept := n.all[:0]
	for _, l := range n.all {
		if keep(l.Key) {
			kept = append(kept, l)
		}
	}
	return kept
}

// name is kept, in Prometheus's form and in new memory.
func (n *namer) name(s *record.Series, keep func(key string) bool) labels.Labels {
	n.builder.Reset()
	for _, l := range n.kept(s, keep) {
		n.builder.Add(l.Key, l.Value)
	}
	return n.builder.Labels()
}
