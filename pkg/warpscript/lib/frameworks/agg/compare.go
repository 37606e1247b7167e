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

// CompareAs orders two values after converting both to a kind. Anything converts to text, numbers to each other, and
// nothing to a boolean; ok is false otherwise.
func CompareAs(kind ws.Kind, a, b ws.Scalar) (order int, ok bool) {
	switch kind {
	case ws.String:
		return ws.CompareText(Text(a), Text(b)), true
	case ws.Boolean:
		return cmp.Compare(a.Bits, b.Bits), a.Kind == kind && b.Kind == kind
	case ws.Long:
		return cmp.Compare(a.Int(), b.Int()), a.IsNumber() && b.IsNumber()
	}
	return CompareDoubles(a.Float(), b.Float()), a.IsNumber() && b.IsNumber()
}

// compare orders the values of two points, in the kind of the window's first.
func (w *Window) compare(i, j int) int {
	if w.Kinds == nil && w.Kind == ws.Double {
		return CompareDoubles(math.Float64frombits(w.Bits[i]), math.Float64frombits(w.Bits[j]))
	} else if w.Kinds == nil && w.Kind != ws.String {
		return cmp.Compare(int64(w.Bits[i]), int64(w.Bits[j]))
	}
	w.Stack.Tick()
	order, ok := CompareAs(w.Value(w.From).Kind, w.Value(i), w.Value(j))
	if !ok {
		w.Stack.Failf("cannot compare a %s with a %s", ws.TypeOf(w.Value(i).Any()), ws.TypeOf(w.Value(j).Any()))
	}
	return order
}
