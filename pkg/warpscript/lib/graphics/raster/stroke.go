package raster

import (
	"math"
	"slices"
)

// Cap is how a line ends.
type Cap uint8

// The caps. A butt ends at the line's end, and the others half its width beyond.
const (
	Butt Cap = iota
	Projecting
	RoundCap
)

// Join is how a line bends.
type Join uint8

// The joins.
const (
	Miter Join = iota
	Bevel
	RoundJoin
)

// miterLimit is the longest miter, in widths of the line. A sharper bend is bevelled.
const miterLimit = 10

// Pen is how lines are drawn.
type Pen struct {
	Width float64
	Cap   Cap
	Join  Join
}

// stroker makes the outlines of lines. It works in the units of the pen, which the matrix may stretch.
type stroker struct {
	Pen
	budget   Budget
	toPixels Matrix
	// arcStep is the angle of one side of a round part.
	arcStep  float64
	outlines []run
	vertices int
}

func (s *stroker) add(p Point) {
	last := &s.outlines[len(s.outlines)-1]
	last.vertices, s.vertices = append(last.vertices, vertex{Point: s.toPixels.Apply(p)}), s.vertices+1
}

func (s *stroker) stroke(r run) {
	if len(r.vertices) < 2 {
		return
	}
	line, toPen := slices.CompactFunc(r.vertices, func(a, b vertex) bool { return a.Sub(b.Point).length() < 1e-7 }), s.toPixels.inverse()
	for i := range line {
		line[i].Point = toPen.Apply(line[i].Point)
	}
	if s.outlines = append(s.outlines, run{}); len(line) == 1 {
		s.cap(line[0].Point, Point{0, s.Width / 2})
		s.cap(line[0].Point, Point{0, -s.Width / 2})
		return
	}
	// Along one side, and back along the other.
	for range 2 {
		for i := 2; i < len(line); i++ {
			s.join(line[i-2].Point, line[i-1], line[i].Point)
		}
		if before, end := line[len(line)-2].Point, line[len(line)-1]; r.closed {
			s.join(before, end, line[1].Point)
			s.outlines = append(s.outlines, run{})
		} else {
			s.cap(end.Point, s.aside(before, end.Point))
		}
		slices.Reverse(line)
	}
}

// aside returns the step from a line to the side that is being outlined.
func (s *stroker) aside(from, to Point) Point {
	along := to.Sub(from)
	return Point{along.Y, -along.X}.Mul(s.Width / 2 / along.length())
}

// arc adds the points between the ends of a clockwise arc.
func (s *stroker) arc(centre, from Point, sweep float64) {
	for i, n := 1, steps(sweep/s.arcStep); i < n; i++ {
		s.add(centre.Add(Rotation(sweep * float64(i) / float64(n)).Apply(from)))
	}
}

func (s *stroker) cap(end, aside Point) {
	s.budget.Fit(s.vertices * edgeBytes)
	s.add(end.Add(aside))
	switch beyond := end.Add(Point{-aside.Y, aside.X}); s.Cap {
	case RoundCap:
		s.arc(end, aside, math.Pi)
	case Projecting:
		s.add(beyond.Add(aside))
		s.add(beyond.Sub(aside))
	}
	s.add(end.Sub(aside))
}

func (s *stroker) join(before Point, at vertex, after Point) {
	s.budget.Fit(s.vertices * edgeBytes)
	in, out := s.aside(before, at.Point), s.aside(at.Point, after)
	bend := math.Atan2(in.X*out.Y-in.Y*out.X, in.X*out.X+in.Y*out.Y)
	s.add(at.Add(in))
	switch cos := math.Cos(bend / 2); {
	case bend < 0 && bend > -math.Pi:
		// On the inside, going by way of the vertex leaves no hole however short the lines are.
		s.add(at.Point)
	case at.smooth || s.Join == RoundJoin:
		s.arc(at.Point, in, math.Abs(bend))
	case s.Join == Miter && cos*miterLimit >= 1:
		s.add(at.Add(in.Add(out).Mul(0.5 / (cos * cos))))
	}
	s.add(at.Add(out))
}
