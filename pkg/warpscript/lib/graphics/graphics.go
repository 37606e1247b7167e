// Package graphics is WarpScript's functions that draw, after Processing's two-dimensional renderer.
//
// A canvas lies on the stack under the arguments of each function, and stays there. Numbers have single precision, as in
// Processing. Nothing here reads a file or the network: the fonts are built in.
package graphics

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// Family returns the functions.
func Family() ws.Family {
	var all []ws.Function
	for _, o := range slices.Concat(colorOps(), styleOps(), transformOps(), figureOps(), vertexOps(), depthOps(), mathOps(), textOps(), pixelOps(), filterOps(), drawingOps()) {
		all = append(all, o.function())
	}
	return ws.Family{Name: "graphics", Help: "Processing graphics", Functions: slices.Concat(canvasFunctions(), codecFunctions(), drawingFunctions(), all)}
}

// op is a function on a canvas.
type op struct {
	name string
	// forms names the arguments of each form, between " | ", and so says how many there may be. result is the type that it leaves above the canvas.
	forms, result string
	help          string
	example       example
	run           func(c *call)
}

// example is what a script does with a new canvas, and the value that it leaves above it.
type example struct{ script, gives string }

// inks and spares are examples that show a pixel to be drawn on, or not.
func inks(script string, x, y int) example {
	return example{fmt.Sprintf("%s %d %d Pget Palpha", script, x, y), "255.0"}
}

func spares(script string, x, y int) example { return example{inks(script, x, y).script, "0.0"} }

// reddens is an example that shows how red the first pixel is.
func reddens(script string, red int) example {
	return example{script + " 0 0 Pget Pred", strconv.Itoa(red) + ".0"}
}

func (o op) function() ws.Function {
	var counts []int
	var signatures []string
	for form := range strings.SplitSeq(o.forms, " | ") {
		counts = append(counts, len(strings.Fields(form)))
		signatures = append(signatures, strings.Join(strings.Fields("PGRAPHICS "+form+" → PGRAPHICS "+o.result), " "))
	}
	return ws.Function{
		Name: o.name, Signature: strings.Join(signatures, " | "), Help: o.help,
		Example: "20 20 '2D' PGraphics " + o.example.script, Gives: "[" + o.example.gives + ",null]",
		Run: func(s *ws.Stack) { o.run(newCall(s, counts)) },
	}
}

// call is a canvas with the arguments that were above it.
type call struct {
	*canvas
	s    *ws.Stack
	args []any
}

func newCall(s *ws.Stack, counts []int) *call {
	for n := 0; n < s.Depth() && n <= slices.Max(counts); n++ {
		if found, ok := s.Peek(n).(*canvas); ok && slices.Contains(counts, n) {
			return &call{found, s, s.PopN(n)}
		} else if ok {
			break
		}
	}
	counts = slices.Compact(slices.Sorted(slices.Values(counts)))
	s.Failf("expects a canvas (PGRAPHICS) and then %s arguments", strings.ReplaceAll(strings.Trim(fmt.Sprint(counts), "[]"), " ", " or "))
	return nil
}

func (c *call) float(i int) float32 { return float32(c.s.AsDouble(c.args[i], "a number")) }

func (c *call) number(i int) float64 { return float64(c.float(i)) }

// integer narrows as Java does: a long keeps its low bits, and a double stops at the ends.
func (c *call) integer(i int) int {
	if v, ok := c.args[i].(float64); ok {
		return whole(v)
	}
	return int(int32(c.s.AsLong(c.args[i], "a number")))
}

func whole(v float64) int { return int(max(math.MinInt32, min(math.MaxInt32, ws.Truncate(v)))) }

func (c *call) point(i int) raster.Point { return raster.Point{X: c.number(i), Y: c.number(i + 1)} }

// points returns all the arguments, two by two.
func (c *call) points() (all []raster.Point) {
	for i := 0; i+1 < len(c.args); i += 2 {
		all = append(all, c.point(i))
	}
	return all
}

// choose returns what the word in argument i stands for.
func choose[T any](c *call, i int, meanings map[string]T) T {
	word, _ := c.args[i].(string)
	meaning, ok := meanings[word]
	if !ok {
		c.s.Expect("one of "+strings.Join(slices.Sorted(maps.Keys(meanings)), ", "), c.args[i])
	}
	return meaning
}

// brush returns one that draws as the canvas is now set.
func (c *call) brush() *raster.Brush {
	return &raster.Brush{Target: c.Image, Budget: c.s, Matrix: c.matrix, Smooth: c.sampling != raster.Nearest, Mode: c.mode, Clip: c.clip}
}

// draw fills a path and then outlines it.
func (c *call) draw(p *raster.Path) {
	c.fillPath(p)
	c.strokePath(p)
}

func (c *call) fillPath(p *raster.Path) {
	if c.filled {
		c.brush().Fill(p, c.fill)
	}
}

func (c *call) strokePath(p *raster.Path) {
	if c.stroked {
		c.brush().Stroke(p, c.pen, c.stroke)
	}
}
