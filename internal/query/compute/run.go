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
	// fewBuckets is the most for which a wave may be widened: then a column takes about as much as the name of its series.
	fewBuckets = 64
	// A widened wave holds no more than this part of the points that its job may.
	wideWaveShare = 4
	// columnBytes is what a column takes beside its points.
	columnBytes = 160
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
	// WideWaves trades memory for time, if there are few buckets and the memory is free. Series that are read in one wave
	// are neighbours in the table, so a scan need not seek each.
	WideWaves bool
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
	// Members is the series that had a number in the window. It may share the memory of the group.
	Members []int
	Points  gts.Points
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
	columns := make([]*column, seriesIn(groups))
	waveSize, reserved := j.widenWave(p, len(columns))
	defer j.giveBack(reserved)
	for len(left) > 0 {
		wave, n := takeWave(left, waveSize)
		if err := j.load(ctx, p, source, wave, columns); err != nil {
			return nil, err
		}
		if err := j.reduceGroups(ctx, p, left[:n], columns); err != nil {
			return nil, err
		}
		if len(left[n-1].unread) > 0 { // the last group goes on in the next wave
			n--
		}
		left = left[n:]
	}
	return results, nil
}

// seriesIn returns one more than the highest number in some groups.
func seriesIn(groups [][]int) (n int) {
	for _, members := range groups {
		for _, series := range members {
			n = max(n, series+1)
		}
	}
	return n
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

// widenWave returns the size of a wave for a plan over that many series, and the bytes that it has added to the lease for it.
func (j *Job) widenWave(p *Plan, series int) (size int, reserved int64) {
	usual := p.waveSize()
	if !p.WideWaves || p.Downsample == nil {
		return usual, 0
	}
	_, buckets := p.Downsample.bucketsIn(p.Downsample.Span)
	room := (j.engine.limits.Points - j.held.Load()) / wideWaveShare
	wide := min(int64(series), room/(buckets+1))
	reserved = wide * (columnBytes + (buckets+1)*pointBytes)
	if buckets > fewBuckets || wide <= int64(usual) || !j.lease.TryGrow(reserved) {
		return usual, 0
	}
	j.covered.Add(reserved)
	return int(wide), reserved
}

// giveBack takes what widenWave has reserved out of the lease, but for what the job's points need.
func (j *Job) giveBack(reserved int64) {
	spare := max(0, min(reserved, j.covered.Load()-j.held.Load()*pointBytes))
	j.covered.Add(-spare)
	j.lease.Shrink(spare)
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
