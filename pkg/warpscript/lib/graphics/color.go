package graphics

import (
	"math"

	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// palette is how numbers are read as colors.
type palette struct {
	hsb bool
	// ranges is the largest value of each of the three channels, and of the opacity.
	ranges [4]float32
}

// signed returns a color as scripts see it.
func signed(c raster.Color) int64 { return int64(int32(c)) }

// share returns the part of its range that a value of a channel is.
func (p *palette) share(channel int, v float32) float32 {
	if v = min(v, p.ranges[channel]) / p.ranges[channel]; v > 0 {
		return v
	}
	return 0
}

// pack makes a color of shares, with a bias of 0 to round down or 0.5 to the nearest.
func pack(a, r, g, b, bias float32) raster.Color {
	byteOf := func(v float32) int { return max(0, min(255, whole(float64(float32(255*v)+bias)))) }
	return raster.ARGB(byteOf(a), byteOf(r), byteOf(g), byteOf(b))
}

func fromHSB(hue, saturation, brightness float32) (r, g, b float32) {
	sixths := (hue - float32(math.Floor(float64(hue)))) * 6
	sector := whole(float64(sixths))
	f := sixths - float32(sector)
	least, falling, rising := brightness*(1-saturation), brightness*(1-saturation*f), brightness*(1-saturation*(1-f))
	// Red goes through these as the hue goes round. Green follows two sectors behind, and blue four.
	wheel := [6]float32{brightness, falling, least, least, rising, brightness}
	return wheel[sector%6], wheel[(sector+4)%6], wheel[(sector+2)%6]
}

// toHSB returns hue, saturation and brightness, each from 0 to 1.
func toHSB(c raster.Color) [3]float32 {
	_, r, g, b := c.Parts()
	most, spread := max(r, g, b), float32(max(r, g, b)-min(r, g, b))
	if spread == 0 {
		return [3]float32{0, 0, float32(most) / 255}
	}
	lack := func(v int) float32 { return float32(most-v) / spread }
	hue := 4 + lack(g) - lack(r)
	if r == most {
		hue = lack(b) - lack(g)
	} else if g == most {
		hue = 2 + lack(r) - lack(b)
	}
	if hue /= 6; hue < 0 {
		hue++
	}
	return [3]float32{hue, spread / float32(most), float32(most) / 255}
}

// color reads all the arguments as one: a gray or a packed color, or three channels, and then perhaps an opacity.
func (c *call) color() raster.Color {
	alpha := float32(1)
	if len(c.args)%2 == 0 {
		alpha = c.share(3, c.float(len(c.args)-1))
	}
	if len(c.args) > 2 {
		r, g, b := c.share(0, c.float(0)), c.share(1, c.float(1)), c.share(2, c.float(2))
		if c.hsb {
			r, g, b = fromHSB(r, g, b)
		}
		return pack(alpha, r, g, b, 0)
	}
	gray := c.float(0)
	if long, ok := c.args[0].(int64); ok {
		packed := raster.Color(long)
		if gray = float32(packed); packed.Alpha() != 0 || gray > c.ranges[0] {
			return packed.WithAlpha(int(float32(packed.Alpha()) * min(1, alpha)))
		}
	}
	gray = c.share(0, gray)
	return pack(alpha, gray, gray, gray, 0)
}

func (c *call) packed(i int) raster.Color { return raster.Color(c.integer(i)) }

func lerpColor(c *call) {
	from, to, t := c.packed(0), c.packed(1), max(0, min(1, c.float(2)))
	var out raster.Color
	for shift := 0; shift < 32; shift += 8 {
		out |= raster.Color(whole(float64(lerp(float32(from>>shift&255), float32(to>>shift&255), t))+0.5)) << shift
	}
	if a, b := toHSB(from), toHSB(to); c.hsb {
		red, green, blue := fromHSB(lerp(a[0], b[0], t), lerp(a[1], b[1], t), lerp(a[2], b[2], t))
		out = pack(0, red, green, blue, 0.5).WithAlpha(out.Alpha())
	}
	c.s.Push(signed(out))
}

func setColorMode(c *call) {
	c.hsb = choose(c, 0, map[string]bool{"RGB": false, "HSB": true})
	for i := range c.ranges {
		if len(c.args) == 2 {
			c.ranges[i] = c.float(1)
		} else if i+1 < len(c.args) {
			c.ranges[i] = c.float(i + 1)
		}
	}
}

func background(c *call) {
	p, ok := c.args[0].(*picture)
	if !ok || len(c.args) > 1 {
		b, color := c.brush(), c.color()
		if color.Alpha() < 255 {
			b.Clip = nil
		}
		b.Flood(color)
	} else if p.Bounds() != c.Bounds() {
		c.s.Failf("expects an image of the canvas's size")
	} else {
		copy(c.Pix, p.Pix)
	}
}

func colorOps() []op {
	const forms, square = "color | color opacity | red green blue | red green blue opacity", " PnoStroke 0 0 5 5 Prect"
	all := []op{
		{"Pcolor", "gray | gray opacity | red green blue | red green blue opacity", "LONG", "Packs a color as 0xAARRGGBB, signed.",
			example{"0 0 255 64 Pcolor 0x400000ff ==", "true"}, func(c *call) {
				if len(c.args) == 1 {
					c.args[0] = int64(c.integer(0))
				} else if len(c.args) == 2 {
					c.args[0] = float64(c.integer(0))
				}
				c.s.Push(signed(c.color()))
			}},
		{"PcolorMode", "mode | mode range | mode range1 range2 range3 | mode range1 range2 range3 opacityRange", "",
			"Says whether three channels are 'RGB' or 'HSB', and the largest value of each, which starts as 255.", example{"'HSB' 1 PcolorMode 0 1 1 Pcolor", "-65536"}, setColorMode},
		{"PlerpColor", "from to share", "LONG", "Gives the color a share of the way from one to another, in the color mode.", example{"0xff000000 0xffc80000 0.5 PlerpColor Pred", "100.0"}, lerpColor},
		{"Pbackground", forms + " | image:PIMAGE", "", "Sets every pixel to a color, or to an image of the same size.", reddens("90 0 0 Pbackground", 90), background},
		{"Pclear", "", "", "Makes every pixel transparent.", spares("255 Pbackground Pclear", 0, 0), func(c *call) { clear(c.Pix) }},
		{"Pfill", forms, "", "Sets the color of text and of the inside of figures, at first white. One number is a gray, unless it is a LONG out of that range, which is 0xAARRGGBB.",
			reddens("0xff5a0000 Pfill"+square, 90), func(c *call) { c.fill, c.filled = c.color(), true }},
		{"PnoFill", "", "", "Leaves the inside of figures as it is.", spares("PnoFill 0 0 9 9 Prect", 4, 4), func(c *call) { c.filled = false }},
		{"Pstroke", forms, "", "Sets the color of points, lines and outlines, at first black.", reddens("90 Pstroke 0 0 Ppoint", 90), func(c *call) { c.stroke, c.stroked = c.color(), true }},
		{"PnoStroke", "", "", "Leaves out points, lines and outlines.", spares("PnoStroke 0 0 Ppoint", 0, 0), func(c *call) { c.stroked = false }},
		{"Ptint", forms, "", "Sets a color that Pimage multiplies images by.", reddens("255 Pbackground Pget 'i' STORE 0 Pbackground 0 255 255 Ptint $i 0 0 Pimage", 0), func(c *call) { c.tint = c.color() }},
		{"PnoTint", "", "", "Has Pimage draw images as they are.", reddens("255 Pbackground Pget 'i' STORE 0 Ptint PnoTint $i 0 0 Pimage", 255), func(c *call) { c.tint = raster.NoTint }},
	}
	for i, name := range []string{"red", "green", "blue", "alpha"} {
		all = append(all, op{"P" + name, "color", "DOUBLE", "Gives the " + name + " of a color, in the range of the color mode.",
			example{"0x04010203 P" + name, "1234"[i:i+1] + ".0"}, func(c *call) {
				a, r, g, b := c.packed(0).Parts()
				v := float32([]int{r, g, b, a}[i])
				if c.palette != defaultStyle().palette && (i < 3 || c.ranges[3] != 255) {
					v = v / 255 * c.ranges[i]
				}
				c.s.Push(float64(v))
			}})
	}
	for i, name := range []string{"hue", "saturation", "brightness"} {
		all = append(all, op{"P" + name, "color", "DOUBLE", "Gives the " + name + " of a color, in the range of the color mode.",
			example{"0xff00ffff P" + name, []string{"127.5", "255.0", "255.0"}[i]}, func(c *call) { c.s.Push(float64(toHSB(c.packed(0))[i] * c.ranges[i])) }})
	}
	return all
}
