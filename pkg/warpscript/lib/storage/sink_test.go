package storage_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// twoWays runs scripts with the standard library, and with one whose BUCKETIZE has no sink.
type twoWays struct {
	t              *testing.T
	sinking, plain *ws.Library
	limits         ws.Limits
	// sinks counts those that BUCKETIZE has given.
	sinks int
	// anyRefused says that several series may be refused. Which of them FETCH meets first is not promised.
	anyRefused bool
}

func newTwoWays(t *testing.T) *twoWays {
	w := &twoWays{t: t, sinking: lib.Standard(), plain: lib.Standard(), limits: ws.DefaultLimits()}
	w.plain.Lookup("BUCKETIZE").Sink = nil
	bucketize := w.sinking.Lookup("BUCKETIZE")
	sinkOf := bucketize.Sink
	bucketize.Sink = func(rehearsal *ws.Stack, fetched *ws.Sunk) ws.Sink {
		sink := sinkOf(rehearsal, fetched)
		if sink != nil {
			w.sinks++
		}
		return sink
	}
	return w
}

// run returns the error of a script, and a text of all else that can be seen of it.
func (w *twoWays) run(library *ws.Library, storage ws.Storage, script string) (seen, failure string) {
	s := ws.NewStack(w.t.Context(), &ws.Env{Library: library, Limits: w.limits, Storage: storage})
	var out strings.Builder
	if err := s.Run(script); err != nil {
		failure = err.Error()
	}
	if before, _, refused := strings.Cut(failure, "finds that"); refused && w.anyRefused {
		failure = before
	}
	if !strings.Contains(failure, "FETCH") { // or else it depends on how far the other batches have come
		fmt.Fprintln(&out, s.Fetched, "points")
	}
	fmt.Fprintln(&out, s.Ops, "operations")
	for _, v := range s.Top(s.Depth()) {
		describe(&out, v.Any())
	}
	return out.String(), failure
}

func describe(out *strings.Builder, v any) {
	switch v := v.(type) {
	case *ws.List:
		for _, item := range v.Items {
			describe(out, item)
		}
		fmt.Fprintln(out, "in a list of", len(v.Items))
	case *ws.Series:
		fmt.Fprintln(out, v.Class, v.Labels, v.Attributes, v.ReplacesSource(), v.Buckets, v.Kind, v.Ends)
		fmt.Fprintln(out, v.Ticks, v.Bits, v.Texts, v.Positions, v.Elevations)
	default:
		fmt.Fprintln(out, ws.TypeOf(v))
	}
}

// compare requires the same of both ways, and returns their error and whether there was a sink.
func (w *twoWays) compare(storage ws.Storage, script string) (failure string, sank bool) {
	w.t.Helper()
	before := w.sinks
	want, wantFailure := w.run(w.plain, storage, script)
	got, failure := w.run(w.sinking, storage, script)
	require.Equal(w.t, wantFailure, failure, script)
	require.NotContains(w.t, failure, "internal error", script)
	require.Equal(w.t, want, got, script)
	return failure, w.sinks > before
}

// randomPoints returns a series of one of many sorts, from about origin.
func randomPoints(r *rand.Rand, origin int64) (points gts.Points) {
	long := func() gts.Value { return gts.Long(r.Int64N(200) - 100) }
	double := func() gts.Value { return gts.Double(r.NormFloat64()) }
	odd := func() gts.Value {
		return gts.Double(gtstest.Pick(r, math.NaN(), math.Float64frombits(gts.StaleBits), math.Inf(1), math.Copysign(0, -1), 0))
	}
	huge := func() gts.Value { return gts.Long(int64(r.Uint64())) }
	text := func() gts.Value { return gts.Value{Kind: gts.KindString, Bytes: fmt.Append(nil, r.IntN(20))} }
	boolean := func() gts.Value { return gts.Bool(r.IntN(2) == 0) }
	sort := gtstest.Pick(r, [][2]func() gts.Value{{long, long}, {double, double}, {long, double}, {double, long}, {double, odd}, {long, odd}, {long, huge}}...)
	if r.IntN(8) == 0 {
		sort = gtstest.Pick(r, [][2]func() gts.Value{{text, text}, {boolean, boolean}, {huge, double}, {long, text}}...)
	}
	placed := r.IntN(5) == 0
	t := origin + r.Int64N(50)
	for range gtstest.Pick(r, 0, 1, 5, 40, 90) {
		t += gtstest.Pick[int64](r, 1, 1, 2, 3, 25)
		p := gts.Point{Time: t, Value: sort[0]()}
		if r.IntN(12) == 0 {
			p.Value = sort[1]()
		}
		if placed && r.IntN(10) == 0 {
			p.Position, p.HasPosition = gts.Position(r.Uint64()), true
		}
		if placed && r.IntN(10) == 0 {
			p.Elevation, p.HasElevation = r.Int64N(1000), true
		}
		points.Append(&p)
	}
	return points
}

func randomFetch(r *rand.Rand, origin int64) string {
	end := origin + 200 + r.Int64N(500)
	if r.IntN(2) == 0 {
		function := gtstest.Pick(r, "FETCH", "FETCH", "FETCH", "FETCH", "FETCHDOUBLE", "FETCHLONG", "FETCHSTRING", "FETCHBOOLEAN")
		return fmt.Sprintf("[ 't' 'c' {} %d %d ] %s", end, gtstest.Pick(r, 1000, 200, -30), function)
	}
	search := gtstest.Pick(r, "'class' 'c' 'labels' {}", "'selectors' [ 'c{}' 'c{}' ]", "'selector' 'c{}' 'gskip' 1")
	option := gtstest.Pick(r, "", "'keepempty' true", "'count' 20", "'skip' 3", "'step' 2", "'timestep' 4", "'boundary.pre' 2", "'showuuid' true")
	return fmt.Sprintf("{ 'token' 't' %s 'end' %d 'timespan' %d %s } FETCH", search, end, gtstest.Pick(r, 1000, 200), option)
}

func randomBucketizer(r *rand.Rand) string {
	if r.IntN(3) == 0 {
		return gtstest.Pick(r, "true bucketizer.sd", "'-' bucketizer.join", "80 bucketizer.percentile", "360 bucketizer.mean.circular")
	}
	return "bucketizer." + gtstest.Pick(r, strings.Fields("sum mean min max first last count median mad rms and or mean.exclude-nulls")...)
}

func randomScript(r *rand.Rand, origin int64) string {
	last := gtstest.Pick(r, 0, 0, origin+r.Int64N(700), math.MaxInt64)
	span := gtstest.Pick[int64](r, 1, 7, 7, 30, 30, 1000, math.MaxInt64, 0, -1)
	count := gtstest.Pick(r, 0, 0, 0, 1, 4, 50)
	fetch, bucketizer := randomFetch(r, origin), randomBucketizer(r)
	script := gtstest.Pick(r,
		fmt.Sprintf("[ %s %s %d %d %d ] BUCKETIZE", fetch, bucketizer, last, span, count),
		fmt.Sprintf("%s\n// a comment\n[ SWAP %s %d %d %d ] BUCKETIZE", fetch, bucketizer, last, span, count),
		fmt.Sprintf("%s 'b' STORE %d 'last' STORE %s [ SWAP $b $last %d 1 * %d us ] BUCKETIZE", bucketizer, last, fetch, span, count),
		fmt.Sprintf("%s %s %d %d %d 5 ->LIST BUCKETIZE", fetch, bucketizer, last, span, count),
	)
	return fmt.Sprintf(gtstest.Pick(r, "%s", "7 <%% %s %%> EVAL", "%s [ SWAP [] reducer.count ] REDUCE"), script)
}

func TestASinkChangesNothingThatAScriptCanSee(t *testing.T) {
	const rounds = 2500
	w := newTwoWays(t)
	w.limits.Buckets = 400
	failures := 0
	for seed := range rounds {
		r := gtstest.Rand(seed)
		origin := gtstest.Pick[int64](r, 1000, 1000, 1000, -150, -5000, math.MinInt64+2000, math.MaxInt64-3000)
		stored := &batches{blockPoints: gtstest.Pick(r, 1, 6, 100), batchSeries: 1 + r.IntN(3)}
		for range 1 + r.IntN(4) {
			stored.series = append(stored.series, randomPoints(r, origin))
		}
		storage := gtstest.Pick[ws.Storage](r, stored, stored, unbatched{inner: stored})
		script := randomScript(r, origin)
		w.anyRefused = len(stored.series) > 1
		failure, sank := w.compare(storage, script)
		require.True(t, sank, script)
		if failure != "" {
			failures++
		}
	}
	require.InDelta(t, 0.3, float64(failures)/rounds, 0.2, "some scripts must fail, and most must not")
}

// ramps returns series of longs at ticks from 1.
func ramps(series, points int) *batches {
	var ramp gts.Points
	for t := range int64(points) {
		ramp.Append(&gts.Point{Time: t + 1, Value: gts.Long(t)})
	}
	b := &batches{blockPoints: 1024, batchSeries: 8}
	for range series {
		b.series = append(b.series, ramp)
	}
	return b
}

const fetchAll = "[ 't' 'c' {} 1000000 1000000 ] FETCH "

func TestFetchedSeriesThatHaveAnotherUseKeepTheirPoints(t *testing.T) {
	w := newTwoWays(t)
	for _, script := range []string{
		fetchAll + "DUP [ SWAP bucketizer.sum 9 3 0 ] BUCKETIZE",
		fetchAll + "'g' STORE [ $g bucketizer.sum 9 3 0 ] BUCKETIZE $g",
		fetchAll + "[ [] bucketizer.sum 9 3 0 ] BUCKETIZE",
		fetchAll + "[ SWAP NEWGTS bucketizer.sum 9 3 1 ] BUCKETIZE",
		fetchAll + "[ SWAP NULL 9 3 0 ] BUCKETIZE",
		fetchAll + "[ SWAP <% SIZE %> 9 3 0 ] BUCKETIZE",
		fetchAll + "[ SWAP bucketizer.sum 9 3 0 ]",
		fetchAll + "[ SWAP bucketizer.sum 9 3 'none' ] BUCKETIZE",
		fetchAll + "[ SWAP bucketizer.sum $unset 3 0 ] BUCKETIZE",
		fetchAll + "[ SWAP bucketizer.sum 9 0 / 3 0 ] BUCKETIZE",
		fetchAll + "[ SWAP bucketizer.sum 9 3 0 ] 'unclosed BUCKETIZE",
		fetchAll + "[ SWAP bucketizer.summ 9 3 0 ] BUCKETIZE",
		"<% 0 GET %> 'BUCKETIZE' DEF " + fetchAll + "[ SWAP bucketizer.sum 9 3 0 ] BUCKETIZE",
		"<% " + fetchAll + "%> EVAL DUP [ SWAP bucketizer.sum 9 3 0 ] BUCKETIZE",
		"[ [ 't' 'c' {} 9 9 ] 'FETCH' EVAL bucketizer.sum 9 3 0 ] BUCKETIZE",
		"[ [ 't' 'c' {} 9 9 ] 'FETCH' FUNCREF EVAL bucketizer.sum 9 3 0 ] BUCKETIZE",
		"[ { 'token' 't' 'selector' 'c{}' 'end' 9 'count' 9 'typeattr' 'a' } FETCH bucketizer.sum 9 3 0 ] BUCKETIZE",
	} {
		_, sank := w.compare(ramps(2, 9), script)
		require.False(t, sank, script)
	}
}

func TestLimitsStopAScriptAtTheSamePlaceWithASink(t *testing.T) {
	const script = "1 2 3 4 5 6 7 8 9 " + fetchAll + "[ SWAP bucketizer.sum 9 3 0 1 1 1 * * * ] BUCKETIZE"
	w := newTwoWays(t)
	for _, limit := range []*int64{&w.limits.Ops, &w.limits.Depth, &w.limits.Fetch, &w.limits.Series, &w.limits.Buckets} {
		w.limits = ws.DefaultLimits()
		for *limit = 1; ; *limit++ {
			if failure, sank := w.compare(ramps(2, 9), script); failure == "" {
				require.True(t, sank)
				require.Greater(t, *limit, int64(1))
				break
			}
		}
	}
}

func TestASinkNeedsMemoryForTheBucketsAlone(t *testing.T) {
	w := newTwoWays(t)
	w.limits.Memory = 1 << 20
	for script, stored := range map[string]*batches{
		"[ " + fetchAll + "bucketizer.mean 0 1000 0 ] BUCKETIZE":             ramps(1, 200_000),
		fetchAll + "[ SWAP bucketizer.median 1 s 1 ms 1000 ] BUCKETIZE":      ramps(1, 200_000),
		fetchAll + "[ SWAP bucketizer.max NOW NOW 1 ] BUCKETIZE":             ramps(100, 2000),
		"<% " + fetchAll + "[ SWAP bucketizer.sum 0 0 2 ] BUCKETIZE %> EVAL": ramps(100, 2000),
	} {
		_, failure := w.run(w.plain, stored, script)
		require.Contains(t, failure, "1 MiB", script)
		seen, failure := w.run(w.sinking, stored, script)
		require.Empty(t, failure, script)
		require.Contains(t, seen, "200000 points", script)
	}
}

func TestWhatASinkHasMadeIsForItsOwnCallAlone(t *testing.T) {
	env := &ws.Env{Library: lib.Standard(), Limits: ws.DefaultLimits(), Storage: ramps(1, 9)}
	s := ws.NewStack(t.Context(), env)
	env.Called = func(f *ws.Function) {
		if f.Name == "bucketizer.sum" {
			s.Within(-time.Second, func() {})
		}
	}
	require.ErrorContains(t, s.Run(fetchAll+"[ SWAP bucketizer.sum 9 3 0 ] BUCKETIZE"), "time box")
	require.ErrorContains(t, s.Run("bucketizer.max 9 3 0 ] BUCKETIZE"), "SUNK")
}
