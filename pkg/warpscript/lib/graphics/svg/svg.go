// Package svg reads the part of SVG that is figures: paths and basic shapes, with their groups, transforms and plain colors.
// It follows no reference out of the document.
package svg

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"math"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// Drawing is an SVG. It does not change.
type Drawing struct {
	Width, Height float64
	// Bytes is about the memory that it takes.
	Bytes   int
	figures []figure
}

type figure struct {
	look
	path *raster.Path
}

const (
	figureBytes = 256
	deepest     = 1000
)

// Draw draws it, with its corner at the brush's origin.
func (d *Drawing) Draw(b raster.Brush) {
	base := b.Matrix
	for _, f := range d.figures {
		b.Matrix = base.Mul(f.matrix)
		if c := f.fill.color(f.opacity); c != 0 {
			b.Fill(f.path, c)
		}
		if c := f.stroke.color(f.opacity); c != 0 && f.pen.Width > 0 {
			b.Stroke(f.path, f.pen, c)
		}
	}
}

// attributes is those of an element, with the declarations in its style.
type attributes map[string]string

func attributesOf(element xml.StartElement) attributes {
	all := attributes{}
	for _, a := range element.Attr {
		all[a.Name.Local] = strings.TrimSpace(a.Value)
	}
	for declaration := range strings.SplitSeq(all["style"], ";") {
		name, value, _ := strings.Cut(declaration, ":")
		all[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return all
}

type parser struct {
	Drawing
	budget raster.Budget
	// view is the size that percentages are of.
	view raster.Point
	// gradients has the first color of each by its id, and gradient is the id of the last.
	gradients map[string]raster.Color
	gradient  string
}

// Parse reads an SVG.
func Parse(source string, budget raster.Budget) (*Drawing, error) {
	p, decoder := parser{budget: budget, gradients: map[string]raster.Color{}}, xml.NewDecoder(strings.NewReader(source))
	// The text is already decoded, whatever its declaration says.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	var open []look
	for {
		budget.Fit(p.Bytes)
		token, err := decoder.Token()
		if err != nil {
			return nil, err
		}
		switch token := token.(type) {
		case xml.EndElement:
			if open = open[:len(open)-1]; len(open) == 0 {
				return &p.Drawing, nil
			}
		case xml.StartElement:
			a := attributesOf(token)
			if len(open) == deepest {
				return nil, errors.New("its elements nest too deep")
			} else if len(open) > 0 {
				open = append(open, p.element(token.Name.Local, a, open[len(open)-1]))
			} else if token.Name.Local == "svg" {
				open = append(open, p.restyle(p.root(a), a))
			} else {
				return nil, errors.New("its root is not <svg>")
			}
		}
	}
}

// root sets the size, and returns the look that all else starts from.
func (p *parser) root(a attributes) look {
	l := look{matrix: raster.Identity(), fill: paint{0xff000000, 1}, stroke: paint{0, 1}, opacity: 1, pen: raster.Pen{Width: 1}}
	box := numbers(a["viewBox"], 4)
	if len(box) == 4 && box[2] > 0 && box[3] > 0 {
		p.view = raster.Point{X: box[2], Y: box[3]}
	}
	p.Width, p.Height = cmp.Or(length(a["width"], p.view.X), p.view.X, 1), cmp.Or(length(a["height"], p.view.Y), p.view.Y, 1)
	if p.view.X == 0 {
		p.view = raster.Point{X: p.Width, Y: p.Height}
	} else {
		l.matrix = raster.Mapping(raster.Rect{X0: box[0], Y0: box[1], X1: box[0] + box[2], Y1: box[1] + box[3]}, raster.Rect{X1: p.Width, Y1: p.Height})
	}
	return l
}

// element adds what an element draws, and returns the look of what is in it.
func (p *parser) element(name string, a attributes, outer look) look {
	l := p.restyle(outer, a)
	if path := p.outline(name, a); path != nil && !l.hidden {
		path.EvenOdd = l.evenOdd
		p.figures, p.Bytes = append(p.figures, figure{l, path}), p.Bytes+figureBytes+2*raster.SegmentBytes*path.Len()
	} else if strings.HasSuffix(name, "Gradient") {
		p.gradient = a["id"]
		p.gradients[p.gradient] = p.gradients[strings.TrimPrefix(a["href"], "#")]
	} else if name == "stop" && p.gradients[p.gradient] == 0 {
		p.gradients[p.gradient] = p.color(a["stop-color"])
	}
	l.hidden = l.hidden || (name != "g" && name != "a" && name != "svg")
	return l
}

// outline returns the path of a figure, or nil.
func (p *parser) outline(name string, a attributes) *raster.Path {
	at := func(x, y string) raster.Point {
		return raster.Point{X: length(a[x], p.view.X), Y: length(a[y], p.view.Y)}
	}
	between := func(from, to raster.Point) raster.Rect {
		return raster.Rect{X0: from.X, Y0: from.Y, X1: to.X, Y1: to.Y}
	}
	switch name {
	case "path":
		return parsePath(a["d"], p.budget)
	case "polyline":
		return parsePath("M"+a["points"], p.budget)
	case "polygon":
		return parsePath("M"+a["points"]+"Z", p.budget)
	case "line":
		return raster.Polyline(at("x1", "y1"), at("x2", "y2"))
	case "circle":
		return raster.Ellipse(between(at("cx", "cy").Sub(at("r", "r")), at("cx", "cy").Add(at("r", "r"))))
	case "ellipse":
		return raster.Ellipse(between(at("cx", "cy").Sub(at("rx", "ry")), at("cx", "cy").Add(at("rx", "ry"))))
	case "rect":
		return roundedBox(between(at("x", "y"), at("x", "y").Add(at("width", "height"))), at("rx", "ry"))
	}
	return nil
}

func roundedBox(r raster.Rect, radii raster.Point) *raster.Path {
	x, y := min(cmp.Or(radii.X, radii.Y), (r.X1-r.X0)/2), min(cmp.Or(radii.Y, radii.X), (r.Y1-r.Y0)/2)
	if !(x > 0 && y > 0) {
		return raster.Box(r)
	}
	path := new(raster.Path)
	for i, centre := range [][2]float64{{r.X1 - x, r.Y1 - y}, {r.X0 + x, r.Y1 - y}, {r.X0 + x, r.Y0 + y}, {r.X1 - x, r.Y0 + y}} {
		oval := raster.Translation(centre[0], centre[1]).Mul(raster.Scaling(x, y)).Mul(raster.Rotation(float64(i) * math.Pi / 2))
		path.LineTo(oval.Apply(raster.Point{X: 1}))
		path.ArcTo(oval, 0, math.Pi/2)
	}
	path.Close()
	return path
}
