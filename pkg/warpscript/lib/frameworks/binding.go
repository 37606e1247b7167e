package frameworks

import (
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

// ofBinding returns the mapper or the reducer that a polynomial or an interpolator is.
func ofBinding(f *ws.Function) *aggregator {
	b := f.Binding()
	a := &aggregator{recipe: recipe{name: f.Name, args: b.Arguments, bytes: b.Bytes}}
	switch {
	case b.OfValues != nil:
		a.roles, a.run = reducer, agg.Complete(func(w *agg.Window) ws.Point {
			xs := make([]float64, w.Size())
			for i := range xs {
				xs[i] = agg.Number(w.Stack, w.Value(w.From+i)).Float()
			}
			return w.Placed(w.From, w.Tick, ws.DoubleScalar(b.OfValues(w.Stack, xs)))
		})
	case b.OfTick != nil || b.OfValue != nil:
		// A function of the tick has a value in empty buckets too.
		a.roles, a.scripted, a.run = mapper, b.OfTick != nil, func(w *agg.Window) ws.Point {
			if w.Size() > 1 {
				w.Stack.Failf("expects windows of one point for %s", f.Name)
			} else if w.Size() == 0 {
				return ws.NewPoint(w.Tick, ws.DoubleScalar(b.OfTick(float64(w.Tick))))
			} else if b.OfTick != nil {
				return w.Placed(w.From, w.Tick, ws.DoubleScalar(b.OfTick(float64(w.Tick))))
			}
			return w.Placed(w.From, w.Tick, ws.DoubleScalar(b.OfValue(agg.Number(w.Stack, w.Value(w.From)).Float())))
		}
	}
	return a
}
