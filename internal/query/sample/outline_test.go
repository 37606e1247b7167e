package sample

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

// outlineOf takes points that are the newest first.
func outlineOf(most int, all []gts.Point) (kept []gts.Point, shift uint, reduced int64) {
	o := Outline{Most: most}
	for _, p := range all {
		p.Bytes = slices.Clone(p.Bytes)
		o.Add(&p)
		clear(p.Bytes) // as a reader reuses its memory
	}
	shift, reduced = o.shift, o.Reduced()
	o.Finish(func(p *gts.Point) { kept = append(kept, *p) })
	return kept, shift, reduced
}

// extremes returns the first and last time and the least and greatest number of each slice.
func extremes(points []gts.Point, shift uint) map[int64][4]float64 {
	all := map[int64][4]float64{}
	for _, p := range points {
		e, known := all[p.Time>>shift]
		if !known {
			e = [4]float64{float64(p.Time), 0, math.MaxFloat64, -math.MaxFloat64}
		}
		if e[1] = float64(p.Time); !math.IsNaN(numberOf(&p)) {
			e[2], e[3] = min(e[2], numberOf(&p)), max(e[3], numberOf(&p))
		}
		all[p.Time>>shift] = e
	}
	return all
}

func TestAnOutlineKeepsTheExtremesOfEverySlice(t *testing.T) {
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		most, byTime := MinOutline+r.IntN(200), map[int64]gts.Point{}
		for range r.IntN(2000) >> r.IntN(5) {
			values := []gts.Value{gts.Long(r.Int64N(100) - 50), gts.Double(r.NormFloat64()), gts.Double(math.NaN()), gts.String("text")}
			p := gts.Point{Time: int64(r.Uint64()) >> (seed % 56), Value: values[r.IntN(1+int(seed%4))]}
			byTime[p.Time] = p
		}
		var all []gts.Point
		for _, at := range slices.Backward(slices.Sorted(maps.Keys(byTime))) {
			all = append(all, byTime[at])
		}
		kept, shift, reduced := outlineOf(most, all)
		if len(all) <= most {
			require.Equal(t, all, kept)
			require.Zero(t, reduced)
			continue
		}
		require.EqualValues(t, len(all), reduced)
		require.LessOrEqual(t, len(kept), most)
		require.Greater(t, len(extremes(all, shift-1)), most/perSlice, "narrower slices would have fitted")
		require.Equal(t, extremes(all, shift), extremes(kept, shift), "seed %d", seed)
		for i, p := range kept {
			require.Equal(t, byTime[p.Time], p)
			require.True(t, i == 0 || kept[i-1].Time > p.Time)
		}
	}
}

func TestAnOutlineKeepsABriefEventAndBoundsItsText(t *testing.T) {
	var doors, pages []gts.Point
	for at := int64(10_000); at > 0; at-- {
		doors = append(doors, gts.Point{Time: at, Value: gts.Bool(at == 4321)})
	}
	kept, _, _ := outlineOf(40, doors)
	require.Contains(t, kept, gts.Point{Time: 4321, Value: gts.Bool(true)})

	for at := range int64(200) {
		pages = append(pages, gts.Point{Time: -at, Value: gts.String(strings.Repeat(string(rune('a'+at%26)), gts.MaxValueBytes))})
	}
	kept, _, reduced := outlineOf(1000, pages)
	require.EqualValues(t, 200, reduced)
	require.LessOrEqual(t, len(kept)*gts.MaxValueBytes, maxOutlineBytes)
}
