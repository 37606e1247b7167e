package raster

import (
	"cmp"
	"math"
	"slices"
)

const (
	// subrows is how many lines through each row of pixels are measured when edges are smooth.
	subrows = 8
	// edgeBytes is the memory that a vertex takes on its way to the pixels.
	edgeBytes = 128
)

// edge crosses the lines from first to before end.
type edge struct {
	from       Point
	slope      float64
	first, end int
	winding    int
}

// edgesOf returns the sides of the runs, closed, that cross any of the lines through the target, in order. It also returns the columns that they span.
func (b *Brush) edgesOf(runs []run, perRow int) (edges []edge, left, right int) {
	lineAt := func(y float64) int { return clamp(math.Ceil(y*float64(perRow)-0.5), 0, b.Target.Height*perRow) }
	least, most := math.Inf(1), math.Inf(-1)
	for _, r := range runs {
		for i, v := range r.vertices {
			from, to, winding := v.Point, r.vertices[(i+1)%len(r.vertices)].Point, 1
			if from.Y > to.Y {
				from, to, winding = to, from, -1
			}
			if first, end := lineAt(from.Y), lineAt(to.Y); first < end && from.usable() && to.usable() {
				edges = append(edges, edge{from: from, slope: (to.X - from.X) / (to.Y - from.Y), first: first, end: end, winding: winding})
				least, most = min(least, from.X, to.X), max(most, from.X, to.X)
			}
		}
	}
	slices.SortFunc(edges, func(a, b edge) int { return a.first - b.first })
	return edges, clamp(least, 0, b.Target.Width), clamp(most+1, 0, b.Target.Width)
}

// crossing is where a line passes edges, and what they add to the winding.
type crossing struct {
	x       float64
	winding int
}

// sweep calls inside for each stretch of each line that the edges enclose, from the top down.
func (b *Brush) sweep(edges []edge, perRow int, evenOdd bool, inside func(line int, from, to float64)) {
	var crossings []crossing
	var tally []int
	// The edges that cross the line are gathered at the start of the slice, over those that have ended.
	for at, active := 0, edges[:0]; len(edges)+len(active) > 0; at++ {
		if b.Budget.Fit(0); len(active) == 0 {
			at = edges[0].first
		}
		for ; len(edges) > 0 && edges[0].first == at; edges = edges[1:] {
			active = append(active, edges[0])
		}
		y, kept := (float64(at)+0.5)/float64(perRow), active[:0]
		crossings = crossings[:0]
		for i := range active {
			e := &active[i]
			if crossings = append(crossings, crossing{e.from.X + (y-e.from.Y)*e.slope, e.winding}); e.end > at+1 {
				kept = append(kept, *e)
			}
		}
		if active = kept; len(crossings) < max(256, b.Target.Width) {
			slices.SortFunc(crossings, func(a, b crossing) int { return cmp.Compare(a.x, b.x) })
		} else {
			if tally == nil {
				tally = make([]int, b.Target.Width*subrows+1)
			}
			crossings = pooled(crossings, tally)
		}
		winding, from := 0, 0.0
		for _, c := range crossings {
			if winding == 0 {
				from = c.x
			}
			if winding += c.winding; evenOdd {
				winding &= 1
			}
			if winding == 0 {
				inside(at, from, c.x)
			}
		}
	}
}

// pooled orders crossings by adding up those in each eighth of a pixel. With more of them than pixels, as in the plot of a long
// series, that is far quicker than a sort. The tally is zero before and after.
func pooled(crossings []crossing, tally []int) []crossing {
	for _, c := range crossings {
		tally[clamp(c.x*subrows+0.5, 0, len(tally)-1)] += c.winding
	}
	crossings = crossings[:0]
	for i, winding := range tally {
		if winding != 0 {
			crossings, tally[i] = append(crossings, crossing{float64(i) / subrows, winding}), 0
		}
	}
	return crossings
}

// spans calls visit for each stretch of a row whose pixels have their middles inside the runs.
func (b *Brush) spans(runs []run, evenOdd bool, visit func(y, from, to int)) {
	edges, left, right := b.edgesOf(runs, 1)
	if left >= right {
		return
	}
	b.sweep(edges, 1, evenOdd, func(y int, from, to float64) {
		visit(y, clamp(math.Ceil(from-0.5), left, right), clamp(math.Ceil(to-0.5), left, right))
	})
}

// paint fills the runs with a color.
func (b *Brush) paint(runs []run, evenOdd bool, c Color) {
	if !b.Smooth {
		b.spans(runs, evenOdd, func(y, from, to int) { b.span(y, from, to, c, 255) })
		return
	}
	edges, left, right := b.edgesOf(runs, subrows)
	if left >= right {
		return
	}
	// changes holds how much more of each pixel of row y is covered than of the one before, in 256ths for each line. Only low to high are set.
	b.Budget.Fit(4 * (right - left))
	changes, y, low, high := make([]int32, right-left+2), 0, math.MaxInt, -1
	flush := func() {
		var covered int32
		for x := low; x <= high; {
			from := x
			for covered, changes[x], x = covered+changes[x], 0, x+1; x <= high && changes[x] == 0; {
				x++
			}
			b.span(y, left+from, min(right, left+x), c, (int(covered)*255+128*subrows)/(256*subrows))
		}
		low, high = math.MaxInt, -1
	}
	change := func(x float64, by int32) {
		at := clamp((x-float64(left))*256+0.5, 0, (right-left)*256)
		changes[at>>8] += by * int32(256-at&255)
		changes[at>>8+1] += by * int32(at&255)
		low, high = min(low, at>>8), max(high, at>>8+1)
	}
	b.sweep(edges, subrows, evenOdd, func(line int, from, to float64) {
		if line/subrows != y {
			flush()
			y = line / subrows
		}
		change(from, 1)
		change(to, -1)
	})
	flush()
}
