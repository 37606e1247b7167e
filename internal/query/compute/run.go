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
	Batches(series []int) []Batch
}

// Batch is some series of a Source. It is for one goroutine.
type Batch interface {
	// Read visits their points in a span: one series after the other, each in sorted blocks, the newest first.
	Read(ctx context.Context, span gts.Span, visit func(series int, block *gts.Points) error) error
	Pauser
}

// Pauser is a batch that is being read.
type Pauser interface {
	// Pause is for a visitor that must wait for its turn. While wait runs, the batch holds nothing that another Read may wait for.
	Pause(ctx context.Context, wait func() error) error
}

// Result is what a plan makes of one group.
type Result struct {
	// Members is the series that had a number in the window.
	Members []int
	Points  gts.Points
}

// group is one being reduced: its members go into the fold if it has one, or else wait in columns.
type group struct {
	result *Result
	// reading is its series in the current wave, and unread those that are left for later ones.
	reading, unread []int
	fold            *fold
	columns         []gts.Points
}

// Run applies a plan to groups of series. Members are reduced in the order given, so a result does not vary from run to run.
// The results count against the job's limit until it ends.
func (j *Job) Run(ctx context.Context, p *Plan, source Source, groups [][]int) ([]Result, error) {
	if err := p.checkFill(j.engine.limits.Points); err != nil {
		return nil, err
	}
	results := make([]Result, len(groups))
	left := make([]group, len(groups))
	for i, members := range groups {
		left[i] = group{result: &results[i], unread: members}
	}
	waveSize := p.waveSize()
	foldable := p.foldable()
	for len(left) > 0 {
		wave, n := takeWave(left, waveSize)
		columns, err := j.load(ctx, p, source, wave)
		if err != nil {
			return nil, err
		}
		err = j.Parallel(ctx, n, func(w *Worker, i int) error { return left[i].reduce(w, p, columns, foldable) })
		if err != nil {
			return nil, err
		}
		if len(left[n-1].unread) > 0 { // the last group goes on in the next wave
			n--
		}
		left = left[n:]
	}
	return results, nil
}

// checkFill refuses a plan that fills more buckets of each series than a job may hold.
func (p *Plan) checkFill(limit int64) error {
	d := p.Downsample
	if d == nil || d.Fill == nil {
		return nil
	}
	if _, filled := d.bucketsIn(d.Filled); filled > limit {
		const tooMany = "the downsample fills %d buckets, and the limit is %d (--query-max-points); use a longer interval"
		return fault.TooLarge.Errorf(tooMany, filled, limit)
	}
	return nil
}

func (p *Plan) waveSize() int {
	if p.Downsample == nil {
		return unsampledWave
	}
	_, buckets := p.Downsample.bucketsIn(p.Downsample.Span)
	return int(min(max(wavePoints/(buckets+1), smallestWave), largestWave))
}

// foldable reports whether a group that spans waves can be reduced without keeping its members.
func (p *Plan) foldable() bool {
	d := p.Downsample
	if d == nil || d.Regrid != nil || p.Reducer.Keeps {
		return false
	}
	_, buckets := d.bucketsIn(d.Span)
	return buckets <= foldBuckets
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
func (g *group) reduce(w *Worker, p *Plan, read map[int]*column, foldable bool) error {
	for _, series := range g.reading {
		if c := read[series]; c.member {
			g.result.Members = append(g.result.Members, series)
			g.columns = append(g.columns, c.Points)
		}
	}
	more := len(g.unread) > 0
	if more && !foldable {
		return nil
	}
	defer g.dropColumns(w.job)
	if more || g.fold != nil {
		return g.foldColumns(w, p)
	}
	return g.mergeColumns(w, p)
}

func (g *group) foldColumns(w *Worker, p *Plan) error {
	if g.fold == nil {
		g.fold = newFold(p)
	}
	for i := range g.columns {
		g.fold.add(&g.columns[i])
		if err := w.proceed(); err != nil {
			return err
		}
	}
	if len(g.unread) > 0 {
		return nil
	}
	g.result.Points = g.fold.result()
	g.fold = nil
	return w.job.Hold(g.result.Points.Len())
}

func (g *group) mergeColumns(w *Worker, p *Plan) (err error) {
	g.result.Points, err = Merge(g.columns, p.Range, &p.Reducer, p.Gap, func(points int) error {
		if err := w.job.Hold(points); err != nil {
			return err
		}
		return w.proceed()
	})
	return err
}

func (g *group) dropColumns(job *Job) {
	for i := range g.columns {
		_ = job.Hold(-g.columns[i].Len()) // giving back cannot fail
	}
	g.columns = nil
}
