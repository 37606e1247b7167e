package graphics

import (
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// mesh says which of the last vertices make a figure, and after how many more they do again.
type mesh struct {
	// back counts from the newest vertex, which is 0. The first of all is -1.
	back  []int
	every int
}

func meshes() map[string]*mesh {
	return map[string]*mesh{
		"POLYGON": nil, "POINTS": {[]int{0}, 1}, "LINES": {[]int{1, 0}, 2}, "TRIANGLES": {[]int{2, 1, 0}, 3}, "TRIANGLE_STRIP": {[]int{1, 0, 2}, 1},
		"TRIANGLE_FAN": {[]int{-1, 1, 0}, 1}, "QUADS": {[]int{3, 2, 1, 0}, 4}, "QUAD_STRIP": {[]int{3, 1, 0, 2}, 2},
	}
}

// sketch is what has been given since PbeginShape.
type sketch struct {
	open bool
	// mesh is nil for a polygon.
	mesh *mesh
	// path is the run being added to, outer is the polygon's own while that is a contour, and holes is the finished contours.
	path, holes raster.Path
	outer       *raster.Path
	// recent is the last of count vertices of a mesh or a spline, the newest at its end.
	recent [4]raster.Point
	first  raster.Point
	count  int
}

func (k *sketch) remember(p raster.Point) {
	if k.count == 0 {
		k.first = p
	}
	k.recent, k.count = [4]raster.Point{k.recent[1], k.recent[2], k.recent[3], p}, k.count+1
}

func (k *sketch) endContour() {
	if k.outer != nil {
		k.path.Close()
		k.holes.Append(&k.path)
		k.path, k.outer, k.count = *k.outer, nil, 0
	}
}

func addVertex(c *call) {
	k, at := &c.sketch, c.point(0)
	if !k.open || len(c.args) > 2 {
		return
	} else if k.mesh == nil {
		k.path.LineTo(at)
		k.count = 0
		return
	}
	if k.remember(at); k.count < len(k.mesh.back) || k.count%k.mesh.every != 0 {
		return
	}
	var points []raster.Point
	for _, back := range k.mesh.back {
		if back < 0 {
			points = append(points, k.first)
		} else {
			points = append(points, k.recent[3-back])
		}
	}
	if len(points) > 2 {
		c.draw(raster.Polygon(points...))
	} else {
		c.strokePath(raster.Polyline(points[0], at))
	}
}

// polygon returns the path of the polygon that has been begun, which must have that many vertices.
func (c *call) polygon(vertices int) *raster.Path {
	if !c.sketch.open || c.sketch.mesh != nil {
		c.s.Failf("expects PbeginShape to have begun a polygon")
	} else if c.sketch.path.Len() < vertices {
		c.s.Failf("expects Pvertex to have given a start")
	}
	return &c.sketch.path
}

func endShape(c *call) {
	closed := len(c.args) == 1 && choose(c, 0, map[string]bool{"OPEN": false, "CLOSE": true})
	c.sketch.endContour()
	if closed {
		c.sketch.path.Close()
	}
	c.sketch.path.Append(&c.sketch.holes)
	c.draw(&c.sketch.path)
	c.sketch = sketch{}
}

func vertexOps() []op {
	const corner, begun = "PbeginShape 0 0 Pvertex 19 0 Pvertex 0 19 Pvertex ", "PbeginShape 0 19 Pvertex "
	const hole = corner + "PbeginContour 2 2 Pvertex 2 12 Pvertex 12 2 Pvertex PendContour PendShape"
	return []op{
		{"PbeginShape", " | kind", "", "Begins a figure of vertices: a 'POLYGON' unless it is 'POINTS', 'LINES', 'TRIANGLES', 'TRIANGLE_STRIP', 'TRIANGLE_FAN', 'QUADS' or 'QUAD_STRIP'.",
			inks("'POINTS' PbeginShape 3 4 Pvertex PendShape", 3, 4), func(c *call) {
				if c.sketch = (sketch{open: true}); len(c.args) == 1 {
					c.sketch.mesh = choose(c, 0, meshes())
				}
			}},
		{"PendShape", " | mode", "", "Draws the figure that was begun. With 'CLOSE' its outline returns to its start, and with 'OPEN' it does not.", inks(corner+"'CLOSE' PendShape", 5, 5), endShape},
		{"Pvertex", "x y | x y z | x y u v | x y z u v", "", "Adds a vertex to the figure. The forms for 3D and for textures do nothing.", inks(corner+"PendShape", 5, 5), addVertex},
		{"PbezierVertex", "x1 y1 x2 y2 x y | x1 y1 z1 x2 y2 z2 x y z", "", "Adds a Bézier curve to the polygon, by two control points. The form for 3D does nothing.",
			inks(begun+"0 0 19 0 19 19 PbezierVertex PendShape", 9, 9), func(c *call) {
				if p := c.points(); len(c.args) == 6 {
					c.polygon(1).CurveTo(p[0], p[1], p[2])
				}
			}},
		{"PquadraticVertex", "x1 y1 x y | x1 y1 z1 x y z", "", "Adds a Bézier curve to the polygon, by one control point. The form for 3D does nothing.",
			inks(begun+"9 0 19 19 PquadraticVertex PendShape", 9, 14), func(c *call) {
				if p := c.points(); len(c.args) == 4 {
					c.polygon(1).QuadTo(p[0], p[1])
				}
			}},
		{"PcurveVertex", "x y | x y z", "", "Adds a point of a spline to the polygon. The first and the last only steer it. The form for 3D does nothing.",
			inks("PbeginShape 0 90 PcurveVertex 0 19 PcurveVertex 19 19 PcurveVertex 19 90 PcurveVertex PendShape", 9, 15), func(c *call) {
				if at := c.point(0); len(c.args) == 2 {
					p := c.polygon(0)
					if c.sketch.remember(at); c.sketch.count >= 4 {
						c.addSpline(p, c.sketch.recent[:])
					}
				}
			}},
		{"PbeginContour", "", "", "Begins another outline in the polygon, which is a hole if it runs the other way round.", spares(hole, 4, 4), func(c *call) {
			if k := &c.sketch; k.outer == nil {
				k.outer, k.path, k.count = new(k.path), raster.Path{}, 0
			}
		}},
		{"PendContour", "", "", "Closes what PbeginContour began.", spares(hole, 4, 4), func(c *call) { c.sketch.endContour() }},
	}
}
