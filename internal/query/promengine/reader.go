package promengine

import (
	"context"
	"sync"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"

	"github.com/weftdb/weft/internal/query"
	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/query/promseries"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

const (
	// checkedAtOnce is how many points a worker reads or makes before it has them counted, and looks whether its turn is over.
	checkedAtOnce = 4096
	// namedAtOnce is how many series of a result one task gives their labels.
	namedAtOnce = 1024
)

// reader finds and reads the series of one request. It is for one goroutine.
type reader struct {
	Source
	compiler promseries.Compiler
	// sliders is the engine's.
	sliders *sync.Pool
	// withHistograms is the selector whose pushdown last met a histogram. No smaller part of the query tries it again.
	withHistograms *parser.VectorSelector
}

func (e *Engine) newReader(s Source) *reader {
	return &reader{Source: s, compiler: promseries.Compiler{Lease: s.Lease}, sliders: &e.sliders}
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

// consumer takes the points of a batch of series, one series after another. It knows them by their index in the batch.
type consumer interface {
	// add takes a block that is older than those of the series before, and reports whether it wants more of them.
	add(series int, block *gts.Points) (more bool)
	// summarized returns what is offered the summaries of blocks, as in query.Hints, or nil.
	summarized() func(series int, s *cells.Summary) (taken, more bool)
	// held returns how many samples it holds.
	held() int
	// finish is called after the last block of the batch. The job then counts what held returns.
	finish() error
}

// reading is what is read of each series.
type reading struct {
	span gts.Span
	// lazy says that the newest sample is likely to be enough.
	lazy bool
}

// read gives a consumer the points of a batch.
func (r *reader) read(w *compute.Worker, batch *query.Batch, how reading, c consumer) error {
	counted := 0
	count := func() error {
		more := c.held() - counted
		counted += more
		return r.Job.Hold(more)
	}
	hints := query.Hints{Lazy: how.lazy, Summarized: c.summarized()}
	unchecked := 0
	err := batch.Read(w.Context(), how.span, hints, func(i int, block *gts.Points) (bool, error) {
		more := c.add(i, block)
		unchecked += block.Len()
		if unchecked+c.held()-counted < checkedAtOnce {
			return more, nil
		}
		unchecked = 0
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
}

// matrixOf returns a result in Prometheus's form. It works on every core.
func (r *reader) matrixOf(ctx context.Context, computed *result) (promql.Matrix, error) {
	outcomes := computed.series
	matrix := make(promql.Matrix, len(outcomes))
	convert := func(from int) {
		var builder labels.ScratchBuilder
		for i := from; i < min(from+namedAtOnce, len(outcomes)); i++ {
			matrix[i] = promql.Series{Metric: outcomes[i].name.labels(&builder), Floats: outcomes[i].samples}
		}
	}
	if len(outcomes) <= namedAtOnce {
		convert(0)
		return matrix, nil
	}
	err := r.Job.Parallel(ctx, 1+len(outcomes)/namedAtOnce, func(_ *compute.Worker, part int) error {
		convert(part * namedAtOnce)
		return nil
	})
	return matrix, err
}
