package graphics

import (
	"math"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// level is which part of a text is put at its y.
type level uint8

const (
	baseline level = iota
	top
	middle
	bottom
)

// lettering is how text is set.
type lettering struct {
	font    font
	leading float64
	// align is the share of a line that lies left of its x.
	align float64
	level level
}

// heights returns how far the font reaches above and below the baseline.
func (c *call) heights() (ascent, descent float64) {
	f := faceOf(c.s, c.font.variant)
	return math.Ceil(f.ascent * c.font.size), math.Ceil(f.descent * c.font.size)
}

func (c *call) setSize(size float64) {
	if !(size > 0) {
		size = defaultStyle().font.size
	}
	c.font.size = size
	ascent, descent := c.heights()
	c.leading = (ascent + descent) * 1.275
}

func (c *call) advance(r rune) float64 {
	return faceOf(c.s, c.font.variant).glyph(c.s, r).advance * c.font.size
}

func (c *call) width(line string) (width float64) {
	for _, r := range line {
		width += c.advance(r)
	}
	return width
}

func (c *call) drawLine(line string, x, y float64) {
	b, f := c.brush(), faceOf(c.s, c.font.variant)
	if x -= c.align * c.width(line); c.matrix.IsTranslation() {
		x, y = math.Round(x), math.Round(y)
	}
	b.Smooth = !c.font.sharp
	for _, r := range line {
		g := f.glyph(c.s, r)
		b.Matrix = c.matrix.Mul(raster.Translation(x, y)).Mul(raster.Scaling(c.font.size, c.font.size))
		b.Fill(&g.outline, c.fill)
		x += g.advance * c.font.size
	}
}

// wrap breaks a line at blanks, or within a word that is too long, into lines of at most that width.
func (c *call) wrap(lines []string, text string, width float64) []string {
	start, blank, used := 0, -1, 0.0
	for i, r := range text {
		if r == ' ' {
			blank = i
		}
		if used += c.advance(r); used <= width || i == start {
			continue
		}
		end, next := i, i
		if blank > start {
			end, next = blank, blank+1
		}
		c.s.Alloc(1, 32)
		if lines, start, used = append(lines, text[start:end]), next, 0; start <= i {
			used = c.width(text[start:i]) + c.advance(r)
		}
	}
	return append(lines, text[start:])
}

func drawText(c *call) {
	text, at := c.s.ToText(c.args[0]), c.point(1)
	c.s.Alloc(1+strings.Count(text, "\n"), 48)
	lines, box := strings.Split(text, "\n"), raster.Rect{X0: at.X, Y0: at.Y, X1: at.X, Y1: at.Y}
	ascent, descent := c.heights()
	if len(c.args) == 5 {
		box = c.rect(1, c.rectMode)
		var wrapped []string
		for _, line := range lines {
			wrapped = c.wrap(wrapped, line, box.X1-box.X0)
		}
		lines = wrapped[:max(0, min(len(wrapped), whole(1+math.Floor((box.Y1-box.Y0-ascent-descent)/c.leading))))]
	}
	y, more := box.Y0, float64(len(lines)-1)*c.leading
	switch {
	case c.level == middle:
		y = (box.Y0 + box.Y1 + ascent - more) / 2
	case c.level == bottom:
		y = box.Y1 - descent - more
	case c.level == top || len(c.args) == 5:
		y += ascent
	}
	for i, line := range lines {
		c.drawLine(line, box.X0+c.align*(box.X1-box.X0), y+float64(i)*c.leading)
	}
}

func createFont(c *call) {
	name := c.s.ToText(c.args[0])
	if strings.Contains(name, "://") {
		c.s.Failf("does not load fonts from addresses")
	}
	f := &font{variant: variantNamed(name), size: defaultStyle().font.size, sharp: len(c.args) > 2 && c.args[2] != true}
	if len(c.args) > 1 {
		f.size = c.number(1)
	}
	c.s.Push(f)
}

func textOps() []op {
	const large = "90 PtextSize "
	return []op{
		{"Ptext", "text x y | text x y z | text x y width height", "", "Writes text in the fill color, at a point or wrapped in a box. A z is ignored.", inks(large+"'H' 0 40 Ptext", 12, 9), drawText},
		{"PtextSize", "pixels", "", "Sets the size of text, at first 12, and a leading to suit.", inks(large+"'H' 0 40 Ptext", 12, 9), func(c *call) {
			if size := c.number(0); size > 0 {
				c.setSize(size)
			}
		}},
		{"PtextLeading", "pixels", "", "Sets the distance from one line of text to the next.", inks(large+"40 PtextLeading '%0AH' 0 0 Ptext", 12, 9), func(c *call) { c.leading = c.number(0) }},
		{"PtextAlign", "horizontal | horizontal vertical", "", "Sets which part of a text is put at its point: 'LEFT', 'CENTER' or 'RIGHT', and 'BASELINE', 'TOP', 'CENTER' or 'BOTTOM'.",
			inks(large+"'LEFT' 'TOP' PtextAlign 'H' 0 -40 Ptext", 12, 9), func(c *call) {
				if c.align, c.level = choose(c, 0, map[string]float64{"LEFT": 0, "CENTER": 0.5, "RIGHT": 1}), baseline; len(c.args) == 2 {
					c.level = choose(c, 1, map[string]level{"BASELINE": baseline, "TOP": top, "CENTER": middle, "BOTTOM": bottom})
				}
			}},
		{"PtextMode", "mode", "", "Accepts 'MODEL' or 'SHAPE', which draw alike.", inks(large+"'SHAPE' PtextMode 'H' 0 40 Ptext", 12, 9), func(c *call) { choose(c, 0, map[string]bool{"MODEL": true, "SHAPE": true}) }},
		{"PtextWidth", "text", "DOUBLE", "Gives the width of a text's longest line.", example{"'HH' PtextWidth 12 >", "true"}, func(c *call) {
			var widest float64
			for line := range strings.Lines(c.s.ToText(c.args[0])) {
				widest = max(widest, c.width(line))
			}
			c.s.Push(widest)
		}},
		{"PtextAscent", "", "DOUBLE", "Gives how far the font reaches above the baseline.", example{"PtextAscent", "12.0"}, func(c *call) { ascent, _ := c.heights(); c.s.Push(ascent) }},
		{"PtextDescent", "", "DOUBLE", "Gives how far the font reaches below the baseline.", example{"PtextDescent", "3.0"}, func(c *call) { _, descent := c.heights(); c.s.Push(descent) }},
		{"PcreateFont", "name | name size | name size smooth | name size smooth letters", "PFONT",
			"Gives one of the built-in Go fonts: bold, italic or of fixed width if the name suggests so. It refuses an address.", example{"'Monospaced' 20 PcreateFont TYPEOF", `"PFONT"`}, createFont},
		{"PtextFont", "font:PFONT | font:PFONT size", "", "Sets the font of text, and its size.", example{"'SansSerif' 20 PcreateFont PtextFont PtextAscent", "19.0"}, func(c *call) {
			if c.font = *ws.As[*font](c.s, c.args[0], "a font (PFONT)"); len(c.args) == 2 {
				c.font.size = c.number(1)
			}
			c.setSize(c.font.size)
		}},
	}
}
