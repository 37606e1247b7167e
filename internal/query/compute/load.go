package compute

import (
	"context"

	"github.com/weftdb/weft/pkg/gts"
)

// A worker that reads looks at the clock after workPerLook points. A block counts as blockWork more than it has.
const (
	workPerLook = 512
	blockWork   = 64
)

// column is one series as a plan wants it for merging.
type column struct {
	gts.Points
	// member says that it had a number in the window.
	member bool
}

// load reads some series in parallel, into new columns at their numbers. Their points count against the job's limit.
func (j *Job) load(ctx context.Context, p *Plan, source Source, series []int, columns []*column) error {
	all := make([]column, len(series))
	for i, s := range series {
		columns[s] = &all[i]
	}
	batches := source.Batches(series)
	return j.Parallel(ctx, len(batches), func(w *Worker, i int) error {
		batch := batches[i]
		batches[i] = nil // so that it can be freed once it is read
		l := newLoader(j, p)
		work := 0
		err := batch.Read(w.ctx, p.Window, func(series int, block *gts.Points) error {
			if err := l.add(columns[series], block); err != nil {
				return err
			}
			work += blockWork + block.Len()
			if work < workPerLook {
				return nil
			}
			work = 0
			return w.ProceedIn(batch)
		})
		if err != nil {
			return err
		}
		return l.close()
	})
}

// loader reduces the series of one batch as their blocks come.
type loader struct {
	plan    *Plan
	counted gts.Span
	floats  floats
	buckets bucketer
	tally   tally
	shelf   shelf
	read    int64 // points

	current *column
	member  bool
	out     gts.Points // of the current series, newest first
	held    int        // what the tally has counted for it
	rates   gts.Points
}

func newLoader(job *Job, p *Plan) *loader {
	l := &loader{plan: p, tally: tally{job: job}}
	if d := p.Downsample; d != nil {
		l.counted = d.counted()
		l.buckets.grid, l.buckets.reducer, l.buckets.out = d.Grid, &d.Reducer, &l.out
	}
	return l
}

// close completes the last series, and tells the job of all.
func (l *loader) close() error {
	if err := l.finish(); err != nil {
		return err
	}
	l.tally.job.read.Add(l.read)
	return l.tally.flush()
}

// add takes a block of the series that is to become c.
func (l *loader) add(c *column, block *gts.Points) error {
	if c != l.current {
		if err := l.finish(); err != nil {
			return err
		}
		l.current = c
		l.member = false
	}
	l.read += int64(block.Len())
	for i := 0; i < block.Len() && !l.member; i++ {
		l.member = IsNumber(block, i)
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

// count notes how many points the current series holds by now.
func (l *loader) count(points int) error {
	more := points - l.held
	l.held = points
	return l.tally.hold(more)
}

// finish completes the current series, if there is one.
func (l *loader) finish() error {
	c := l.current
	if c == nil || !l.member {
		return nil
	}
	defer l.out.Reset()
	points := l.sortedPoints()
	if d := l.plan.Downsample; d != nil && d.Fill != nil {
		_, filled := d.bucketsIn(d.Filled)
		if err := l.count(int(filled)); err != nil {
			return err
		}
		points = new(d.fill(points))
	}
	if l.plan.Rate != nil {
		l.rates.Reset()
		l.plan.Rate.appendTo(&l.rates, points)
		points = &l.rates
	}
	*c = column{Points: l.shelf.copyOf(points), member: true}
	err := l.count(points.Len())
	l.current = nil
	l.held = 0
	return err
}

// sortedPoints returns the current series as a column, downsampled if the plan says so. It may be l.out.
func (l *loader) sortedPoints() *gts.Points {
	d := l.plan.Downsample
	switch {
	case d == nil:
		reverse(&l.out)
	case d.Regrid == nil:
		l.buckets.finish()
	case l.out.Len() > 0:
		reverse(&l.out)
		downsampled := new(gts.Points)
		own := bucketer{grid: d.Regrid(l.out.Times[0]), reducer: &d.Reducer, out: downsampled}
		own.add(l.floats.of(&l.out))
		own.finish()
		return downsampled
	}
	return &l.out
}
