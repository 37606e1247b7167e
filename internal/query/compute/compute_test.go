package compute

import (
	"context"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/memory"
	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
)

func reducers() map[string]Reducer {
	return map[string]Reducer{
		"sum": Sum(), "mean": Mean(), "count": Count(), "squares": SumOfSquares(), "min": Min(), "max": Max(),
		"first": First(), "last": Last(),
		"product": Product(), "change": Change(), "deviation": Deviation(), "median": Median(), "p75": Quantile(0.75, R6),
	}
}

func reduce(r Reducer, values ...float64) float64 {
	var s State
	r.Add(&s, values)
	return r.Result(&s)
}

func requireClose(t *testing.T, want, got float64, about ...any) {
	t.Helper()
	require.InDelta(t, want, got, 1e-9*(1+math.Abs(want)), about...) // takes NaN for NaN
}

func TestReducers(t *testing.T) {
	nan := math.NaN()
	for name, want := range map[string]struct {
		double float64
		long   int64
	}{
		"sum": {10, 10}, "mean": {2.5, 2}, "count": {4, 4}, "squares": {30, 30}, "min": {1, 1}, "max": {4, 4},
		"first": {nan, 4}, "last": {2, 2},
		"product": {nan, 24}, "change": {-2, -2}, "deviation": {math.Sqrt(1.25), 1}, "median": {3, 3}, "p75": {3.75, 3},
	} {
		requireClose(t, want.double, reduce(reducers()[name], nan, 4, 1, nan, 3, 2), name)
		require.Equal(t, want.long, reducers()[name].Longs([]int64{4, 1, 3, 2}), name)
	}
}

func TestAReductionMayComeInPieces(t *testing.T) {
	r := gtstest.Rand(1)
	for name, reducer := range reducers() {
		for range 300 {
			values := make([]float64, 2+r.IntN(6))
			for i := range values {
				values[i] = gtstest.Pick(r, math.NaN(), r.NormFloat64(), r.NormFloat64())
			}
			var earlier, later State
			cut := 1 + r.IntN(len(values)-1)
			reducer.Add(&earlier, values[:cut])
			reducer.Add(&later, values[cut:])
			reducer.Join(&earlier, &later)
			requireClose(t, reduce(reducer, values...), reducer.Result(&earlier), "%s of %v, cut at %d", name, values, cut)
		}
	}
}

// inMemory is a source whose blocks have random sizes.
type inMemory struct {
	series []gts.Points
	seed   int
	// seen, if set, is called with each block.
	seen func()
}

func (m inMemory) Batches(series []int) (batches []Batch) {
	for some := range slices.Chunk(series, 7) {
		batches = append(batches, memoryBatch{inMemory: m, numbers: some})
	}
	return batches
}

type memoryBatch struct {
	inMemory
	numbers []int
}

func (memoryBatch) Pause(_ context.Context, wait func() error) error { return wait() }

func (m memoryBatch) Read(_ context.Context, span gts.Span, visit func(int, *gts.Points) error) error {
	r := gtstest.Rand(m.seed)
	for _, i := range m.numbers {
		for left := m.series[i].Within(span); left.Len() > 0; {
			cut := max(0, left.Len()-1-r.IntN(40))
			if m.seen != nil {
				m.seen()
			}
			if err := visit(i, new(left.Slice(cut, left.Len()))); err != nil {
				return err
			}
			left = left.Slice(0, cut)
		}
	}
	return nil
}

func randomSeries(r *rand.Rand, n int, length int64) (all []gts.Points, members []int) {
	for i := range n {
		var c gts.Points
		for t, end := r.Int64N(length), r.Int64N(2*length); t < min(end, length); t += 1 + r.Int64N(gtstest.Pick(r, 3, length/4)) {
			c.Append(&gts.Point{Time: t, Value: gtstest.Pick(r, gts.Long(1+r.Int64N(2)), gts.Double(0.5+r.Float64()), gts.String("skipped"))})
		}
		all, members = append(all, c), append(members, i)
	}
	return all, members
}

// plainDownsample holds every bucket's values.
func plainDownsample(c *gts.Points, d *Downsample) (out gts.Points) {
	buckets := map[int64][]float64{}
	for i, t := range c.Times {
		if start := d.Grid.Start(d.Grid.Index(t)); IsNumber(c, i) && d.Span.Contains(t) && d.Span.Contains(start) {
			buckets[start] = append(buckets[start], Float(c, i))
		}
	}
	for _, start := range slices.Sorted(maps.Keys(buckets)) {
		AppendFloat(&out, start, reduce(d.Reducer, buckets[start]...))
	}
	return out
}

// A group larger than a wave is folded, and the smaller ones around it are merged.
func TestAStreamedRunGivesWhatHoldingEverythingDoes(t *testing.T) {
	r, names := gtstest.Rand(2), slices.Sorted(maps.Keys(reducers()))
	series, members := randomSeries(r, largestWave+300, 200)
	groups := [][]int{members[:3], members[3 : largestWave+200], {}, members[largestWave+200:]}
	engine := NewEngine(DefaultLimits(), 3, 1, time.Now)
	for seed, name := range slices.Concat(names, names) {
		window := gts.Span{First: r.Int64N(20), Last: 170 + r.Int64N(30)}
		d := &Downsample{Grid: Steps{r.Int64N(500), 1 + r.Int64N(20)}, Reducer: reducers()[gtstest.Pick(r, names...)], Span: window}
		p := &Plan{Window: window, Downsample: d, Reducer: reducers()[name], Gap: Gap(r.IntN(4)), Range: gts.Span{First: 40, Last: 150}}
		job, ctx := engine.Begin(t.Context(), "app", new(memory.Lease))
		results, err := job.Run(ctx, p, inMemory{series: series, seed: seed}, groups)
		require.NoError(t, err)
		held := 0
		for i, group := range groups {
			var columns []gts.Points
			for _, member := range group {
				columns = append(columns, plainDownsample(&series[member], d))
			}
			want, _ := Merge(columns, p.Range, &p.Reducer, p.Gap, func(int) error { return nil })
			require.Equal(t, want.Times, results[i].Points.Times, name)
			for j := range want.Times {
				if v := Float(&want, j); !math.IsInf(v, 0) {
					requireClose(t, v, Float(&results[i].Points, j), name)
				}
			}
			held += want.Len()
		}
		require.EqualValues(t, held, engine.Held())
		job.End()
	}
}

func TestMemoryFollowsTheResult(t *testing.T) {
	peak := func(series, step int) int64 {
		var c gts.Points
		for t := 0; t < 2000; t += step {
			AppendLong(&c, int64(t), 1)
		}
		_, members := randomSeries(gtstest.Rand(3), series, 4)
		engine, most, all := NewEngine(DefaultLimits(), 1, 1, time.Now), new(atomic.Int64), gts.Span{Last: 1999}
		job, ctx := engine.Begin(t.Context(), "app", new(memory.Lease))
		defer job.End()
		source := inMemory{series: slices.Repeat([]gts.Points{c}, series), seen: func() { most.Store(max(most.Load(), engine.Held())) }}
		p := &Plan{Window: all, Range: all, Reducer: Sum(), Downsample: &Downsample{Grid: Steps{Length: 200}, Reducer: Sum(), Span: all}}
		results, err := job.Run(ctx, p, source, [][]int{members})
		require.NoError(t, err)
		require.InDelta(t, series*200/step, Float(&results[0].Points, 9), 0)
		return most.Load()
	}
	base := peak(largestWave, 200)
	require.InEpsilon(t, base, peak(largestWave, 2), 0.01)
	require.InEpsilon(t, base, peak(20*largestWave, 200), 0.01)
}

func TestAWideWaveGivesTheSameBitsAndKeepsWithinTheLimit(t *testing.T) {
	series, members := randomSeries(gtstest.Rand(5), 3*largestWave, 40)
	all := gts.Span{Last: 39}
	run := func(wide bool, bucketLength, limit int64) (results []Result, waves int) {
		limits := DefaultLimits()
		limits.Points = limit
		lease := new(memory.Lease)
		job, ctx := NewEngine(limits, 2, 1, time.Now).Begin(t.Context(), "app", lease)
		defer job.End()
		d := &Downsample{Grid: Steps{Length: bucketLength}, Reducer: Mean(), Span: gts.Span{Last: 99}}
		p := &Plan{Window: all, Range: all, Reducer: Sum(), Downsample: d, WideWaves: wide}
		source := countingWaves{Source: inMemory{series: series}, waves: &waves}
		results, err := job.Run(ctx, p, source, [][]int{members[:1], members[1:9], members[9:]})
		require.NoError(t, err)
		require.Less(t, lease.Bytes(), int64(2<<20))
		return results, waves
	}
	const plenty = 20_000_000
	want, waves := run(false, 10, plenty)
	require.Equal(t, 3, waves)
	for limit, wantWaves := range map[int64]int{plenty: 1, 150_000: 2, 20_000: 3} {
		got, waves := run(true, 10, limit)
		require.Equal(t, want, got)
		require.Equal(t, wantWaves, waves)
	}
	_, waves = run(true, 1, plenty)
	require.Equal(t, 3, waves, "with many buckets")
}

type countingWaves struct {
	Source
	waves *int
}

func (c countingWaves) Batches(series []int) []Batch {
	*c.waves++
	return c.Source.Batches(series)
}

func TestSlide(t *testing.T) {
	r := gtstest.Rand(4)
	for range 100 {
		var c gts.Points
		var values []float64
		for t := range int64(30) {
			values = append(values, gtstest.Pick(r, r.Float64(), r.Float64(), 1e300, math.NaN()))
			AppendFloat(&c, t, values[t])
		}
		width := 1 + r.IntN(9)
		got := Slide(&c, Mean(), func(i int) int { return i + 1 - width }, -1)
		for i := range values {
			want := -1.0
			if i+1 >= width {
				want = reduce(Mean(), values[i+1-width:i+1]...)
			}
			requireClose(t, want, Float(&got, i))
		}
	}
}

func TestADayWithoutAMidnight(t *testing.T) {
	zone, err := time.LoadLocation("America/Sao_Paulo")
	require.NoError(t, err)
	days := Calendar{Origin: time.Date(2017, 1, 1, 0, 0, 0, 0, zone), Days: 1}
	for moment, want := range map[string]string{
		"2017-10-15T12:00:00-02:00": "2017-10-15T01:00:00-02:00",
		"2017-10-14T23:30:00-03:00": "2017-10-14T00:00:00-03:00",
	} {
		at, _ := time.Parse(time.RFC3339, moment)
		require.Equal(t, want, time.UnixMicro(days.Start(days.Index(at.UnixMicro()))).In(zone).Format(time.RFC3339))
	}
}

func TestALongJobDoesNotHoldUpABriefOne(t *testing.T) {
	engine := NewEngine(DefaultLimits(), 1, 1, time.Now)
	long, ctx := engine.Begin(t.Context(), "app", new(memory.Lease))
	long.began = long.began.Add(-time.Hour)
	working, ended := make(chan struct{}), make(chan error)
	go func() {
		ended <- long.Parallel(ctx, 1, func(*Worker, int) error { close(working); <-ctx.Done(); return ctx.Err() })
	}()
	<-working
	brief, briefly := engine.Begin(t.Context(), "app", new(memory.Lease))
	brief.began = brief.began.Add(time.Hour)
	require.NoError(t, brief.Parallel(briefly, 3, func(*Worker, int) error { return nil }))
	require.Equal(t, 1, engine.long.Taken("app"))
	long.End()
	require.ErrorIs(t, <-ended, context.Canceled)
}

func TestAJobStaysBriefLongerWhileItIsAlone(t *testing.T) {
	now := time.Now()
	engine := NewEngine(DefaultLimits(), 1, 1, func() time.Time { return now })
	job, _ := engine.Begin(t.Context(), "app", new(memory.Lease))
	defer job.End()
	now = now.Add(turnAlone)
	require.True(t, job.isBrief())
	other, _ := engine.Begin(t.Context(), "other", new(memory.Lease))
	require.False(t, job.isBrief())
	other.End()
	require.True(t, job.isBrief())
	now = now.Add(1)
	require.False(t, job.isBrief())
}

func TestPointsAreLeasedBesideWhatElseAQueryHolds(t *testing.T) {
	const series, points = 8 << 20, 100_000
	lease := memory.NewPool(1<<30, time.Minute).Lease(t.Context(), "app")
	defer lease.Release()
	job, ctx := NewEngine(DefaultLimits(), 1, 1, time.Now).Begin(t.Context(), "app", lease)
	defer job.End()
	require.NoError(t, lease.Grow(ctx, series))
	require.NoError(t, job.Hold(points))
	require.GreaterOrEqual(t, lease.Bytes(), int64(series+points*pointBytes))
}
