package graphics

import (
	"strconv"
	"strings"
	"unsafe"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// picture is a PIMAGE.
type picture struct{ *raster.Image }

func (*picture) TypeName() string { return "PIMAGE" }

func (p *picture) Memory() (int, []any) { return 4 * len(p.Pix), nil }

// canvas is a PGRAPHICS.
type canvas struct {
	*raster.Image
	// sampling is for images. Edges are smooth unless it is Nearest.
	sampling raster.Sampling
	style
	styles    []style
	matrix    raster.Matrix
	matrices  []raster.Matrix
	clip      raster.Region
	tightness float32
	sketch    sketch
}

func (*canvas) TypeName() string { return "PGRAPHICS" }

func (c *canvas) Memory() (int, []any) {
	paths := 2 * raster.SegmentBytes * (c.sketch.path.Len() + c.sketch.holes.Len() + len(c.matrices))
	return 1024 + 4*len(c.Pix) + 8*cap(c.clip) + cap(c.styles)*int(unsafe.Sizeof(style{})) + paths, nil
}

// allocate fails the function unless the script may have an image of that size.
func allocate(s *ws.Stack, width, height int64) {
	if width < 1 || height < 1 {
		s.Failf("expects a width and a height of at least 1, and got %d by %d", width, height)
	} else if width > min(s.Limits.Pixels, 1<<31-1)/height {
		s.Failf("needs %d by %d pixels, more than the limit of %d", width, height, s.Limits.Pixels)
	}
	s.Alloc(int(width*height), 4)
}

// imageOf returns the pixels of an image or a canvas. A change to what it points to is a change to that value.
func imageOf(s *ws.Stack, v any) *raster.Image {
	if c, ok := v.(*canvas); ok {
		return c.Image
	}
	return ws.As[*picture](s, v, "an image (PIMAGE)").Image
}

func newCanvas(s *ws.Stack) {
	kind := s.Text("a kind of canvas")
	digits, flat := strings.CutPrefix(kind, "2D")
	smoothing, err := strconv.Atoi("0" + digits)
	if !flat || err != nil {
		s.Expect("'2D', or '2D2' to '2D8' for smooth edges (there is no 3D)", kind)
	}
	height, width := s.Long("a height"), s.Long("a width")
	allocate(s, width, height)
	c := &canvas{Image: raster.NewImage(int(width), int(height)), style: defaultStyle(), matrix: raster.Identity()}
	if smoothing == 1 || smoothing == 3 {
		c.sampling = raster.Bicubic
	} else if smoothing > 0 {
		c.sampling = raster.Bilinear
	}
	s.Push(c)
}

func resize(s *ws.Stack) {
	height, width := int64(s.Count("a height")), int64(s.Count("a width"))
	m := imageOf(s, s.Peek(0))
	if width == 0 {
		width = max(min(1, height), height*int64(m.Width)/int64(m.Height))
	} else if height == 0 {
		height = max(1, width*int64(m.Height)/int64(m.Width))
	}
	allocate(s, width, height)
	s.Alloc(len(m.Pix), 4)
	*m = *m.Resized(int(width), int(height), s)
}

func listPixels(s *ws.Stack) {
	m := imageOf(s, s.Peek(0))
	s.Alloc(len(m.Pix), 24)
	items := make([]any, len(m.Pix))
	for i, c := range m.Pix {
		if i > 0 && c == m.Pix[i-1] {
			items[i] = items[i-1]
		} else {
			items[i] = signed(c)
		}
	}
	if ws.Is[*picture](s) {
		s.Pop()
	}
	s.Push(ws.NewList(items...))
}

func updatePixels(s *ws.Stack) {
	items := s.List("pixels").Items
	m := imageOf(s, s.Peek(0))
	if len(items) != len(m.Pix) {
		s.Failf("expects %d pixels, and got %d", len(m.Pix), len(items))
	}
	for i, item := range items {
		m.Pix[i] = raster.Color(ws.As[int64](s, item, "a list of colors (LONG)"))
	}
}

func mask(s *ws.Stack) {
	opacity := imageOf(s, s.Pop())
	m := imageOf(s, s.Peek(0))
	if len(opacity.Pix) != len(m.Pix) {
		s.Failf("expects a mask of the image's size")
	}
	for i, c := range opacity.Pix {
		m.Pix[i] = m.Pix[i].WithAlpha(int(c & 255))
	}
}

func canvasFunctions() []ws.Function {
	const either, white = "PIMAGE|PGRAPHICS", "2 1 '2D' PGraphics 255 Pbackground "
	return []ws.Function{
		{Name: "PGraphics", Signature: "width:LONG height:LONG kind:STRING → PGRAPHICS",
			Help:    "Makes a transparent canvas. With '2D' edges are sharp; with '2D2' to '2D8' they are anti-aliased, and '2D3' scales images bicubically.",
			Example: "2 1 '2D3' PGraphics TYPEOF", Gives: `["PGRAPHICS"]`, Run: newCanvas},
		{Name: "Psize", Signature: either + " → width:LONG height:LONG", Help: "Gives the size of an image or a canvas.",
			Example: white + "Psize", Gives: "[1,2]", Run: func(s *ws.Stack) {
				m := imageOf(s, s.Pop())
				s.Push(int64(m.Width), int64(m.Height))
			}},
		{Name: "Presize", Signature: either + " width:LONG height:LONG → " + either, Help: "Scales an image in place. A 0 for either side keeps its proportions.",
			Example: white + "PtoImage 6 0 Presize Psize", Gives: "[3,6]", Run: resize},
		{Name: "PtoImage", Signature: "PGRAPHICS → PIMAGE", Help: "Gives a copy of what is on a canvas.",
			Example: white + "PtoImage TYPEOF", Gives: `["PIMAGE"]`, Run: func(s *ws.Stack) {
				c := ws.Arg[*canvas](s, "a canvas (PGRAPHICS)")
				s.Alloc(len(c.Pix), 4)
				s.Push(&picture{c.Crop(c.Bounds())})
			}},
		{Name: "Ppixels", Signature: "PGRAPHICS → PGRAPHICS LIST | PIMAGE → LIST", Help: "Gives the color of each pixel, row by row.",
			Example: white + "Ppixels", Gives: "[[-1,-1],null]", Run: listPixels},
		{Name: "PupdatePixels", Signature: either + " colors:LIST → " + either, Help: "Sets the color of each pixel, row by row.",
			Example: white + "[ 0 0xffffffff ] PupdatePixels Ppixels", Gives: "[[0,-1],null]", Run: updatePixels},
		{Name: "Pmask", Signature: either + " mask:" + either + " → " + either, Help: "Sets the opacity of each pixel to the blue of the same pixel in a mask.",
			Example: white + "2 1 '2D' PGraphics 0 Pbackground PtoImage SWAP PtoImage SWAP Pmask Ppixels", Gives: "[[16777215,16777215]]", Run: mask},
	}
}
