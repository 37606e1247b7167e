package compute

import (
	"context"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
)

// Series are read in waves, each of which is reduced before the next. A wave is about wavePoints once downsampled.
const (
	wavePoints    = 256 << 10
	smallestWave  = 32
	largestWave   = 2048
	unsampledWave = 512
	// foldBuckets is the most buckets over which a group is folded. Past it, most of them are likely to be empty.
	foldBuckets = 1 << 17
)

// Plan is what to make of each group of series: downsample each, take its rate, merge them, and keep a range.
type Plan struct {
	// Window is what is read. A series with no number in it is no member of its group.
	Window gts.Span
	// Downsample and Rate may be nil.
	Downsample *Downsample
	Rate       *Rate
	Reducer    Reducer
	Gap        Gap
	Range      gts.Span
}

// Source holds series, which it knows by number. It must be safe for concurrent use.
type Source interface {
	// Batches splits some series into what is best read together.
	Batches(series []int) [][]int
	// Read visits the points of a batch in a span: one series after the other, each in sorted blocks, the newest first.
	Read(ctx context.Context, batch []int, span gts.Span, visit func(series int, block *gts.Points) error) error
}

// Result is what a plan makes of one group.
type Result struct {
	// Members is the series that had a number in the window.
	Members []int
	Points  gts.Points
}

// group is one being reduced: its members go into the fold if it has one, or else wait in columns.
type group struct {
	*Result
	unread  []int
	reading []int
	fold    *fold
	columns []gts.Points
}

// Run applies a plan to groups of series. Members are reduced in the order given, so a result does not vary from run to run.
// The results count against the job's limit until it ends.
func (j *Job) Run(ctx context.Context, p *Plan, source Source, groups [][]int) ([]Result, error) {
	waveSize, foldable := unsampledWave, false
	if d := p.Downsample; d != nil {
		_, buckets := d.bucketsIn(d.Span)
		waveSize = int(min(max(wavePoints/(buckets+1), smallestWave), largestWave))
		foldable = buckets <= foldBuckets && d.Regrid == nil && !p.Reducer.Keeps
		if _, filled := d.bucketsIn(d.Filled); d.Fill != nil && filled > j.engine.limits.Points {
			return nil, fault.TooLarge.Errorf("the downsample fills %d buckets, and the limit is %d (--query-max-points); use a longer interval", filled, j.engine.limits.Points)
		}
	}
	results, left := make([]Result, len(groups)), make([]group, len(groups))
	for i, members := range groups {
		left[i] = group{Result: &results[i], unread: members}
	}
	for len(left) > 0 {
		wave, n := takeWave(left, waveSize)
		columns, err := j.load(ctx, p, source, wave)
		if err == nil {
			err = j.parallel(ctx, n, func(w *worker, i int) error { return left[i].reduce(w, p, columns, foldable) })
		}
		if err != nil {
			return nil, err
		} else if len(left[n-1].unread) > 0 {
			n--
		}
		left = left[n:]
	}
	return results, nil
}

// takeWave takes series from the first groups, and says from how many.
func takeWave(groups []group, size int) (wave []int, n int) {
	for ; n < len(groups) && len(wave) < size; n++ {
		g := &groups[n]
		taken := min(len(g.unread), size-len(wave))
		g.reading, g.unread = g.unread[:taken], g.unread[taken:]
		wave = append(wave, g.reading...)
	}
	return wave, n
}

// reduce takes in the members that a wave has read, and makes the result if they were the last.
func (g *group) reduce(w *worker, p *Plan, read map[int]*column, foldable bool) (err error) {
	for _, series := range g.reading {
		if c := read[series]; c.member {
			g.Members, g.columns = append(g.Members, series), append(g.columns, c.Points)
		}
	}
	switch more := len(g.unread) > 0; {
	case more && !foldable:
		return nil
	case more || g.fold != nil:
		if g.fold == nil {
			g.fold = newFold(p)
		}
		for i := 0; i < len(g.columns) && err == nil; i++ {
			g.fold.add(&g.columns[i])
			err = w.proceed()
		}
		if !more && err == nil {
			g.Points, g.fold = g.fold.result(), nil
			err = w.Hold(g.Points.Len())
		}
	default:
		g.Points, err = Merge(g.columns, p.Range, &p.Reducer, p.Gap, func(points int) error {
			if err := w.Hold(points); err != nil {
				return err
			}
			return w.proceed()
		})
	}
	for i := range g.columns {
		_ = w.Hold(-g.columns[i].Len()) // giving back cannot fail
	}
	g.columns = nil
	return err
}
