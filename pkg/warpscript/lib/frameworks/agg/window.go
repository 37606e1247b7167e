// Package agg is the aggregators of WarpScript's frameworks: each makes one point of a Window.
//
// A window is a stretch of a sorted series (MAP, BUCKETIZE), or a row of the values that some series have at one tick
// (REDUCE, APPLY). Both are columns, so one aggregator serves all four. An aggregator keeps no state of its own, and
// is never given an empty window.
package agg

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Func makes a point of a window. One without a value, such as the zero Point, stands for no result.
type Func func(w *Window) ws.Point

// Window is points From to To-1 of a series. One Window is moved along, and may keep what earlier positions have worked out.
type Window struct {
	ws.Series
	From, To int
	Stack    *ws.Stack
	// Tick is what the result is for, and Repeat how many points of that tick come before the one that it is for.
	Tick   int64
	Repeat int
	// Override says that the tick of the result will be used.
	Override bool
	// Slides says that windows may overlap.
	Slides bool
	// Backward says that whatever lists the points lists the newest first.
	Backward bool

	// Row is set if the points come from several series.
	Row *Row
	// Kinds has the kind of each value if they differ. Bits and Texts are then both in use.
	Kinds []ws.Kind

	memos map[any]any
}

// Row says where the points of a window come from.
type Row struct {
	Members []*ws.Series
	// Operands has, for each member, the list of APPLY that it is from.
	Operands []int
	// Sources has the member of each point, in rising order.
	Sources []int
}

// Size returns the number of points.
func (w *Window) Size() int { return w.To - w.From }

// Gaps returns how many series have no point in the row.
func (w *Window) Gaps() int {
	if w.Row == nil {
		return 0
	}
	return len(w.Row.Members) - w.Size()
}

// Value returns the value of point i.
func (w *Window) Value(i int) ws.Scalar {
	if w.Kinds != nil {
		return ws.Scalar{Kind: w.Kinds[i], Bits: w.Bits[i], Text: w.Texts[i]}
	}
	return w.Series.Value(i)
}

// At returns point i.
func (w *Window) At(i int) ws.Point { return w.Placed(i, w.Ticks[i], w.Value(i)) }

// Placed returns a point with the place of point i, or with none if i is negative.
func (w *Window) Placed(i int, tick int64, value ws.Scalar) ws.Point {
	position, elevation := ws.NoPosition, ws.NoElevation
	if i >= 0 && len(w.Positions) > 0 {
		position = w.Positions[i]
	}
	if i >= 0 && len(w.Elevations) > 0 {
		elevation = w.Elevations[i]
	}
	return ws.Point{Tick: tick, Position: position, Elevation: elevation, Value: value}
}

// latest returns the first of the points that have the last tick.
func (w *Window) latest() int { return w.From + latestOf(w.Ticks[w.From:w.To]) }

func latestOf(ticks []int64) int {
	last := len(ticks) - 1
	if last == 0 || ticks[last-1] != ticks[last] {
		return last
	}
	i, _ := slices.BinarySearch(ticks[:last], ticks[last])
	return i
}

// own returns a result with the tick and the place of the point that it is for.
func (w *Window) own(value ws.Scalar) ws.Point {
	if len(w.Positions)+len(w.Elevations) > 0 {
		if i, found := slices.BinarySearch(w.Ticks[w.From:w.To], w.Tick); found {
			return w.Placed(min(w.From+i+w.Repeat, w.To-1), w.Tick, value)
		}
	}
	return ws.NewPoint(w.Tick, value)
}

// numbers reports whether the values are numbers. A row that mixes longs and doubles becomes one of doubles.
func (w *Window) numbers() bool {
	if w.Kinds == nil || !w.Value(w.From).IsNumber() {
		return w.Value(w.From).IsNumber()
	}
	for i := w.From; i < w.To; i++ {
		w.Bits[i] = math.Float64bits(Number(w.Stack, w.Value(i)).Float())
	}
	w.Kind, w.Kinds = ws.Double, nil
	return true
}

// needNumbers is numbers for an aggregator that fails on anything else.
func (w *Window) needNumbers() {
	Number(w.Stack, w.Value(w.From))
	w.numbers()
}

// Number returns a value that must be a number.
func Number(s *ws.Stack, v ws.Scalar) ws.Scalar {
	if !v.IsNumber() {
		s.Expect("a series of numbers", v.Any())
	}
	return v
}

// Text returns a value as Java's toString does.
func Text(v ws.Scalar) string {
	if v.Kind == ws.Boolean {
		return [...]string{"false", "true"}[v.Bits]
	}
	return v.As(ws.String).Text
}

// Round rounds halves upward.
func Round(v float64) int64 {
	floor := math.Floor(v)
	if v-floor >= 0.5 {
		floor++
	}
	return ws.Truncate(floor)
}

// Complete returns f for rows without gaps, which gives nothing for the others.
func Complete(f Func) Func {
	return func(w *Window) ws.Point {
		if w.Gaps() > 0 {
			return ws.Point{}
		}
		return f(w)
	}
}

// Memo returns the window's one value of a type, which starts as zero and lasts while the window moves.
func Memo[T any](w *Window) *T {
	memo, ok := w.memos[(*T)(nil)].(*T)
	if !ok {
		if memo = new(T); w.memos == nil {
			w.memos = map[any]any{}
		}
		w.memos[(*T)(nil)] = memo
	}
	return memo
}
