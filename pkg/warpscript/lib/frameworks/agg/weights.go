package agg

import (
	"sort"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Dot is f of the dot product of the values with some weights. A window of another size gives nothing.
func Dot(weights []float64, f func(float64) float64) Func {
	return func(w *Window) ws.Point {
		if w.Size() != len(weights) {
			return ws.Point{}
		}
		w.needNumbers()
		sum := 0.0
		for i, weight := range weights {
			sum += weight * w.Float(w.From+i)
		}
		return w.own(ws.DoubleScalar(f(sum)))
	}
}

type weighted struct{ sum, weight float64 }

func (m *weighted) add(v, weight float64) { m.sum, m.weight = m.sum+weight*v, m.weight+weight }
func (m *weighted) mean() float64         { return m.sum / m.weight }

// Smooth is a weighted mean of the values and the places. A point that is i whole steps from the tick has weight i, if there is one.
func Smooth(step int64, weights []float64) Func {
	return func(w *Window) ws.Point {
		if !w.numbers() {
			return ws.Point{}
		}
		steps := func(i int) uint64 { return uint64(max(w.Ticks[i], w.Tick)-min(w.Ticks[i], w.Tick)) / uint64(step) }
		reach := uint64(len(weights))
		from := w.From + sort.Search(w.Size(), func(n int) bool { return w.Ticks[w.From+n] >= w.Tick || steps(w.From+n) < reach })
		var value, lat, lon, height weighted
		for i := from; i < w.To && steps(i) < reach; i++ {
			p, weight := w.At(i), weights[steps(i)]
			if value.add(p.Value.Float(), weight); p.Position != ws.NoPosition {
				y, x := p.Position.LatLon()
				lat.add(y, weight)
				lon.add(x, weight)
			}
			if p.Elevation != ws.NoElevation {
				height.add(float64(p.Elevation), weight)
			}
		}
		if value.weight == 0 {
			return ws.Point{}
		}
		p := ws.NewPoint(w.Tick, ws.DoubleScalar(value.mean()))
		if lat.weight != 0 {
			p.Position = gts.PositionOf(lat.mean(), lon.mean())
		}
		if height.weight != 0 {
			p.Elevation = ws.Truncate(height.mean())
		}
		return p
	}
}
