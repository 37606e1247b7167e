package svg

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/image/colornames"

	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// paint is a color, or 0 for none, and its opacity.
type paint struct {
	rgb     raster.Color
	opacity float64
}

func (p paint) color(opacity float64) raster.Color {
	if p.rgb == 0 {
		return 0
	}
	return p.rgb.WithAlpha(byteOf(255 * p.opacity * opacity))
}

func byteOf(v float64) int {
	if v > 0 {
		return int(min(v, 255))
	}
	return 0
}

// look is what an element passes on to those in it.
type look struct {
	matrix          raster.Matrix
	fill, stroke    paint
	opacity         float64
	pen             raster.Pen
	evenOdd, hidden bool
}

func (p *parser) restyle(l look, a attributes) look {
	for name, value := range a {
		if value == "inherit" {
			continue
		}
		switch name {
		case "transform":
			l.matrix = l.matrix.Mul(parseTransform(value))
		case "fill":
			l.fill.rgb = p.color(value)
		case "stroke":
			l.stroke.rgb = p.color(value)
		case "opacity":
			l.opacity *= length(value, 1)
		case "fill-opacity":
			l.fill.opacity = length(value, 1)
		case "stroke-opacity":
			l.stroke.opacity = length(value, 1)
		case "stroke-width":
			l.pen.Width = length(value, p.view.X)
		case "stroke-linecap":
			l.pen.Cap = map[string]raster.Cap{"round": raster.RoundCap, "square": raster.Projecting}[value]
		case "stroke-linejoin":
			l.pen.Join = map[string]raster.Join{"round": raster.RoundJoin, "bevel": raster.Bevel}[value]
		case "fill-rule":
			l.evenOdd = value == "evenodd"
		case "display":
			l.hidden = l.hidden || value == "none"
		}
	}
	return l
}

// color returns an opaque color, which is black if it is not understood, or 0 for none.
func (p *parser) color(text string) raster.Color {
	if id, ok := strings.CutPrefix(text, "url(#"); ok {
		return p.gradients[strings.TrimSuffix(id, ")")]
	} else if text = strings.ToLower(text); text == "none" || text == "transparent" {
		return 0
	} else if digits, ok := strings.CutPrefix(text, "#"); ok {
		if len(digits) == 3 {
			digits = string([]byte{digits[0], digits[0], digits[1], digits[1], digits[2], digits[2]})
		}
		rgb, _ := strconv.ParseUint(digits, 16, 24)
		return raster.Color(rgb).WithAlpha(255)
	} else if parts := strings.SplitN(strings.Trim(text, "rgb()"), ",", 4); len(parts) == 3 {
		return raster.ARGB(255, byteOf(length(parts[0], 255)), byteOf(length(parts[1], 255)), byteOf(length(parts[2], 255)))
	}
	named := colornames.Map[text]
	return raster.ARGB(255, int(named.R), int(named.G), int(named.B))
}

// length reads a number with a unit, at 90 pixels to the inch, or a percentage of a whole. It is 0 if there is none.
func length(text string, whole float64) float64 {
	in := scanner(text)
	n, _ := in.number()
	if unit, ok := map[scanner]float64{"%": whole / 100, "pt": 1.25, "pc": 15, "in": 90, "cm": 90 / 2.54, "mm": 9 / 2.54}[in]; ok {
		return n * unit
	}
	return n
}

func parseTransform(text string) raster.Matrix {
	m := raster.Identity()
	for step := range strings.SplitSeq(text, ")") {
		name, arguments, _ := strings.Cut(step, "(")
		var v [6]float64
		n := copy(v[:], numbers(arguments, len(v)))
		switch angle := v[0] * math.Pi / 180; strings.Trim(name, separators) {
		case "matrix":
			m = m.Mul(raster.Matrix{A: v[0], B: v[1], C: v[2], D: v[3], E: v[4], F: v[5]})
		case "translate":
			m = m.Mul(raster.Translation(v[0], v[1]))
		case "scale":
			m = m.Mul(raster.Scaling(v[0], v[max(0, n-1)]))
		case "rotate":
			m = m.Mul(raster.Translation(v[1], v[2])).Mul(raster.Rotation(angle)).Mul(raster.Translation(-v[1], -v[2]))
		case "skewX":
			m = m.Mul(raster.Shear(angle, 0))
		case "skewY":
			m = m.Mul(raster.Shear(0, angle))
		}
	}
	return m
}
