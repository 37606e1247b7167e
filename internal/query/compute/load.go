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
	all := make([]column, len(series))
	columns := make(map[int]*column, len(series))
	for i, s := range series {
		columns[s] = &all[i]
	}
	batches := source.Batches(series)
	err := j.Parallel(ctx, len(batches), func(w *Worker, i int) error {
		batch := batches[i]
		batches[i] = nil // so that it can be freed once it is read
		l := newLoader(j, p)
		err := batch.Read(w.ctx, p.Window, func(series int, block *gts.Points) error {
			if err := l.add(columns[series], block); err != nil {
				return err
			}
			return w.ProceedIn(batch)
		})
		if err != nil {
			return err
		}
		return l.finish()
	})
	return columns, err
}

// loader reduces the series of one batch as their blocks come.
type loader struct {
	job     *Job
	plan    *Plan
	counted gts.Span
	floats  floats
	buckets bucketer

	current *column
	out     gts.Points // of the current series, newest first
	held    int        // what the job has counted for it
}

func newLoader(job *Job, p *Plan) *loader {
	l := &loader{job: job, plan: p}
	if d := p.Downsample; d != nil {
		l.counted = d.counted()
		l.buckets = bucketer{grid: d.Grid, reducer: &d.Reducer, out: &l.out}
	}
	return l
}

// add takes a block of the series that is to become c.
func (l *loader) add(c *column, block *gts.Points) error {
	if c != l.current {
		if err := l.finish(); err != nil {
			return err
		}
		l.current = c
	}
	l.job.read.Add(int64(block.Len()))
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
	return l.count(l.out.Len() + len(l.buckets.state.kept))
}

// count tells the job how many points the current series holds by now.
func (l *loader) count(points int) error {
	more := points - l.held
	l.held = points
	return l.job.Hold(more)
}

// finish completes the current series, if there is one.
func (l *loader) finish() error {
	c := l.current
	if c == nil || !c.member {
		return nil
	}
	c.Points = l.takePoints()
	if d := l.plan.Downsample; d != nil && d.Fill != nil {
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
	l.current = nil
	l.held = 0
	return err
}

// takePoints returns the current series as a column, downsampled if the plan says so, and empties l.out.
func (l *loader) takePoints() gts.Points {
	defer l.out.Reset()
	d := l.plan.Downsample
	switch {
	case d == nil:
		reverse(&l.out)
	case d.Regrid == nil:
		l.buckets.finish()
	case l.out.Len() > 0:
		reverse(&l.out)
		var downsampled gts.Points
		own := bucketer{grid: d.Regrid(l.out.Times[0]), reducer: &d.Reducer, out: &downsampled}
		own.add(l.floats.of(&l.out))
		own.finish()
		return downsampled
	}
	return gts.Points{Times: slices.Clone(l.out.Times), Shapes: slices.Clone(l.out.Shapes), Values: slices.Clone(l.out.Values)}
}
