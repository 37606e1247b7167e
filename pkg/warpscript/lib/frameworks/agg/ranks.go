package agg

import (
	"cmp"
	"math"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// nearRank is how close to a whole rank a position must be to count as it.
const nearRank = 1e-6

// ranking is points from to to-1 in the order of their values.
type ranking struct {
	order    []int
	from, to int
}

// ranked returns the points by value, then by tick. A window that has slid a little is mended, not sorted again.
func (w *Window) ranked() []int {
	r := Memo[ranking](w)
	compare := func(i, j int) int { return cmp.Or(w.compare(i, j), i-j) }
	if moved := max(w.From-r.from, r.from-w.From) + max(w.To-r.to, r.to-w.To); !w.Slides || moved > min(w.Size()/4, 256) {
		w.Stack.Fit(8 * w.Size())
		r.order = slices.Grow(r.order[:0], w.Size())
		for i := w.From; i < w.To; i++ {
			r.order = append(r.order, i)
		}
		slices.SortFunc(r.order, func(i, j int) int { w.Stack.Tick(); return compare(i, j) })
	} else {
		// The points between an old end and a new one have either come or gone.
		for _, ends := range [][2]int{{r.from, w.From}, {r.to, w.To}} {
			for i := min(ends[0], ends[1]); i < max(ends[0], ends[1]); i++ {
				if at, held := slices.BinarySearchFunc(r.order, i, compare); held {
					r.order = slices.Delete(r.order, at, at+1)
				} else {
					r.order = slices.Insert(r.order, at, i)
				}
			}
		}
	}
	r.from, r.to = w.From, w.To
	return r.order
}

// Median is the middle value as a double, or the mean of the two in the middle, with their place.
func Median(w *Window) ws.Point {
	w.needNumbers()
	order := w.ranked()
	low, high := w.At(order[(len(order)-1)/2]), w.At(order[len(order)/2])
	if len(order)%2 == 1 {
		return w.Placed(order[len(order)/2], w.Tick, low.Value.As(ws.Double))
	}
	return placeSumsOf(low).join(placeSumsOf(high)).mean(w.Tick, ws.DoubleScalar((low.Value.Float()+high.Value.Float())/2))
}

// Percentile is the quantile p, from 0 to 1, by one of Hyndman and Fan's nine definitions. The first and the third choose a
// point, and the others give a double between two.
func Percentile(p float64, definition int) Func {
	shift := [...]float64{3: -0.5, 5: 0.5, 6: p, 7: 1 - p, 8: (p + 1) / 3, 9: p/4 + 3.0/8}[definition]
	return func(w *Window) ws.Point {
		if w.Size() > 1 || (definition != 1 && definition != 3) {
			w.needNumbers()
		}
		order := w.ranked()
		at := func(rank float64) ws.Point { return w.At(order[min(max(int(rank), 1), len(order))-1]) }
		position := p*float64(len(order)) + shift
		rank := math.Floor(position)
		share := position - rank
		switch {
		case definition == 1:
			return at(math.Ceil(position))
		case definition == 3 && share < nearRank && int(rank)%2 == 0:
			return at(rank)
		case definition == 3:
			return at(rank + 1)
		case definition == 2 && share < nearRank:
			share = 0.5
		case definition == 2:
			share = 1
		}
		var q ws.Point
		if rank < 1 || int(rank) >= len(order) || share < nearRank {
			q = at(rank)
		} else if q = at(rank + 1); share <= 1-nearRank {
			return between(at(rank), q, share)
		}
		q.Value = q.Value.As(ws.Double)
		return q
	}
}

// between returns the point that lies a share of the way from a to b. What only one has of a place is kept.
func between(a, b ws.Point, share float64) ws.Point {
	mix := func(a, b float64) float64 { return float64((1-share)*a) + float64(share*b) }
	p := placeSumsOf(a).join(placeSumsOf(b)).mean(Round(mix(float64(a.Tick), float64(b.Tick))), ws.DoubleScalar(mix(a.Value.Float(), b.Value.Float())))
	if a.Position != ws.NoPosition && b.Position != ws.NoPosition {
		latA, lonA := a.Position.LatLon()
		latB, lonB := b.Position.LatLon()
		p.Position = gts.PositionOf(mix(latA, latB), mix(lonA, lonB))
	}
	if a.Elevation != ws.NoElevation && b.Elevation != ws.NoElevation {
		p.Elevation = Round(mix(float64(a.Elevation), float64(b.Elevation)))
	}
	return p
}

// madScratch is memory that MAD uses again.
type madScratch struct {
	longs   []int64
	doubles []float64
}

// MAD is the median distance from the median, at the median place. With longs each median is truncated.
func MAD(w *Window) ws.Point {
	w.needNumbers()
	w.Stack.Fit(16 * w.Size())
	scratch, p := Memo[madScratch](w), ws.NewPoint(w.Tick, ws.Scalar{})
	if w.Kind == ws.Long {
		p.Value = ws.LongScalar(deviation(keep(&scratch.longs, w, w.Bits, nil), cmp.Compare))
	} else {
		scratch.doubles = scratch.doubles[:0]
		for i := w.From; i < w.To; i++ {
			scratch.doubles = append(scratch.doubles, w.Float(i))
		}
		p.Value = ws.DoubleScalar(deviation(scratch.doubles, CompareDoubles))
	}
	if cells := keep(&scratch.longs, w, w.Positions, new(ws.NoPosition)); len(cells) > 0 {
		slices.Sort(cells)
		cell := func(i int) ws.Point { return ws.Point{Position: gts.Position(cells[i])} }
		p.Position = between(cell((len(cells)-1)/2), cell(len(cells)/2), 0.5).Position
	}
	if heights := keep(&scratch.longs, w, w.Elevations, new(ws.NoElevation)); len(heights) > 0 {
		p.Elevation = middle(heights, cmp.Compare)
	}
	return p
}

// keep copies the window's part of a column, which may be empty, without what is absent.
func keep[T ~int64 | ~uint64](into *[]int64, w *Window, column []T, absent *T) []int64 {
	*into = (*into)[:0]
	for i := w.From; i < min(w.To, len(column)); i++ {
		if absent == nil || column[i] != *absent {
			*into = append(*into, int64(column[i]))
		}
	}
	return *into
}

func middle[T int64 | float64](values []T, compare func(a, b T) int) T {
	slices.SortFunc(values, compare)
	low, high := values[(len(values)-1)/2], values[len(values)/2]
	if low == high {
		return low
	}
	return (low + high) / 2
}

func deviation[T int64 | float64](values []T, compare func(a, b T) int) T {
	median := middle(values, compare)
	for i, v := range values {
		values[i] = max(v-median, median-v)
	}
	return middle(values, compare)
}
