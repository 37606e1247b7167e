package promengine

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/util/annotations"

	"github.com/weftdb/weft/internal/query/compute"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/gts"
)

var (
	// errHasHistogram ends a pushdown, whose kernels know only floats.
	errHasHistogram = errors.New("a series has a native histogram")
	// errInexact ends a pushdown that must do without summaries.
	errInexact = errors.New("the rounding of a summary may show")
)

// pushdown evaluates a window, and perhaps an aggregation of it.
type pushdown struct {
	reader *reader
	window *window
	// aggregation may be nil.
	aggregation *parser.AggregateExpr

	// standIns is nil if summaries are not used.
	standIns standIns
	// With an aggregation the rows go to fold.
	fold *fold

	// mu guards the fields below it.
	mu    sync.Mutex
	notes *annotations.Annotations
	// batches has, without an aggregation, the outcomes of each.
	batches [][]outcome
}

// run returns the result, or nil if only Prometheus's engine can tell what it is.
func (p *pushdown) run(ctx context.Context) (_ *result, err error) {
	if p.reader.withHistograms == p.window.selector {
		return nil, nil
	}
	e := &enroller{reader: p.reader, window: p.window, namer: namer{filter: p.window.filter()}}
	if p.aggregation != nil {
		e.namer.filter = groupingOf(p.aggregation, p.window.filter())
	}
	e.selector, err = p.reader.compile(ctx, p.window.selector.LabelMatchers)
	if err != nil {
		return nil, err
	}

	// Each way of giving up leads to a more careful attempt, and cannot happen there.
	find := e.stream
	p.standIns = p.window.standIns()
	for {
		series, err := p.attempt(ctx, find)
		switch {
		case err == nil:
			return sortedResult(series), nil
		case errors.Is(err, errNamesMayCollide):
			find = e.gather
		case errors.Is(err, errInexact):
			p.standIns = nil
		case errors.Is(err, errHasHistogram):
			p.reader.withHistograms = p.window.selector
			fallthrough
		case errors.Is(err, errMayOverflow), errors.Is(err, errNamesCollide):
			e.reset()
			return nil, nil
		default:
			return nil, err
		}
		e.reset()
	}
}

// attempt returns the series of the result, in any order. It reads the first series while the others are still being found.
func (p *pushdown) attempt(ctx context.Context, find func(context.Context, func([]*roster)) error) ([]outcome, error) {
	p.batches = nil
	if p.aggregation != nil {
		p.fold = newFold(p.aggregation.Op, p.reader)
	}
	switch err := overlap(ctx, find, p.read); {
	case err != nil:
		return nil, err
	case p.fold != nil:
		return p.fold.outcomes(p.window.grid), nil
	}
	return slices.Concat(p.batches...), nil
}

// read reads some batches on every core.
func (p *pushdown) read(ctx context.Context, rosters []*roster) error {
	how := reading{span: p.window.span(), lazy: p.window.ofNewest && p.window.grid.steps == 1}
	return p.reader.Job.Parallel(ctx, len(rosters), func(w *compute.Worker, i int) error {
		c := &pushdownConsumer{pushdown: p, roster: rosters[i], slider: p.reader.sliders.Get().(*slider)}
		c.slider.reset(p.window, p.window.newFunction(&c.notes))
		batch := c.roster.batch
		c.roster.batch = nil // so that its heads can be freed once it is read
		return p.reader.read(w, batch, how, c)
	})
}

// pushdownConsumer is the consumer of one batch.
type pushdownConsumer struct {
	pushdown *pushdown
	roster   *roster
	// slider is nil once the batch is finished. kept is then how many samples the consumer has left in the result.
	slider *slider
	kept   int
	notes  annotations.Annotations
	// metHistogram has it take no more blocks, and fail.
	metHistogram bool
}

func (c *pushdownConsumer) add(series int, block *gts.Points) bool {
	c.metHistogram = c.metHistogram || block.HasHistogram()
	return !c.metHistogram && c.slider.add(series, block)
}

func (c *pushdownConsumer) summarized() func(int, *cells.Summary) (taken, more bool) {
	standIns := c.pushdown.standIns
	if standIns == nil {
		return nil
	}
	return func(series int, s *cells.Summary) (bool, bool) { return c.slider.addSummary(series, s, standIns) }
}

func (c *pushdownConsumer) held() int {
	if c.slider == nil {
		return c.kept
	}
	return c.slider.held()
}

func (c *pushdownConsumer) finish() error {
	p, s := c.pushdown, c.slider
	c.slider = nil
	s.finish()
	switch {
	case c.metHistogram:
		return errHasHistogram
	case s.isInexact:
		return errInexact
	}
	c.noteGauges(s.rows)
	if len(c.notes) > 0 {
		p.mu.Lock()
		p.notes.Merge(c.notes)
		p.mu.Unlock()
	}
	if p.fold != nil {
		return p.fold.add(c.roster, s)
	}

	outcomes := c.outcomesOf(s)
	c.kept = len(s.values)
	p.reader.sliders.Put(s)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.batches = append(p.batches, outcomes)
	return nil
}

// outcomesOf returns those of a slider's rows, in new memory.
func (c *pushdownConsumer) outcomesOf(s *slider) []outcome {
	outcomes := make([]outcome, len(s.rows))
	room := make([]promql.FPoint, 0, len(s.values))
	for i, r := range s.rows {
		for _, v := range slices.Backward(r.values) {
			room = append(room, promql.FPoint{T: c.pushdown.window.grid.at(v.step), F: v.value})
		}
		outcomes[i] = outcome{name: c.roster.names[r.series], samples: slices.Clip(room)}
		room = room[len(room):]
	}
	return outcomes
}

// noteGauges gives Prometheus's hint about a rate of what is not named like a counter.
func (c *pushdownConsumer) noteGauges(rows []row) {
	w := c.pushdown.window
	if !w.isCallOf("rate") && !w.isCallOf("increase") {
		return
	}
	noted := ""
	for _, r := range rows {
		class := c.roster.classOf(r.series)
		if class == noted {
			continue
		}
		noted = class
		endsName := func(suffix string) bool { return strings.HasSuffix(class, suffix) }
		if !slices.ContainsFunc([]string{"_total", "_sum", "_count", "_bucket"}, endsName) {
			c.notes.Add(annotations.NewPossibleNonCounterInfo(class, w.call.Args[0].PositionRange()))
		}
	}
}
