package agg

import (
	"cmp"
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Relation is the outcomes of a comparison that pass it.
type Relation uint8

// The outcomes.
const (
	Less Relation = 1 << iota
	Equal
	Greater
)

// Holds reports whether an order, which is below, at or above 0, passes.
func (r Relation) Holds(order int) bool { return r&(1<<(cmp.Compare(order, 0)+1)) != 0 }

// CompareDoubles orders as Java does, with -0.0 below 0.0 and NaN above everything.
func CompareDoubles(a, b float64) int {
	switch {
	case a < b:
		return -1
	case a > b:
		return 1
	}
	rank := func(v float64) int {
		if math.IsNaN(v) {
			return 2
		} else if math.Signbit(v) {
			return 0
		}
		return 1
	}
	return rank(a) - rank(b)
}

// Passes reports whether a value stands in the relation to a threshold.
//
// Numbers compare by their exact values, as does a number with a threshold that is the text of one. NaN equals NaN, and against
// a number passes only "other than". Anything else compares with a text as text, and a boolean with a boolean; for the other
// pairs ok is false.
func (r Relation) Passes(value, threshold ws.Scalar) (passes, ok bool) {
	if value.IsNumber() {
		if bound := threshold.Number(); bound.IsNumber() {
			order, ordered := ws.CompareNumbers(value, bound)
			if !ordered {
				return r == Less|Greater, true
			}
			return r.Holds(order), true
		}
	}
	switch {
	case threshold.Kind == ws.String:
		return r.Holds(ws.CompareText(Text(value), threshold.Text)), true
	case threshold.Kind == ws.Boolean && value.Kind == ws.Boolean:
		return r.Holds(cmp.Compare(value.Bits, threshold.Bits)), true
	}
	return false, false
}

// compare orders the values of two points, as text if the window's first is text. NaN is above every number.
func (w *Window) compare(i, j int) int {
	if w.Kinds == nil && w.Kind == ws.Double {
		return CompareDoubles(math.Float64frombits(w.Bits[i]), math.Float64frombits(w.Bits[j]))
	} else if w.Kinds == nil && w.Kind != ws.String {
		return cmp.Compare(int64(w.Bits[i]), int64(w.Bits[j]))
	}
	w.Stack.Tick()
	a, b := w.Value(i), w.Value(j)
	if w.Value(w.From).Kind == ws.String {
		return ws.CompareText(Text(a), Text(b))
	}
	if !a.IsNumber() || !b.IsNumber() {
		w.Stack.Failf("cannot compare a %s with a %s", a.Kind, b.Kind)
	}
	order, _ := ws.CompareNumbers(a, b)
	return order
}
