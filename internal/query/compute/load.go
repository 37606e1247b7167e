package compute

import (
	"context"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// column is one series as a plan wants it for merging.
type column struct {
	gts.Points
	// member says that it had a number in the window.
	member bool
}

// load reads some series in parallel. Their points count against the job's limit.
func (j *Job) load(ctx context.Context, p *Plan, source Source, series []int) (map[int]*column, error) {
	columns, all := make(map[int]*column, len(series)), make([]column, len(series))
	for i, s := range series {
		columns[s] = &all[i]
	}
	batches := source.Batches(series)
	return columns, j.parallel(ctx, len(batches), func(w *worker, i int) error {
		l := loader{worker: w, plan: p}
		if d := p.Downsample; d != nil {
			l.counted, l.buckets = d.counted(), bucketer{grid: d.Grid, reducer: &d.Reducer, out: &l.out}
		}
		if err := source.Read(w.ctx, batches[i], p.Window, func(series int, block *gts.Points) error { return l.add(columns[series], block) }); err != nil {
			return err
		}
		return l.finish()
	})
}

// loader reduces the series of one batch as their blocks come.
type loader struct {
	*worker
	plan    *Plan
	counted gts.Span
	floats  floats
	buckets bucketer

	current *column
	out     gts.Points // of the current series, newest first
	held    int        // what the job has counted for it
}

func (l *loader) add(c *column, block *gts.Points) error {
	if c != l.current {
		if err := l.finish(); err != nil {
			return err
		}
		l.current = c
	}
	l.read.Add(int64(block.Len()))
	for i := 0; i < block.Len() && !c.member; i++ {
		c.member = IsNumber(block, i)
	}
	switch d := l.plan.Downsample; {
	case d == nil:
		appendBackwards(&l.out, block)
	case d.Regrid != nil: // its grid is known only with its oldest point
		appendBackwards(&l.out, new(block.Within(l.counted)))
	default:
		l.buckets.add(l.floats.of(new(block.Within(l.counted))))
	}
	if err := l.count(l.out.Len() + len(l.buckets.state.kept)); err != nil {
		return err
	}
	return l.proceed()
}

func (l *loader) count(points int) error {
	more := points - l.held
	l.held = points
	return l.Hold(more)
}

// finish completes the current series, if there is one.
func (l *loader) finish() error {
	c, d := l.current, l.plan.Downsample
	if c == nil || !c.member {
		return nil
	}
	if d == nil || d.Regrid != nil {
		reverse(&l.out)
	} else {
		l.buckets.finish()
	}
	c.Points = gts.Points{Times: slices.Clone(l.out.Times), Shapes: slices.Clone(l.out.Shapes), Values: slices.Clone(l.out.Values)}
	l.out.Reset()
	if d != nil && d.Regrid != nil && c.Len() > 0 {
		raw := c.Points
		c.Points = gts.Points{}
		own := bucketer{grid: d.Regrid(raw.Times[0]), reducer: &d.Reducer, out: &c.Points}
		own.add(l.floats.of(&raw))
		own.finish()
	}
	if d != nil && d.Fill != nil {
		_, filled := d.bucketsIn(d.Filled)
		if err := l.count(int(filled)); err != nil {
			return err
		}
		c.Points = d.fill(&c.Points)
	}
	if l.plan.Rate != nil {
		c.Points = l.plan.Rate.Of(&c.Points)
	}
	err := l.count(c.Len())
	l.current, l.held = nil, 0
	return err
}
