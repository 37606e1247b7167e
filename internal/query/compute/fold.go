package compute

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// fold gives what Merge does for columns of doubles that share a grid, but takes them one at a time and keeps none.
type fold struct {
	reducer *Reducer
	gap     Gap
	times   []int64
	states  []State
	// present marks the buckets in which a column has a point of its own.
	present []bool
	value   [1]float64
}

func newFold(p *Plan) *fold {
	first, n := p.Downsample.bucketsIn(p.Range)
	f := &fold{reducer: &p.Reducer, gap: p.Gap, times: make([]int64, n), states: make([]State, n), present: make([]bool, n)}
	for i := range f.times {
		f.times[i] = p.Downsample.Grid.Start(first + int64(i))
	}
	return f
}

func (f *fold) add(c *gts.Points) {
	if c.Len() == 0 {
		return
	}
	value := f.value[:]
	bucket, _ := slices.BinarySearch(f.times, c.Times[0])
	next := 0 // the first point that is not before the bucket
	for ; bucket < len(f.times) && f.times[bucket] <= c.Span().Last; bucket++ {
		t := f.times[bucket]
		for c.Times[next] < t {
			next++
		}
		switch {
		case c.Times[next] == t:
			value[0] = Float(c, next)
			f.present[bucket] = true
		case f.gap == GapNothing:
			continue
		default:
			value[0] = f.gap.floatAt(c, next, t)
		}
		f.reducer.Add(&f.states[bucket], value)
	}
}

func (f *fold) result() (out gts.Points) {
	for i, t := range f.times {
		if f.present[i] {
			AppendFloat(&out, t, f.reducer.Result(&f.states[i]))
		}
	}
	return out
}
