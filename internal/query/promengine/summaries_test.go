package promengine

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/util/annotations"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/storage/cells"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

func windowFor(t *testing.T, query string, g grid) *window {
	expression, err := parser.NewParser(parser.Options{}).ParseExpr(query)
	require.NoError(t, err)
	return windowOf(expression, g, 300)
}

// slideOver gives a new slider some blocks, the newest first. With standIns it offers their summaries, and says how many were taken.
func slideOver(w *window, blocks []gts.Points, standIns standIns) (s *slider, summarized int) {
	s = new(slider)
	s.reset(w, w.newFunction(new(annotations.Annotations)))
	for _, block := range slices.Backward(blocks) {
		stored, hasSummary := encoder.Summarize(&block)
		summary := cells.Summary{Summary: stored, Span: block.Span(), LeastStep: math.MaxInt64}
		for i := 1; i < block.Len(); i++ {
			summary.LeastStep = min(summary.LeastStep, block.Times[i]-block.Times[i-1])
		}
		taken, more := false, true
		if hasSummary && standIns != nil {
			taken, more = s.addSummary(0, &summary, standIns)
		}
		if taken {
			summarized++
		} else {
			more = s.add(0, &block)
		}
		if !more {
			break
		}
	}
	s.finish()
	return s, summarized
}

// randomBlocks returns those of a counter of longs or doubles, with a few resets, stale markers and points that share a millisecond.
func randomBlocks(r *rand.Rand) []gts.Points {
	blocks := make([]gts.Points, 40)
	var at, count int64
	for i := range blocks {
		for range 1 + r.IntN(8) {
			at += gtstest.Pick[int64](r, 300, 1000, 1000, 4000, 4000, 4000, 9100, 9100, 9100, 9100)
			count += r.Int64N(10)
			p := gts.Point{Time: at, Value: gts.Long(count)}
			switch {
			case r.IntN(40) == 0:
				count = -20
			case r.IntN(60) == 0:
				p.Value = gts.Value{Kind: gts.KindDouble, Bits: gts.StaleBits}
			case i%2 == 0:
				p.Value = gts.Double(float64(count) + 0.25)
			}
			blocks[i].Append(&p)
		}
	}
	return blocks
}

func TestSummariesGiveWhatThePointsDo(t *testing.T) {
	for _, function := range []string{
		"sum_over_time", "avg_over_time", "min_over_time", "max_over_time", "count_over_time", "first_over_time", "last_over_time",
		"present_over_time", "rate", "increase", "delta",
	} {
		used := 0
		for seed := range 200 {
			r := gtstest.Rand(seed)
			blocks := randomBlocks(r)
			query := fmt.Sprintf("%s(c[%dms] offset %dms)", function, 1+r.IntN(500), 1+r.IntN(50))
			w := windowFor(t, query, grid{first: r.Int64N(600), step: 1 + r.Int64N(300), steps: 1 + r.Int64N(6)})
			want, _ := slideOver(w, blocks, nil)
			got, summarized := slideOver(w, blocks, w.standIns())
			require.Equal(t, want.values, got.values, "%s, seed %d", query, seed)
			used += summarized
		}
		require.Greater(t, used, 200, function)
	}
}

func TestASumOfSummariesThatCancelsOutIsNotTrusted(t *testing.T) {
	block := func(first int64, values ...float64) (ps gts.Points) {
		for i, v := range values {
			ps.Append(&gts.Point{Time: (first + int64(i)) * 1000, Value: gts.Double(v)})
		}
		return ps
	}
	w := windowFor(t, "avg_over_time(c[1s])", grid{first: 100, step: 1, steps: 1})
	for other, isInexact := range map[float64]bool{5: false, -1e17: true, math.Inf(1): true} {
		s, summarized := slideOver(w, []gts.Points{block(1, 1e17, 1, 1), block(10, other)}, w.standIns())
		require.Equal(t, 1, summarized)
		require.Equal(t, isInexact, s.isInexact, other)
	}
}
