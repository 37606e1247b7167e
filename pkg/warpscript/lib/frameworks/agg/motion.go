package agg

import (
	"math"

	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// metresPerRow is the height of a cell of the grid, at a nautical mile for each minute of latitude.
const metresPerRow = 180 * 60 * 1852.0 / (1 << 32)

// rhumb returns the metres along a line of constant bearing, taking the earth for flat at the mean latitude.
func rhumb(a, b gts.Position) float64 {
	ya, xa := a.Split()
	yb, xb := b.Split()
	columns := max(xa, xb) - min(xa, xb)
	scale := math.Sin(float64((uint64(ya)+uint64(yb))/2) * math.Pi / (1 << 32))
	return metresPerRow * math.Hypot(float64(ya)-float64(yb), 2*float64(min(columns, ^columns))*scale)
}

// path is a way through some places.
type path[T any] struct {
	first, last T
	length      float64
}

// travelled adds up the distances from each entry of a column, which may be empty, to the next that is not absent.
func travelled[T comparable](w *Window, column []T, absent T, distance func(a, b T) float64) float64 {
	if len(column) == 0 {
		return 0
	}
	join := func(a, b path[T]) path[T] {
		if a.first == absent {
			return b
		} else if b.first == absent {
			return a
		}
		return path[T]{a.first, b.last, a.length + distance(a.last, b.first) + b.length}
	}
	return fold(w, func(i, j int) path[T] {
		p := path[T]{first: absent}
		for _, place := range column[i:j] {
			p = join(p, path[T]{first: place, last: place})
		}
		return p
	}, join).length
}

// HDist is the metres covered on the ground.
func HDist(w *Window) ws.Point {
	return w.own(ws.DoubleScalar(travelled(w, w.Positions, ws.NoPosition, rhumb)))
}

// HSpeed is HDist for each second.
func HSpeed(w *Window) ws.Point {
	if w.Ticks[w.From] == w.Ticks[w.To-1] {
		return w.own(ws.DoubleScalar(0))
	}
	return w.own(ws.DoubleScalar(w.perSecond(HDist(w).Value.Float())))
}

// VDist is the metres gone up and down.
func VDist(w *Window) ws.Point {
	millimetres := travelled(w, w.Elevations, ws.NoElevation, func(a, b int64) float64 { return math.Abs(float64(a) - float64(b)) })
	return w.own(ws.DoubleScalar(millimetres / 1000))
}

// VSpeed is the metres risen from the first point to the last, for each second.
func VSpeed(w *Window) ws.Point {
	first, last := w.At(w.From).Elevation, w.At(w.latest()).Elevation
	if first == ws.NoElevation || last == ws.NoElevation {
		return ws.Point{}
	}
	return w.own(ws.DoubleScalar(w.perSecond((float64(last) - float64(first)) / 1000)))
}

// TrueCourse is the bearing at which the great circle from the first point to the last sets out, in degrees clockwise from north.
func TrueCourse(w *Window) ws.Point {
	from, to := w.At(w.From).Position, w.At(w.To-1).Position
	if from == ws.NoPosition || to == ws.NoPosition {
		return ws.Point{}
	} else if from == to {
		return w.own(ws.DoubleScalar(0))
	}
	const degree = math.Pi / 180
	latA, lonA := from.LatLon()
	latB, lonB := to.LatLon()
	sinA, cosA := math.Sincos(latA * degree)
	sinB, cosB := math.Sincos(latB * degree)
	sinEast, cosEast := math.Sincos((lonB - lonA) * degree)
	return w.own(ws.DoubleScalar(math.Mod(math.Atan2(sinEast*cosB, cosA*sinB-sinA*cosB*cosEast)/degree+360, 360)))
}
