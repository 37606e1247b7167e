package agg

import (
	"math"
	"slices"

	"github.com/weftdb/weft/internal/base/kernel"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// First is the oldest point.
func First(w *Window) ws.Point { return w.At(w.From) }

// Last is the newest point.
func Last(w *Window) ws.Point { return w.At(w.latest()) }

// PlainFirst is First.
func PlainFirst(kind ws.Kind, bits []uint64) (ws.Kind, uint64) { return kind, bits[0] }

// TimedLast is Last.
func TimedLast(kind ws.Kind, ticks []int64, bits []uint64) (ws.Kind, uint64) {
	return kind, bits[latestOf(ticks)]
}

// Extreme is the point with the Less or the Greater value. Of equal ones it is the oldest, but of booleans the newest that decides.
func Extreme(wanted Relation) Func {
	decisive := ws.BoolScalar(wanted == Greater)
	return func(w *Window) ws.Point {
		kind := w.Value(w.From).Kind
		if w.Kinds == nil && (kind == ws.Long || kind == ws.Double) {
			return w.At(fold(w, func(i, j int) int { return i + extreme(kind, w.Bits[i:j], wanted) },
				func(a, b int) int { return [2]int{a, b}[extreme(kind, []uint64{w.Bits[a], w.Bits[b]}, wanted)] }))
		}
		p := w.At(best(w, func(later, earlier int) bool {
			if kind == ws.Boolean {
				return w.Value(later) == decisive
			}
			return wanted.Holds(w.compare(later, earlier))
		}))
		if kind == ws.String {
			p.Value = ws.TextScalar(Text(p.Value))
		}
		if p.Value.Kind == ws.Long && p.Value.FitsDouble() { // the row has doubles too
			p.Value = p.Value.As(ws.Double)
		}
		return p
	}
}

// PlainExtreme is Extreme.
func PlainExtreme(wanted Relation) Plain {
	return func(kind ws.Kind, bits []uint64) (ws.Kind, uint64) { return kind, extremeValue(kind, bits, wanted) }
}

// extreme returns the first of the least or the greatest of some longs or doubles.
func extreme(kind ws.Kind, bits []uint64, wanted Relation) int {
	return slices.Index(bits, extremeValue(kind, bits, wanted))
}

// extremeValue returns the least or the greatest of some longs or doubles, in the order of CompareDoubles. Of NaNs it is the first.
func extremeValue(kind ws.Kind, bits []uint64, wanted Relation) uint64 {
	doubles := kernel.Doubles(bits)
	switch {
	case kind == ws.Long && wanted == Less:
		return uint64(slices.Min(kernel.Longs(bits)))
	case kind == ws.Long:
		return uint64(slices.Max(kernel.Longs(bits)))
	case wanted == Less:
		if least := kernel.Min(doubles); !math.IsNaN(least) {
			return math.Float64bits(least)
		}
	case !kernel.HasNaN(doubles):
		return math.Float64bits(kernel.Max(doubles))
	}
	return bits[slices.IndexFunc(doubles, math.IsNaN)]
}

// Highest is the newest of the points with the greatest elevation.
func Highest(w *Window) ws.Point {
	return byElevation(w, func(later, earlier int) bool {
		a, b := w.Elevations[later], w.Elevations[earlier]
		return a > b || (a == b && w.Ticks[later] > w.Ticks[earlier])
	})
}

// Lowest is the oldest of the points with the least elevation.
func Lowest(w *Window) ws.Point {
	return byElevation(w, func(later, earlier int) bool {
		a, b := w.Elevations[later], w.Elevations[earlier]
		return a != ws.NoElevation && (a < b || b == ws.NoElevation)
	})
}

func byElevation(w *Window, beats func(later, earlier int) bool) ws.Point {
	if len(w.Elevations) > 0 {
		if p := w.At(best(w, beats)); p.Elevation != ws.NoElevation {
			return p
		}
	}
	return ws.Point{}
}

// Where is the first point that passes a test.
func Where(test func(s *ws.Stack, p ws.Point) bool) Func {
	return func(w *Window) ws.Point {
		i := find(w, func(i int) bool {
			w.Stack.Tick()
			return test(w.Stack, w.At(i))
		})
		if i < 0 {
			return ws.Point{}
		}
		return w.At(i)
	}
}

// Logic says whether some value is true (or), or else whether all are. What is no boolean counts as false.
func Logic(or bool) Func {
	return func(w *Window) ws.Point {
		decided := find(w, func(i int) bool { return (w.Value(i) == ws.BoolScalar(true)) == or }) >= 0
		return w.Placed(w.latest(), w.Tick, ws.BoolScalar(decided == or))
	}
}

// Delta is the last value minus the first. Its tick is the time between them.
func Delta(w *Window) ws.Point {
	if !w.numbers() {
		return ws.Point{}
	}
	last := w.latest()
	return w.Placed(last, w.Ticks[last]-w.Ticks[w.From], difference(w.Value(last), w.Value(w.From)))
}

func difference(a, b ws.Scalar) ws.Scalar {
	if a.Kind == ws.Long && b.Kind == ws.Long {
		return ws.LongScalar(a.Int() - b.Int())
	}
	return ws.DoubleScalar(a.Float() - b.Float())
}

// TimedDelta is Delta.
func TimedDelta(kind ws.Kind, ticks []int64, bits []uint64) (ws.Kind, uint64) {
	first, last := bits[0], bits[latestOf(ticks)]
	if kind == ws.Long {
		return kind, last - first
	}
	return kind, math.Float64bits(math.Float64frombits(last) - math.Float64frombits(first))
}

// TimedRate is Rate.
func TimedRate(kind ws.Kind, ticks []int64, bits []uint64) (ws.Kind, uint64) {
	_, delta := TimedDelta(kind, ticks, bits)
	change := ws.Scalar{Kind: kind, Bits: delta}.Float()
	return ws.Double, math.Float64bits(perSecond(change, ticks))
}

// Rate is Delta for each second.
func Rate(w *Window) ws.Point {
	p := Delta(w)
	if p.Value.IsNumber() {
		p.Value = ws.DoubleScalar(w.perSecond(p.Value.Float()))
	}
	return p
}

// perSecond divides a change by the seconds from the first point to the last, if any time passes.
func (w *Window) perSecond(change float64) float64 { return perSecond(change, w.Ticks[w.From:w.To]) }

func perSecond(change float64, ticks []int64) float64 {
	if elapsed := uint64(ticks[len(ticks)-1] - ticks[0]); elapsed > 0 {
		return change / (float64(elapsed) / 1e6)
	}
	return change
}
