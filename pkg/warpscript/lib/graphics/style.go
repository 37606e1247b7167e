package graphics

import (
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// style is what PpushStyle saves.
type style struct {
	palette
	fill, stroke, tint                          raster.Color
	filled, stroked                             bool
	pen                                         raster.Pen
	mode                                        raster.Mode
	rectMode, ellipseMode, imageMode, shapeMode placing
	lettering
}

func defaultStyle() style {
	return style{
		palette: palette{ranges: [4]float32{255, 255, 255, 255}}, fill: 0xffffffff, stroke: 0xff000000, tint: raster.NoTint, filled: true, stroked: true,
		pen: raster.Pen{Width: 1, Cap: raster.RoundCap}, ellipseMode: center, lettering: lettering{font: font{size: 12}, leading: 14},
	}
}

// placing is how four numbers give a rectangle.
type placing uint8

const (
	corner placing = iota
	corners
	center
	radius
)

func (p placing) rect(at, size raster.Point) raster.Rect {
	from, to := at, at.Add(size)
	switch p {
	case corners:
		to = size
	case center:
		from, to = at.Sub(size.Mul(0.5)), at.Add(size.Mul(0.5))
	case radius:
		from = at.Sub(size)
	}
	return raster.Rect{X0: from.X, Y0: from.Y, X1: to.X, Y1: to.Y}
}

// rect reads four arguments from i on.
func (c *call) rect(i int, p placing) raster.Rect { return p.rect(c.point(i), c.point(i+2)).Sorted() }

func (c *call) placing(orRadius bool) placing {
	meanings := map[string]placing{"CORNER": corner, "CORNERS": corners, "CENTER": center}
	if orRadius {
		meanings["RADIUS"] = radius
	}
	return choose(c, 0, meanings)
}

// blendModes returns the ones that both Pblend and PblendMode have.
func blendModes() map[string]raster.Mode {
	return map[string]raster.Mode{
		"ADD": raster.Add, "SUBTRACT": raster.Subtract, "DARKEST": raster.Darkest, "LIGHTEST": raster.Lightest,
		"DIFFERENCE": raster.Difference, "EXCLUSION": raster.Exclusion, "MULTIPLY": raster.Multiply, "SCREEN": raster.Screen,
	}
}

// restore takes the last of some saved values.
func restore[T any](c *call, saved *[]T, pusher string) (last T) {
	if len(*saved) == 0 {
		c.s.Failf("is called more often than %s", pusher)
	}
	last, *saved = (*saved)[len(*saved)-1], (*saved)[:len(*saved)-1]
	return last
}

func styleOps() []op {
	return []op{
		{"PstrokeWeight", "width", "", "Sets the width of points, lines and outlines, at first 1.", inks("8 PstrokeWeight 0 10 20 10 Pline", 10, 12), func(c *call) {
			if c.float(0) < 0 {
				c.s.Expect("a width that is not negative", c.args[0])
			}
			c.pen.Width = c.number(0)
		}},
		{"PstrokeCap", "cap", "", "Sets how lines end: 'ROUND' as at first, 'SQUARE' at the very end, or 'PROJECT' half a width beyond.",
			spares("8 PstrokeWeight 'SQUARE' PstrokeCap 9 9 15 9 Pline", 7, 9), func(c *call) {
				c.pen.Cap = choose(c, 0, map[string]raster.Cap{"ROUND": raster.RoundCap, "SQUARE": raster.Butt, "PROJECT": raster.Projecting})
			}},
		{"PstrokeJoin", "join", "", "Sets the corners of outlines: 'MITER' as at first, 'BEVEL' or 'ROUND'.",
			spares("8 PstrokeWeight 'BEVEL' PstrokeJoin 5 5 9 9 Prect", 1, 1), func(c *call) {
				c.pen.Join = choose(c, 0, map[string]raster.Join{"MITER": raster.Miter, "BEVEL": raster.Bevel, "ROUND": raster.RoundJoin})
			}},
		{"PrectMode", "mode", "", "Sets what the four numbers of a rectangle or a text box are: 'CORNER' and size as at first, two 'CORNERS', 'CENTER' and size, or center and 'RADIUS'.",
			inks("'CENTER' PrectMode 9 9 8 8 Prect", 6, 6), func(c *call) { c.rectMode = c.placing(true) }},
		{"PellipseMode", "mode", "", "Is PrectMode for ellipses and arcs, at first 'CENTER'.", inks("'CORNER' PellipseMode 9 9 8 8 Pellipse", 15, 13), func(c *call) { c.ellipseMode = c.placing(true) }},
		{"PimageMode", "mode", "", "Is PrectMode for images and Pclip, without 'RADIUS'.",
			inks("'CENTER' PimageMode 9 9 8 8 Pclip 0 Pbackground", 6, 6), func(c *call) { c.imageMode = c.placing(false) }},
		{"PshapeMode", "mode", "", "Is PrectMode for Pshape, without 'RADIUS'.", inks("'CENTER' PshapeMode "+sampleSVG+" PloadShape 9 9 Pshape", 6, 6), func(c *call) { c.shapeMode = c.placing(false) }},
		{"PblendMode", "mode", "", "Sets how what is drawn combines with what is there: 'BLEND' as at first, 'REPLACE', 'ADD', 'SUBTRACT', 'DARKEST', 'LIGHTEST', 'DIFFERENCE', 'EXCLUSION', 'MULTIPLY' or 'SCREEN'.",
			reddens("40 Pbackground 'ADD' PblendMode 50 Pfill PnoStroke 0 0 5 5 Prect", 90), func(c *call) {
				modes := blendModes()
				modes["BLEND"], modes["REPLACE"] = raster.Normal, raster.Replace
				c.mode = choose(c, 0, modes)
			}},
		{"Pclip", "x y width height", "", "Confines drawing to a rectangle.", spares("0 0 5 5 Pclip 0 0 19 19 Prect", 9, 9), func(c *call) { c.clip = c.brush().Region(c.rect(0, c.imageMode)) }},
		{"PnoClip", "", "", "Undoes Pclip.", inks("0 0 5 5 Pclip PnoClip 0 0 19 19 Prect", 9, 9), func(c *call) { c.clip = nil }},
		{"PpushStyle", "", "", "Saves the colors, the modes and the settings of lines and text.",
			inks("PpushStyle PnoStroke PpopStyle 0 0 Ppoint", 0, 0), func(c *call) { c.styles = append(c.styles, c.style) }},
		{"PpopStyle", "", "", "Brings back what PpushStyle last saved.",
			reddens("90 Pstroke PpushStyle 0 Pstroke PpopStyle 0 0 Ppoint", 90), func(c *call) { c.style = restore(c, &c.styles, "PpushStyle") }},
	}
}

func transformOps() []op {
	return []op{
		{"Ptranslate", "x y | x y z", "", "Moves the origin. With a z it does nothing.", inks("3 4 Ptranslate 0 0 Ppoint", 3, 4), func(c *call) {
			if by := c.point(0); len(c.args) == 2 {
				c.matrix = c.matrix.Mul(raster.Translation(by.X, by.Y))
			}
		}},
		{"Pscale", "factor | x y | x y z", "", "Stretches what is drawn from now on. With a z it does nothing.", inks("3 Pscale 0 0 4 4 Prect", 9, 9), func(c *call) {
			if x, y := c.number(0), c.number(len(c.args)-1); len(c.args) < 3 {
				c.matrix = c.matrix.Mul(raster.Scaling(x, y))
			}
		}},
		{"Protate", "radians", "", "Turns what is drawn from now on clockwise about the origin.",
			inks("PI 4 / Protate 10 -2 4 4 Prect", 8, 8), func(c *call) { c.matrix = c.matrix.Mul(raster.Rotation(c.number(0))) }},
		{"PshearX", "radians", "", "Slants what is drawn from now on along the x axis.",
			inks("PI 4 / PshearX 0 0 4 19 Prect", 12, 10), func(c *call) { c.matrix = c.matrix.Mul(raster.Shear(c.number(0), 0)) }},
		{"PshearY", "radians", "", "Slants what is drawn from now on along the y axis.",
			inks("PI 4 / PshearY 0 0 19 4 Prect", 10, 12), func(c *call) { c.matrix = c.matrix.Mul(raster.Shear(0, c.number(0))) }},
		{"PresetMatrix", "", "", "Undoes every move, stretch, turn and slant.", inks("3 4 Ptranslate PresetMatrix 0 0 Ppoint", 0, 0), func(c *call) { c.matrix = raster.Identity() }},
		{"PpushMatrix", "", "", "Saves the moves, stretches, turns and slants so far, up to 32 deep.", inks("PpushMatrix 3 4 Ptranslate PpopMatrix 0 0 Ppoint", 0, 0), func(c *call) {
			if len(c.matrices) == 32 {
				c.s.Failf("cannot save more than 32 matrices")
			}
			c.matrices = append(c.matrices, c.matrix)
		}},
		{"PpopMatrix", "", "", "Brings back what PpushMatrix last saved.",
			inks("3 4 Ptranslate PpushMatrix 9 9 Ptranslate PpopMatrix 0 0 Ppoint", 3, 4), func(c *call) { c.matrix = restore(c, &c.matrices, "PpushMatrix") }},
	}
}

// depthOps returns the functions that mean something only in three dimensions. Processing ignores them in two.
func depthOps() (all []op) {
	for _, o := range [][3]string{
		{"Pbox", "side | width height depth", "Would draw a box in 3D"}, {"Psphere", "radius", "Would draw a sphere in 3D"},
		{"PsphereDetail", "sides | around down", "Would set the facets of spheres in 3D"},
		{"PbezierDetail", "steps", "Would set the steps of Bézier curves in 3D"}, {"PcurveDetail", "steps", "Would set the steps of splines in 3D"},
		{"ProtateX", "radians", "Would turn about the x axis in 3D"}, {"ProtateY", "radians", "Would turn about the y axis in 3D"}, {"ProtateZ", "radians", "Would turn about the z axis in 3D"},
	} {
		all = append(all, op{o[0], o[1], "", o[2] + ". On a canvas it does nothing, as in Warp 10.", spares("9 "+o[0], 0, 0), func(c *call) {
			for i := range c.args {
				c.float(i)
			}
		}})
	}
	return all
}
