package promengine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/schema"
	"github.com/prometheus/prometheus/util/annotations"

	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// errHasHistogram ends a pushdown, whose kernels know only floats.
var errHasHistogram = errors.New("a series has a native histogram")

// pushdown evaluates a window, and perhaps an aggregation of it.
type pushdown struct {
	reader *reader
	window *window
	// aggregation may be nil.
	aggregation *parser.AggregateExpr

	series []*record.Series
	// Without an aggregation result has a place for each of the series. With one their rows go to fold.
	result promql.Matrix
	fold   *fold

	// mu guards notes.
	mu    sync.Mutex
	notes *annotations.Annotations
}

// run returns the result, sorted by labels, or nil if only Prometheus's engine can tell what it is.
func (p *pushdown) run(ctx context.Context) (_ promql.Matrix, err error) {
	if p.reader.withHistograms == p.window.selector {
		return nil, nil
	}
	span := p.window.span()
	p.series, err = p.reader.find(ctx, p.window.selector.LabelMatchers, span)
	if err != nil || p.namesCollide() {
		return nil, err
	}
	if p.aggregation != nil {
		p.fold = newFold(p.aggregation, p.series, p.keeps(), p.reader.Job)
	} else {
		p.result = make(promql.Matrix, len(p.series))
	}

	lazy := p.window.takesNewest() && p.window.grid.steps == 1
	err = p.reader.read(ctx, p.series, span, lazy, func(batch int) consumer {
		c := &pushdownConsumer{pushdown: p, batch: batch}
		c.slider = newSlider(p.window, p.window.newKernel(&c.notes))
		return c
	})
	switch {
	case errors.Is(err, errHasHistogram):
		p.reader.withHistograms = p.window.selector
		return nil, p.reader.Job.Match(-len(p.series)) // the engine finds them again
	case errors.Is(err, errMayOverflow):
		return nil, nil
	case err != nil:
		return nil, err
	case p.fold != nil:
		p.result = p.fold.result(p.window.grid)
	}
	return sortedWithSamples(p.result), nil
}

// keeps returns what says whether the window's result has a label, or nil if it has all.
func (p *pushdown) keeps() func(key string) bool {
	if p.window.keepsName() {
		return nil
	}
	return func(key string) bool { return !schema.IsMetadataLabel(key) }
}

// namesCollide reports whether two series have the same labels in the window's result. The engine then joins them, or fails.
func (p *pushdown) namesCollide() bool {
	differsInMetadata := func(s *record.Series) bool {
		return s.Class != p.series[0].Class || slices.ContainsFunc(s.Labels, func(l gts.Label) bool { return schema.IsMetadataLabel(l.Key) })
	}
	if p.window.keepsName() || !slices.ContainsFunc(p.series, differsInMetadata) {
		return false
	}
	_, firsts := groupsOf(p.series, p.keeps())
	return len(firsts) < len(p.series)
}

// pushdownConsumer is the consumer of one batch.
type pushdownConsumer struct {
	pushdown *pushdown
	batch    int
	slider   *slider
	notes    annotations.Annotations
	// metHistogram has it take no more blocks, and fail.
	metHistogram bool
}

func (c *pushdownConsumer) add(series int, block *gts.Points) bool {
	c.metHistogram = c.metHistogram || block.HasHistogram()
	return !c.metHistogram && c.slider.add(series, block)
}

func (c *pushdownConsumer) held() int { return c.slider.held() }

func (c *pushdownConsumer) finish() error {
	if c.metHistogram {
		return errHasHistogram
	}
	p := c.pushdown
	rows := c.slider.rows()
	c.noteGauges(rows)
	p.mu.Lock()
	p.notes.Merge(c.notes)
	p.mu.Unlock()

	if p.fold != nil {
		c.slider.values = nil // the fold counts them from here on
		return p.fold.add(c.batch, rows)
	}
	var n namer
	keep := p.keeps()
	for _, r := range rows {
		samples := make([]promql.FPoint, 0, len(r.values))
		for _, v := range slices.Backward(r.values) {
			samples = append(samples, promql.FPoint{T: p.window.grid.at(v.step), F: v.value})
		}
		p.result[r.series] = promql.Series{Metric: n.name(p.series[r.series], keep), Floats: samples}
	}
	return nil
}

// noteGauges gives Prometheus's hint about a rate of what is not named like a counter.
func (c *pushdownConsumer) noteGauges(rows []row) {
	w := c.pushdown.window
	if !w.isCallOf("rate") && !w.isCallOf("increase") {
		return
	}
	noted := ""
	for _, r := range rows {
		name := c.pushdown.series[r.series].Class
		if name == noted {
			continue
		}
		noted = name
		endsName := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
		if !slices.ContainsFunc([]string{"_total", "_sum", "_count", "_bucket"}, endsName) {
			c.notes.Add(annotations.NewPossibleNonCounterInfo(name, w.call.Args[0].PositionRange()))
		}
	}
}
