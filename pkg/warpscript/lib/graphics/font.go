package graphics

import (
	"strings"

	xfont "golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gobolditalic"
	"golang.org/x/image/font/gofont/goitalic"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

// variant is which of the Go fonts it is.
type variant uint8

const (
	bold variant = 1 << iota
	italic
	monospaced
)

// font is a PFONT.
type font struct {
	variant variant
	size    float64
	sharp   bool
}

func (*font) TypeName() string { return "PFONT" }

// variantNamed returns the Go font that is most like the one of that name.
func variantNamed(name string) (v variant) {
	name = strings.ToLower(name)
	for word, trait := range map[string]variant{"bold": bold, "italic": italic, "oblique": italic, "mono": monospaced, "courier": monospaced, "consol": monospaced, "dialoginput": monospaced} {
		if strings.Contains(name, word) {
			v |= trait
		}
	}
	return v
}

// face is a font that has been read. Its measures are for a size of 1.
type face struct {
	font            *sfnt.Font
	buffer          sfnt.Buffer
	ascent, descent float64
	glyphs          map[sfnt.GlyphIndex]*glyph
}

type glyph struct {
	outline raster.Path
	advance float64
}

// em is the size at which a font is read, which is that of its own grid.
const em fixed.Int26_6 = 2048

func perEm(v fixed.Int26_6) float64 { return float64(v) / float64(em) }

// faces is the fonts that a script has used.
type faces [2 * monospaced]*face

func faceOf(s *ws.Stack, v variant) *face {
	known := ws.State[faces](s)
	if known[v] == nil {
		f, err := sfnt.Parse([][]byte{goregular.TTF, gobold.TTF, goitalic.TTF, gobolditalic.TTF, gomono.TTF, gomonobold.TTF, gomono.TTF, gomonobold.TTF}[v])
		s.Must(err)
		metrics, err := f.Metrics(nil, em, xfont.HintingNone)
		s.Must(err)
		known[v] = &face{font: f, ascent: perEm(metrics.Ascent), descent: perEm(metrics.Descent), glyphs: map[sfnt.GlyphIndex]*glyph{}}
	}
	return known[v]
}

func (f *face) glyph(s *ws.Stack, r rune) *glyph {
	s.Tick()
	if r < ' ' {
		return new(glyph)
	}
	index, err := f.font.GlyphIndex(&f.buffer, r)
	if s.Must(err); f.glyphs[index] != nil {
		return f.glyphs[index]
	}
	advance, err := f.font.GlyphAdvance(&f.buffer, index, em, xfont.HintingNone)
	s.Must(err)
	segments, err := f.font.LoadGlyph(&f.buffer, index, em, nil)
	s.Must(err)
	g := &glyph{advance: perEm(advance)}
	for _, segment := range segments {
		at := func(i int) raster.Point {
			return raster.Point{X: perEm(segment.Args[i].X), Y: perEm(segment.Args[i].Y)}
		}
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			g.outline.MoveTo(at(0))
		case sfnt.SegmentOpLineTo:
			g.outline.LineTo(at(0))
		case sfnt.SegmentOpQuadTo:
			g.outline.QuadTo(at(0), at(1))
		case sfnt.SegmentOpCubeTo:
			g.outline.CurveTo(at(0), at(1), at(2))
		}
	}
	f.glyphs[index] = g
	return g
}
