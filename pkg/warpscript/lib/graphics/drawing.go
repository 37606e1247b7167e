package graphics

import (
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/svg"
)

const sampleSVG = `'<svg width="8" height="8"><rect width="8" height="8"/></svg>'`

// drawing is a PSHAPE.
type drawing struct {
	*svg.Drawing
	source string
}

func (*drawing) TypeName() string { return "PSHAPE" }

func (d *drawing) Memory() (int, []any) { return d.Bytes, []any{d.source} }

// AppendScript appends the SVG and PloadShape.
func (d *drawing) AppendScript(dst []byte, _ *ws.Stack) []byte {
	return append(ws.AppendQuoted(dst, d.source), " PloadShape "...)
}

func drawShape(c *call) {
	d := ws.As[*drawing](c.s, c.args[0], "a drawing (PSHAPE)")
	at, size, mode := raster.Point{}, raster.Point{X: d.Width, Y: d.Height}, c.shapeMode
	if len(c.args) > 1 {
		at = c.point(1)
	}
	if len(c.args) == 5 {
		size = c.point(3)
	} else if mode == corners {
		mode = corner
	}
	b := c.brush()
	b.Matrix = b.Matrix.Mul(raster.Mapping(raster.Rect{X1: d.Width, Y1: d.Height}, mode.rect(at, size)))
	d.Draw(*b)
}

func drawingOps() []op {
	return []op{{"Pshape", "PSHAPE | PSHAPE x y | PSHAPE x y width height", "", "Draws what PloadShape read, in its own colors.", inks(sampleSVG+" PloadShape 9 9 Pshape", 12, 12), drawShape}}
}

func drawingFunctions() []ws.Function {
	return []ws.Function{{Name: "PloadShape", Signature: "svg:STRING → PSHAPE", Help: "Reads the figures, paths, groups and transforms of an SVG. A gradient is drawn in its first color, and text and images are left out.",
		Example: sampleSVG + " PloadShape TYPEOF", Gives: `["PSHAPE"]`, Run: func(s *ws.Stack) {
			source := s.Text("an SVG")
			s.Alloc(len(source), 32)
			d, err := svg.Parse(source, s)
			s.Must(err)
			s.Push(&drawing{d, source})
		}}}
}
