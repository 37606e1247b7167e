package raster

import "math"

type verb uint8

const (
	move verb = iota
	line
	curve
	closing
)

type segment struct {
	verb       verb
	c1, c2, to Point
}

// SegmentBytes is the memory that a path takes for each call that adds to it.
const SegmentBytes = 56

// Path is lines and curves, in one or more runs. The zero value is empty.
type Path struct {
	// EvenOdd says that what it winds around twice is not inside.
	EvenOdd bool

	segments []segment
	start    Point
	// box says that it came from Box.
	box bool
}

// Len returns the number of segments.
func (p *Path) Len() int { return len(p.segments) }

// End returns the last point.
func (p *Path) End() Point {
	if p.Len() == 0 {
		return Point{}
	}
	return p.segments[p.Len()-1].to
}

// MoveTo starts a run.
func (p *Path) MoveTo(to Point) {
	p.segments, p.start = append(p.segments, segment{verb: move, to: to}), to
}

// LineTo adds a line, or starts the first run.
func (p *Path) LineTo(to Point) {
	if p.Len() == 0 {
		p.MoveTo(to)
	} else {
		p.segments = append(p.segments, segment{verb: line, to: to})
	}
}

// CurveTo adds a cubic Bézier curve.
func (p *Path) CurveTo(c1, c2, to Point) { p.segments = append(p.segments, segment{curve, c1, c2, to}) }

// QuadTo adds a quadratic Bézier curve.
func (p *Path) QuadTo(c, to Point) {
	p.CurveTo(p.End().Add(c.Mul(2)).Mul(1.0/3), to.Add(c.Mul(2)).Mul(1.0/3), to)
}

// ArcTo adds a part of the unit circle as a matrix places it. The path must be at its start.
func (p *Path) ArcTo(m Matrix, from, sweep float64) {
	// The slack keeps an angle that was rounded up from making one more piece.
	pieces := math.Ceil(min(4, math.Abs(sweep)/(math.Pi/2)-1e-6))
	step := sweep / pieces
	handle := 4.0 / 3 * math.Tan(step/4)
	for i := 0.0; i < pieces; i++ {
		a, b := m.Mul(Rotation(from+i*step)), m.Mul(Rotation(from+(i+1)*step))
		p.CurveTo(a.Apply(Point{1, handle}), b.Apply(Point{1, -handle}), b.Apply(Point{1, 0}))
	}
}

// Close joins the run to its start.
func (p *Path) Close() {
	if p.Len() > 0 {
		p.segments = append(p.segments, segment{verb: closing, to: p.start})
	}
}

// Append adds the runs of another path.
func (p *Path) Append(other *Path) { p.segments = append(p.segments, other.segments...) }

// Polyline returns lines through some points.
func Polyline(points ...Point) *Path {
	p := new(Path)
	for _, to := range points {
		p.LineTo(to)
	}
	return p
}

// Polygon returns a closed Polyline.
func Polygon(points ...Point) *Path {
	p := Polyline(points...)
	p.Close()
	return p
}

// Box returns a rectangle.
func Box(r Rect) *Path {
	p := Polygon(Point{r.X0, r.Y0}, Point{r.X1, r.Y0}, Point{r.X1, r.Y1}, Point{r.X0, r.Y1})
	p.box = true
	return p
}

// Oval returns the matrix that lays the unit circle in a rectangle.
func Oval(r Rect) Matrix { return Mapping(Rect{-1, -1, 1, 1}, r) }

// Ellipse returns the one that fills a rectangle.
func Ellipse(r Rect) *Path {
	p := Polyline(Oval(r).Apply(Point{1, 0}))
	p.ArcTo(Oval(r), 0, 2*math.Pi)
	p.Close()
	return p
}

// vertex is a point of a flattened path. It is smooth if it lies within a curve.
type vertex struct {
	Point
	smooth bool
}

// run is a flattened run, in pixels.
type run struct {
	vertices []vertex
	closed   bool
}

const (
	// tolerance is how many pixels a flattened curve may be off, unless it takes more than mostSteps lines.
	tolerance = 0.03
	mostSteps = 512
)

// steps returns a count, rounded up, from 1 to mostSteps.
func steps(n float64) int { return 1 + clamp(n, 0, mostSteps-1) }

// clamp rounds down, to within two bounds. NaN gives the lower.
func clamp(v float64, least, most int) int {
	if v >= float64(most) {
		return most
	} else if v > float64(least) {
		return int(math.Floor(v))
	}
	return least
}

// flatten returns the path in pixels. snap moves the ends of each segment, and a curve's handles go with them.
// A point that is not usable is left out.
func (p *Path) flatten(m Matrix, snap func(float64) float64, budget Budget) (runs []run) {
	var at, nudge Point
	total := 0
	for _, s := range p.segments {
		exact := m.Apply(s.to)
		to := exact
		if !to.usable() {
			continue
		} else if snap != nil {
			// Sines and cosines leave a whole number a hair short.
			to = Point{snap(to.X + 1e-9), snap(to.Y + 1e-9)}
		}
		if s.verb == move || len(runs) == 0 {
			runs = append(runs, run{})
		} else if runs[len(runs)-1].closed {
			runs = append(runs, run{vertices: []vertex{{Point: at}}})
		}
		r := &runs[len(runs)-1]
		if c1, c2 := m.Apply(s.c1).Add(nudge), m.Apply(s.c2).Add(to.Sub(exact)); s.verb == curve && c1.usable() && c2.usable() {
			n := steps(math.Sqrt(0.75 / tolerance * max(at.Add(c2).Sub(c1.Mul(2)).length(), c1.Add(to).Sub(c2.Mul(2)).length())))
			for i := 1; i < n; i++ {
				t := float64(i) / float64(n)
				u := 1 - t
				r.vertices = append(r.vertices, vertex{at.Mul(u * u * u).Add(c1.Mul(3 * u * u * t)).Add(c2.Mul(3 * u * t * t)).Add(to.Mul(t * t * t)), true})
			}
			total += n
		}
		r.vertices, r.closed, at, nudge = append(r.vertices, vertex{Point: to}), s.verb == closing, to, to.Sub(exact)
		total++
		budget.Fit(total * edgeBytes)
	}
	return runs
}
