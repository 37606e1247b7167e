package graphics

import (
	"math"

	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

func (c *call) dot(at raster.Point) { c.strokePath(raster.Polyline(at, at)) }

// roundedBox returns a rectangle whose corners, clockwise from the top left, have those radii.
func roundedBox(r raster.Rect, radii [4]float64) *raster.Path {
	p, way := new(raster.Path), raster.Point{Y: -1}
	for i, at := range [4]raster.Point{{X: r.X0, Y: r.Y0}, {X: r.X1, Y: r.Y0}, {X: r.X1, Y: r.Y1}, {X: r.X0, Y: r.Y1}} {
		size, next := min(radii[i], (r.X1-r.X0)/2, (r.Y1-r.Y0)/2), raster.Point{X: -way.Y, Y: way.X}
		if p.LineTo(at.Sub(way.Mul(size))); size != 0 {
			p.QuadTo(at, at.Add(next.Mul(size)))
		}
		way = next
	}
	p.Close()
	return p
}

func rectangle(c *call) {
	r := c.rect(0, c.rectMode)
	if len(c.args) == 4 {
		c.draw(raster.Box(r))
		return
	}
	var radii [4]float64
	for i := range radii {
		radii[i] = c.number(min(4+i, len(c.args)-1))
	}
	c.draw(roundedBox(r, radii))
}

func arc(c *call) {
	oval, from, to, mode := raster.Oval(c.rect(0, c.ellipseMode)), c.number(4), c.number(5), ""
	if len(c.args) == 7 {
		mode = choose(c, 6, map[string]string{"OPEN": "OPEN", "CHORD": "CHORD", "PIE": "PIE"})
	}
	if !(to > from) || math.IsInf(to-from, 0) {
		return
	}
	path := func(closed, pie bool) *raster.Path {
		p := raster.Polyline(oval.Mul(raster.Rotation(from)).Apply(raster.Point{X: 1}))
		if p.ArcTo(oval, from, min(to-from, 2*math.Pi)); pie {
			p.LineTo(oval.Apply(raster.Point{}))
		}
		if closed {
			p.Close()
		}
		return p
	}
	c.fillPath(path(true, mode == "" || mode == "PIE"))
	c.strokePath(path(mode == "CHORD" || mode == "PIE", mode == "PIE"))
}

// addSpline adds the Catmull-Rom curve between the middle two of four points.
func (c *call) addSpline(p *raster.Path, points []raster.Point) {
	if p.Len() == 0 {
		p.MoveTo(points[1])
	}
	pull := float64(1-c.tightness) / 6
	p.CurveTo(points[1].Add(points[2].Sub(points[0]).Mul(pull)), points[2].Sub(points[3].Sub(points[1]).Mul(pull)), points[2])
}

func figureOps() []op {
	const two, four = "x1 y1 x2 y2", "x1 y1 x2 y2 x3 y3 x4 y4"
	polygon := func(c *call) { c.draw(raster.Polygon(c.points()...)) }
	return []op{
		{"Ppoint", "x y | x y z", "", "Draws a dot. A z is ignored.", inks("3 4 Ppoint", 3, 4), func(c *call) { c.dot(c.point(0)) }},
		{"Pline", two + " | " + two + " unused unused", "", "Draws a line.", inks("0 0 9 9 Pline", 5, 5), func(c *call) { c.strokePath(raster.Polyline(c.point(0), c.point(2))) }},
		{"Ptriangle", two + " x3 y3", "", "Draws a triangle.", inks("0 0 19 0 0 19 Ptriangle", 5, 5), polygon},
		{"Pquad", four, "", "Draws a figure of four sides.", inks("9 0 19 9 9 19 0 9 Pquad", 9, 9), polygon},
		{"Prect", "x y width height | x y width height radius | x y width height topLeft topRight bottomRight bottomLeft", "",
			"Draws a rectangle, whose corners may be rounded.", inks("2 2 9 5 Prect", 8, 4), rectangle},
		{"Pellipse", "x y width height", "", "Draws an ellipse.", inks("9 9 16 6 Pellipse", 3, 9), func(c *call) { c.draw(raster.Ellipse(c.rect(0, c.ellipseMode))) }},
		{"Parc", "x y width height from to | x y width height from to mode", "",
			"Draws a part of an ellipse between two angles, in radians clockwise from the right. The mode is 'OPEN', 'CHORD' or 'PIE'.", inks("9 9 18 18 0 PI Parc", 9, 14), arc},
		{"Pbezier", four, "", "Draws a Bézier curve from the first point to the fourth.", inks("0 19 0 0 19 0 19 19 Pbezier", 9, 9), func(c *call) {
			p := raster.Polyline(c.point(0))
			p.CurveTo(c.point(2), c.point(4), c.point(6))
			c.draw(p)
		}},
		{"Pcurve", four, "", "Draws the part of a spline through four points that lies between the middle two.", inks("0 90 0 19 19 19 19 90 Pcurve", 9, 15), func(c *call) {
			p := new(raster.Path)
			c.addSpline(p, c.points())
			c.draw(p)
		}},
		{"PcurveTightness", "tightness", "", "Sets how splines bend: 0, as at first, is Catmull-Rom, and 1 is straight lines.",
			example{"1 PcurveTightness 90 0 10 0 0.5 PcurvePoint", "5.0"}, func(c *call) { c.tightness = c.float(0) }},
	}
}
