package agg

import (
	"math"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// These are APPLY's operators. Their windows are rows, and but for Mask their results have no place.

// Placeless returns the aggregator that gives the value of f.
func Placeless(f func(w *Window) ws.Scalar) Func {
	return func(w *Window) ws.Point { return ws.NewPoint(w.Tick, f(w)) }
}

// chain takes in each value after the first, as a long until there has been a double. Booleans are 0 and 1.
func chain(w *Window, longs func(a, b int64) int64, doubles func(a, b float64) float64) ws.Scalar {
	result := w.Value(0)
	for i := 1; i < w.To; i++ {
		switch v := w.Value(i); {
		case result.Kind == ws.String:
			Number(w.Stack, result)
		case v.Kind == ws.String:
			Number(w.Stack, v)
		case result.Kind == ws.Double || v.Kind == ws.Double:
			result = ws.DoubleScalar(doubles(result.Float(), v.Float()))
		default:
			result = ws.LongScalar(longs(result.Int(), v.Int()))
		}
	}
	return result
}

// Add adds up the values, or joins them if the first is text.
func Add(w *Window) ws.Scalar {
	if w.Value(0).Kind != ws.String {
		return chain(w, add, add)
	}
	var b strings.Builder
	for i := range w.To {
		text := Text(w.Value(i))
		w.Stack.FitGrowing(b.Len() + len(text))
		b.WriteString(text)
	}
	return ws.TextScalar(b.String())
}

// Multiply multiplies the values.
func Multiply(w *Window) ws.Scalar {
	return chain(w, func(a, b int64) int64 { return a * b }, func(a, b float64) float64 { return a * b })
}

func (w *Window) pair() (a, b ws.Scalar, ok bool) {
	if w.Size() != 2 || w.Gaps() > 0 {
		return a, b, false
	}
	return Number(w.Stack, w.Value(0)), Number(w.Stack, w.Value(1)), true
}

// Subtract is the first value minus the second, of just two series.
func Subtract(w *Window) ws.Scalar {
	if a, b, ok := w.pair(); ok {
		return difference(a, b)
	}
	return ws.Scalar{}
}

// Divide is the first value over the second as a double, of just two series.
func Divide(w *Window) ws.Scalar {
	if a, b, ok := w.pair(); ok {
		return ws.DoubleScalar(a.Float() / b.Float())
	}
	return ws.Scalar{}
}

// identity returns a value that is == for numbers that are equal, for any two NaNs, and otherwise for the same value.
func identity(v ws.Scalar) ws.Scalar {
	if v.Kind == ws.Double && math.IsNaN(v.Float()) {
		return ws.DoubleScalar(math.NaN())
	}
	return v.Like(ws.Long)
}

// Same says whether all the series have one value.
func Same(w *Window) ws.Scalar {
	return ws.BoolScalar(w.Gaps() == 0 && find(w, func(i int) bool { return identity(w.Value(i)) != identity(w.Value(0)) }) < 0)
}

// Distinct says whether each series has a value of its own.
func Distinct(w *Window) ws.Scalar {
	seen := make(map[ws.Scalar]bool, 8)
	for i := range w.To {
		w.Stack.Tick()
		seen[identity(w.Value(i))] = true
	}
	return ws.BoolScalar(len(seen) == len(w.Row.Members))
}

// Ordered says whether each series has a value, in a relation to the next, as Passes judges. They must all be numbers, or all text.
func Ordered(r Relation) func(w *Window) ws.Scalar {
	return func(w *Window) ws.Scalar {
		for i := 1; i < w.To && w.Row.Sources[i] == i; i++ {
			a, b := w.Value(i-1), w.Value(i)
			if !a.Kind.Mixes(b.Kind) || a.Kind == ws.Boolean {
				w.Stack.Failf("cannot order a %s and a %s", a.Kind, b.Kind)
			}
			if passes, _ := r.Passes(a, b); !passes {
				return ws.BoolScalar(false)
			}
		}
		return ws.BoolScalar(w.Gaps() == 0)
	}
}

// Decide gives the decisive boolean if a series has it, and otherwise the other. If strict, a gap before it gives nothing.
func Decide(decisive, strict bool) func(w *Window) ws.Scalar {
	return func(w *Window) ws.Scalar {
		i := find(w, func(i int) bool { return w.Value(i) == ws.BoolScalar(decisive) })
		if strict && ((i < 0 && w.Gaps() > 0) || (i >= 0 && w.Row.Sources[i] != i)) {
			return ws.Scalar{}
		}
		return ws.BoolScalar((i >= 0) == decisive)
	}
}

// Mask is the point of the second series where the first is true, or if not wanted where it is anything else or has a gap.
func Mask(wanted bool) Func {
	return func(w *Window) ws.Point {
		row := w.Row
		if len(row.Members) != 2 || row.Operands[0] == row.Operands[1] {
			w.Stack.Failf("expects each group to have a mask from one list and a series from another")
		}
		if last := w.To - 1; row.Sources[last] == 1 && (last == 1 && w.Value(0) == ws.BoolScalar(true)) == wanted {
			return w.At(last)
		}
		return ws.Point{}
	}
}
