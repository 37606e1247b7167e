package graphics

import (
	"image"
	"maps"
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

func (c *call) picture(i int) *raster.Image {
	return ws.As[*picture](c.s, c.args[i], "an image (PIMAGE)").Image
}

func (c *call) pixel(i int) image.Point { return image.Pt(c.integer(i), c.integer(i+1)) }

// area reads a corner and a size, in whole pixels. A negative size mirrors what is drawn.
func (c *call) area(i int) raster.Rect {
	at, size := c.pixel(i), c.pixel(i+2)
	return raster.Rect{X0: float64(at.X), Y0: float64(at.Y), X1: float64(at.X + size.X), Y1: float64(at.Y + size.Y)}
}

func (c *call) crop(at, size image.Point) *picture {
	allocate(c.s, int64(size.X), int64(size.Y))
	return &picture{c.Crop(image.Rectangle{at, at.Add(size)})}
}

func get(c *call) {
	switch {
	case len(c.args) == 0:
		c.s.Push(c.crop(image.Point{}, c.Bounds().Max))
	case len(c.args) == 4:
		c.s.Push(c.crop(c.pixel(0), c.pixel(2)))
	case c.pixel(0).In(c.Bounds()):
		c.s.Push(signed(c.Row(c.integer(1))[c.integer(0)]))
	default:
		c.s.PushLong(0)
	}
}

func set(c *call) {
	at := c.pixel(0)
	if p, ok := c.args[2].(*picture); ok {
		c.Paste(p.Image, at)
	} else if color := c.packed(2); at.In(c.Bounds()) {
		c.Row(at.Y)[at.X] = color
	}
}

func drawImage(c *call) {
	src, at, mode := c.picture(0), c.point(1), c.imageMode
	size := raster.Point{X: float64(src.Width), Y: float64(src.Height)}
	if len(c.args) == 5 {
		size = c.point(3)
	} else if mode = corner; c.imageMode == center {
		at = at.Sub(raster.Point{X: float64(src.Width / 2), Y: float64(src.Height / 2)})
	}
	r := mode.rect(at, size).Sorted()
	c.brush().Draw(src, src.Rect(), raster.Rect{X0: math.Trunc(r.X0), Y0: math.Trunc(r.Y0), X1: math.Trunc(r.X1), Y1: math.Trunc(r.Y1)}, c.sampling, c.tint)
}

// transfer draws one area on another, as the first eight arguments give them, or nine if an image comes first.
func (c *call) transfer(b *raster.Brush, n int, sampling raster.Sampling) {
	if n == 9 {
		b.Draw(c.picture(0), c.area(1), c.area(5), sampling, raster.NoTint)
		return
	}
	// The areas may overlap.
	from := c.area(0)
	part := image.Rect(whole(from.X0), whole(from.Y0), whole(from.X1), whole(from.Y1)).Intersect(c.Bounds())
	c.s.Alloc(part.Dx()*part.Dy(), 4)
	x, y := float64(part.Min.X), float64(part.Min.Y)
	b.Draw(c.Crop(part), raster.Rect{X0: from.X0 - x, Y0: from.Y0 - y, X1: from.X1 - x, Y1: from.Y1 - y}, c.area(4), sampling, raster.NoTint)
}

func blend(c *call) {
	modes := blendModes()
	maps.Copy(modes, map[string]raster.Mode{
		"BLEND": raster.Mix, "OVERLAY": raster.Overlay, "HARD_LIGHT": raster.HardLight, "SOFT_LIGHT": raster.SoftLight, "DODGE": raster.Dodge, "BURN": raster.Burn,
	})
	n := len(c.args) - 1
	c.transfer(&raster.Brush{Target: c.Image, Budget: c.s, Matrix: raster.Identity(), Mode: choose(c, n, modes)}, n, min(c.sampling, raster.Bilinear))
}

func pixelOps() []op {
	const areas, dot = "x y width height toX toY toWidth toHeight", "0 0 Ppoint "
	return []op{
		{"Pget", " | x y | x y width height", "LONG|PIMAGE", "Gives the color of a pixel, which is 0 outside the canvas, or an image of a part or of the whole.",
			example{"255 Pbackground 3 4 Pget", "-1"}, get},
		{"Pset", "x y color | x y image:PIMAGE", "", "Replaces a pixel, or as many as an image has. Moves, the clip and the modes do not apply.", inks("3 4 0xff000000 Pset", 3, 4), set},
		{"Pimage", "image:PIMAGE x y | image:PIMAGE x y width height", "", "Draws an image, at its own size or another.", inks(dot+"Pget 3 4 Pimage", 3, 4), drawImage},
		{"Pcopy", areas + " | image:PIMAGE " + areas + " | ", "", "Draws a part of the canvas, or of an image, over a rectangle. Without arguments it puts an image of the canvas under it on the stack.",
			inks(dot+"0 0 1 1 5 5 4 4 Pcopy", 8, 8), func(c *call) {
				if len(c.args) > 0 {
					c.transfer(c.brush(), len(c.args), c.sampling)
				} else {
					c.s.Push(c.crop(image.Point{}, c.Bounds().Max), c.s.Pop())
				}
			}},
		{"Pblend", areas + " mode | image:PIMAGE " + areas + " mode", "",
			"Is Pcopy with a mode: any of PblendMode's but 'REPLACE', or 'OVERLAY', 'HARD_LIGHT', 'SOFT_LIGHT', 'DODGE' or 'BURN'. Moves and the clip do not apply.",
			reddens("45 Pbackground 9 9 4 4 0 0 4 4 'ADD' Pblend", 90), blend},
	}
}
