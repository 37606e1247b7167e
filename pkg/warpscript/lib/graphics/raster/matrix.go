package raster

import "math"

// Point is a place, or a step from one. Y grows downward.
type Point struct{ X, Y float64 }

// Add returns p+q.
func (p Point) Add(q Point) Point { return Point{p.X + q.X, p.Y + q.Y} }

// Sub returns p-q.
func (p Point) Sub(q Point) Point { return Point{p.X - q.X, p.Y - q.Y} }

// Mul returns k×p.
func (p Point) Mul(k float64) Point { return Point{p.X * k, p.Y * k} }

func (p Point) length() float64 { return math.Hypot(p.X, p.Y) }

// usable reports whether it is a number, and small enough that products of coordinates are too.
func (p Point) usable() bool { return math.Abs(p.X) < 1e100 && math.Abs(p.Y) < 1e100 }

// Rect is two opposite corners.
type Rect struct{ X0, Y0, X1, Y1 float64 }

// Sorted returns it with the top left corner first.
func (r Rect) Sorted() Rect {
	return Rect{min(r.X0, r.X1), min(r.Y0, r.Y1), max(r.X0, r.X1), max(r.Y0, r.Y1)}
}

// Matrix takes (x, y) to (Ax+Cy+E, Bx+Dy+F), as in SVG.
type Matrix struct{ A, B, C, D, E, F float64 }

// Identity returns the matrix that moves nothing.
func Identity() Matrix { return Scaling(1, 1) }

// Translation returns a move.
func Translation(x, y float64) Matrix { return Matrix{A: 1, D: 1, E: x, F: y} }

// Scaling returns a stretch from the origin.
func Scaling(x, y float64) Matrix { return Matrix{A: x, D: y} }

// Rotation returns a clockwise turn about the origin.
func Rotation(radians float64) Matrix {
	sin, cos := math.Sincos(radians)
	return Matrix{A: cos, B: sin, C: -sin, D: cos}
}

// Shear returns a slant of each axis by an angle.
func Shear(x, y float64) Matrix { return Matrix{A: 1, B: math.Tan(y), C: math.Tan(x), D: 1} }

// Mapping returns the matrix that lays one rectangle on another.
func Mapping(from, to Rect) Matrix {
	return Translation(to.X0, to.Y0).Mul(Scaling((to.X1-to.X0)/(from.X1-from.X0), (to.Y1-to.Y0)/(from.Y1-from.Y0))).Mul(Translation(-from.X0, -from.Y0))
}

// Apply returns where a point goes.
func (m Matrix) Apply(p Point) Point { return Point{m.A*p.X + m.C*p.Y + m.E, m.B*p.X + m.D*p.Y + m.F} }

// Mul returns the matrix that applies n and then m.
func (m Matrix) Mul(n Matrix) Matrix {
	origin := m.Apply(Point{n.E, n.F})
	return Matrix{m.A*n.A + m.C*n.B, m.B*n.A + m.D*n.B, m.A*n.C + m.C*n.D, m.B*n.C + m.D*n.D, origin.X, origin.Y}
}

// inverse has no usable results if the matrix flattens the plane.
func (m Matrix) inverse() Matrix {
	det := m.A*m.D - m.B*m.C
	return Matrix{m.D / det, -m.B / det, -m.C / det, m.A / det, (m.C*m.F - m.D*m.E) / det, (m.B*m.E - m.A*m.F) / det}
}

// stretch returns about the most that it multiplies a length by.
func (m Matrix) stretch() float64 { return max(math.Hypot(m.A, m.B), math.Hypot(m.C, m.D)) }

// IsTranslation reports whether it only moves.
func (m Matrix) IsTranslation() bool { return m == Translation(m.E, m.F) }
