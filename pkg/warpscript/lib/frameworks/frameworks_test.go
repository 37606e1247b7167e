package frameworks_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/wstest"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// run returns the series in the list that a script leaves, given $in.
func run(r *wstest.Runner, in any, script string) (all []*ws.Series) {
	s := ws.NewStack(r.Context(), &r.Env)
	s.Store("in", ws.SlotOf(in))
	require.NoError(r, s.Run(script), script)
	for _, item := range s.Pop().(*ws.List).Items {
		all = append(all, item.(*ws.Series))
	}
	return all
}

// wander returns a series of whole doubles, which add up exactly in any order, with some places.
func wander(rng *rand.Rand, n, spread int) *ws.Series {
	g, tick := &ws.Series{}, int64(0)
	for range n {
		tick += 1 + int64(rng.IntN(spread))
		p := ws.NewPoint(tick, ws.DoubleScalar(float64(rng.IntN(200)-50)))
		if rng.IntN(4) > 0 {
			p.Position, p.Elevation = gts.PositionOf(rng.Float64()*40, rng.Float64()*40), int64(rng.IntN(500))
		}
		g.Append(p)
	}
	return g
}

func TestWideWindowsGiveWhatEachGivesAlone(t *testing.T) {
	r, g := runner(t), wander(gtstest.Rand(1), 700, 5)
	for _, mapper := range []string{
		"mapper.sum", "mapper.mean", "mapper.min", "mapper.max", "mapper.rms", "true mapper.sd", "mapper.median", "30 'type8' mapper.percentile", "mapper.highest",
		"mapper.lowest", "mapper.hdist", "mapper.vdist", "149 mapper.eq", "1000 mapper.mean.circular", "mapper.or",
	} {
		for _, window := range []string{"300 20 0 1", "-900 -200 -700 3", "max.tick.sliding.window 0 0 2"} {
			slid := run(r, g, "[ $in "+mapper+" "+window+" ] MAP")[0]
			var pre, post int
			if _, err := fmt.Sscan(window, &pre, &post); err != nil {
				pre = g.Len()
			}
			for i := 0; i < slid.Len(); i += 23 {
				got := slid.At(i)
				at, _ := slices.BinarySearch(g.Ticks, got.Tick)
				from, to := max(at-pre, 0), min(at+post+1, g.Len())
				if pre < 0 {
					from, _ = slices.BinarySearch(g.Ticks, got.Tick+int64(pre))
					to, _ = slices.BinarySearch(g.Ticks, got.Tick-int64(post)+1)
				}
				want := run(r, g.View(from, to), "[ $in "+mapper+" 10000 10000 1 ] BUCKETIZE")[0].At(0) // which goes point by point
				require.InDelta(t, want.Value.Float(), got.Value.Float(), 1e-9*math.Abs(want.Value.Float()), "%s %s at %d", mapper, window, got.Tick)
				if !strings.HasSuffix(mapper, "dist") {
					require.Equal(t, [2]any{want.Position, want.Elevation}, [2]any{got.Position, got.Elevation}, "%s %s at %d", mapper, window, got.Tick)
				}
			}
		}
	}
}

func TestAHugeValueDoesNotSpoilLaterWindows(t *testing.T) {
	g := &ws.Series{}
	for i := range 1000 {
		g.Append(ws.NewPoint(int64(i), ws.DoubleScalar(map[int]float64{0: 1e300, 1: math.NaN()}[i]+1)))
	}
	require.InDelta(t, 500.0, run(runner(t), g, "[ $in mapper.sum 499 0 0 ] MAP")[0].Float(999), 0)
}

func TestBucketizeAgainstAModel(t *testing.T) {
	r, rng := runner(t), gtstest.Rand(2)
	for range 200 {
		g := wander(rng, rng.IntN(60), gtstest.Pick(rng, 1, 3, 40))
		if rng.IntN(2) == 0 {
			g.Positions, g.Elevations = nil, nil
		}
		last, span, count := int64(1+rng.IntN(300)), int64(1+rng.IntN(20)), int64(1+rng.IntN(40))
		want := map[int64]float64{}
		for i, tick := range g.Ticks {
			if tick <= last && tick > last-span*count {
				want[last-(last-tick)/span*span] += g.Float(i)
			}
		}
		g.Reverse()
		got := run(r, g, fmt.Sprint("[ $in bucketizer.sum ", last, " ", span, " ", count, " ] BUCKETIZE"))[0]
		require.Equal(t, want, byTick(got))
	}
}

func byTick(g *ws.Series) map[int64]float64 {
	values := map[int64]float64{}
	for i, tick := range g.Ticks {
		values[tick] += g.Float(i)
	}
	return values
}

// The shapes reach the three ways to find rows: none for equal ticks, a scan, and a heap for sparse ones.
func TestReduceAgainstAModel(t *testing.T) {
	r, rng := runner(t), gtstest.Rand(3)
	for _, shape := range []struct{ series, points, spread int }{{5, 50, 1}, {5, 50, 3}, {300, 10, 5000}} {
		var all []*ws.Series
		want, texts := map[int64]float64{}, map[int64][]string{}
		for range shape.series {
			g := wander(rng, shape.points, shape.spread)
			if g.Positions, g.Elevations = nil, nil; shape.spread > 1 {
				g.Append(g.At(g.Len() - 1))
			}
			for i, tick := range g.Ticks {
				if want[tick] += g.Float(i); i < shape.points {
					texts[tick] = append(texts[tick], g.Value(i).As(ws.String).Text)
				}
			}
			all = append(all, g)
		}
		sum := run(r, ws.ListOf(all), "[ $in [] reducer.sum ] REDUCE")[0]
		require.Equal(t, want, byTick(sum))
		require.True(t, slices.IsSorted(sum.Ticks))
		joined := run(r, ws.ListOf(all), "[ $in [] ' ' reducer.join ] REDUCE")[0]
		for tick, parts := range texts {
			require.Equal(t, strings.Join(parts, " "), joined.Texts[slices.Index(joined.Ticks, tick)])
		}
	}
}

func TestTheEndsOfTime(t *testing.T) {
	r, ends := runner(t), series("MINLONG MAXLONG", "1 2")
	r.Gives("["+ends+"mapper.sum -10 -10 0 ] MAP 0 GET VALUES", "[[1,2]]")
	r.Gives("["+ends+"bucketizer.sum MAXLONG MAXLONG 0 ] BUCKETIZE 0 GET VALUES", "[[2,1]]")
	r.Gives("[ ["+ends+ends+"] [] reducer.max ] REDUCE 0 GET VALUES", "[[1,2]]")
	r.Fails("["+ends+"bucketizer.sum 0 1 0 ] BUCKETIZE", "the limit is")
}

func TestMacrosMayChangeTheirInput(t *testing.T) {
	r, stored := runner(t), series("1 2 3", "4 1 7")+"'g' STORE "
	r.Gives(stored+"[ $g <% SIZE $g 9 NaN NaN NaN 9 ADDVALUE DROP 1 ->LIST %> ] MAP 0 GET VALUES", "[[1,1,1]]")
	for _, script := range []string{"[ $g @ 1 1 0 ] MAP", "[ $g @ 3 1 0 ] BUCKETIZE", "[ [ $g $g ] [] @ ] REDUCE"} {
		_, failure := r.Run(stored + strings.Replace(script, "@", "<% DROP $g RSORT 1 SHRINK DROP [ 1 ] %> MACROMAPPER", 1))
		require.Empty(t, failure)
	}
}

func TestLimits(t *testing.T) {
	r := runner(t)
	r.Env.Limits.Memory = 4 << 20
	buckets := "[ NEWGTS NULL 1 1 2000000 ] BUCKETIZE "
	r.Fails("[ "+buckets+"1 filler.value ] FILL", "memory")
	r.Fails("[ "+buckets+"<% DROP [ 1 ] %> ] MAP", "memory")
	r.Fails("1 2147483647 mapper.kernel.uniform", "memory")
	r.Fails("["+series("1", "1")+"<% %> 2147483647 1 MACROFILLER [ 2 ] ] FILL", "memory")
	r.Fails("mapper.sum 1 2000 <% DROP 0 0 STRICTMAPPER %> FOR", "nests deeper")
}

func TestSnapshotsRemakeTools(t *testing.T) {
	r := runner(t)
	for tool, want := range map[string]string{
		"mapper.sum": "[4,5]", "[ 1.0 2.0 ] mapper.dotproduct": "[6.0]", "mapper.sum 2 2 STRICTMAPPER": "[5]",
		"<% 7 GET SIZE 1 ->LIST %> MACROMAPPER": "[1,2]", "<% SIZE 1 ->LIST %> 2 2 STRICTMAPPER": "[2]",
	} {
		r.Gives(tool+" SNAPSHOT EVAL 'm' STORE ["+series("1 2", "4 1")+"$m 1 0 0 ] MAP 0 GET VALUES", "["+want+"]")
	}
	r.Gives("mapper.sum 3 mapper.add", `["3 mapper.add","'mapper.sum' FUNCREF"]`)
}

// FuzzTexts feeds the two parsers: of numbers in a language, and of selectors.
func FuzzTexts(f *testing.F) {
	env := runner(f).Env
	f.Add("-1.234,5E-3", "de-CH")
	f.Add("~a.*{k=v,j~%7B}{x=}", "")
	f.Fuzz(func(t *testing.T, text, language string) {
		s := ws.NewStack(t.Context(), &env)
		s.Store("text", ws.SlotOf(text))
		s.Store("language", ws.SlotOf(language))
		require.NoError(t, s.Run("["+series("1", "$text")+"$language mapper.parsedouble ] MAP"))
		if err := s.Run("[ [ NEWGTS ] [] $text filter.byselector ] FILTER"); err != nil {
			require.NotContains(t, err.Error(), "internal error")
		}
	})
}

// Numbers without places take a quicker way, so an elevation must change no value.
func TestBareSeriesGiveTheBitsOfPlacedOnes(t *testing.T) {
	r, rng := runner(t), gtstest.Rand(3)
	for range 600 {
		bare, placed := &ws.Series{}, &ws.Series{}
		longs, tick := rng.IntN(2) == 0, int64(1)
		for range gtstest.Pick(rng, 1, 20, 200) {
			tick += rng.Int64N(3)
			p := ws.NewPoint(tick, ws.DoubleScalar(gtstest.Pick(rng, rng.NormFloat64(), rng.NormFloat64(), 0, math.Copysign(0, -1))))
			switch {
			case longs:
				p.Value = ws.LongScalar(int64(rng.Uint64()) >> rng.IntN(64))
			case rng.IntN(50) == 0:
				p.Value = ws.DoubleScalar(math.NaN())
			}
			bare.Append(p)
			p.Elevation = 1
			placed.Append(p)
		}
		name := gtstest.Pick(rng, "sum", "mean", "min", "max", "first", "last", "count", "delta", "rate")
		script := fmt.Sprintf("[ $in mapper.%s %d %d 0 ] MAP", name, gtstest.Pick(rng, 0, 1, -4, 150), rng.IntN(2))
		if name != "delta" && name != "rate" && rng.IntN(2) == 0 {
			script = "[ $in bucketizer." + name + " 0 5 0 ] BUCKETIZE"
		}
		want, got := run(r, placed, script)[0], run(r, bare, script)[0]
		require.Equal(t, []any{want.Kind, want.Ticks, want.Bits}, []any{got.Kind, got.Ticks, got.Bits}, script)
	}
}
