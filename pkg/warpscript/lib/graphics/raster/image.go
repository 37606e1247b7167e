// Package raster draws paths and images onto images. Its pixels fall where those of Java2D do, which Processing draws with.
//
//	brush := raster.Brush{Target: raster.NewImage(40, 40), Budget: budget, Matrix: raster.Identity(), Smooth: true}
//	brush.Fill(raster.Ellipse(raster.Rect{X1: 40, Y1: 20}), 0xffff0000)
//
// The work depends on the size of the target and the number of a path's segments, never on how large the coordinates are.
// Nothing here is safe for concurrent use unless it is only read.
package raster

import (
	"image"
	"image/color"
	"image/draw"
)

// Budget is told how many bytes some work holds, again and again as it goes on. It stops the work by a panic.
type Budget interface{ Fit(bytes int) }

// Color is alpha, red, green and blue, from the highest byte down, not premultiplied.
type Color uint32

// ARGB returns the color of four bytes.
func ARGB(a, r, g, b int) Color { return Color(a<<24 | r<<16 | g<<8 | b) }

// Parts is the inverse of ARGB.
func (c Color) Parts() (a, r, g, b int) {
	return int(c >> 24), int(c >> 16 & 255), int(c >> 8 & 255), int(c & 255)
}

// Alpha returns the opacity, from 0 to 255.
func (c Color) Alpha() int { return int(c >> 24) }

// WithAlpha returns the color with another opacity.
func (c Color) WithAlpha(a int) Color { return c&0xffffff | Color(a)<<24 }

// Image is pixels, row by row from the top.
type Image struct {
	Width, Height int
	Pix           []Color
}

// NewImage returns a transparent image.
func NewImage(width, height int) *Image { return &Image{width, height, make([]Color, width*height)} }

// Bounds returns the rectangle of the pixels.
func (m *Image) Bounds() image.Rectangle { return image.Rect(0, 0, m.Width, m.Height) }

// Row returns the pixels of one row.
func (m *Image) Row(y int) []Color { return m.Pix[y*m.Width:][:m.Width] }

// Paste replaces pixels with those of another image, whose corner goes at a point.
func (m *Image) Paste(src *Image, at image.Point) {
	r := src.Bounds().Add(at).Intersect(m.Bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		copy(m.Row(y)[r.Min.X:r.Max.X], src.Row(y - at.Y)[r.Min.X-at.X:])
	}
}

// Crop returns a copy of a part, which is transparent where it lies outside.
func (m *Image) Crop(r image.Rectangle) *Image {
	part := NewImage(r.Dx(), r.Dy())
	part.Paste(m, r.Min.Mul(-1))
	return part
}

// Standard returns a copy for the encoders of the standard library.
func (m *Image) Standard() *image.NRGBA {
	out := image.NewNRGBA(m.Bounds())
	for i, c := range m.Pix {
		copy(out.Pix[4*i:], []byte{byte(c >> 16), byte(c >> 8), byte(c), byte(c >> 24)})
	}
	return out
}

// FromStandard returns a copy of any image.
func FromStandard(src image.Image, budget Budget) *Image {
	bounds := src.Bounds()
	out, row := NewImage(bounds.Dx(), bounds.Dy()), image.NewNRGBA(image.Rect(0, 0, bounds.Dx(), 1))
	for y := range out.Height {
		budget.Fit(0)
		exact, ok := src.(*image.NRGBA)
		at := bounds.Min.Add(image.Pt(0, y))
		if !ok {
			draw.Draw(row, row.Rect, src, at, draw.Src)
			exact, at = row, image.Point{}
		}
		for x := range out.Width {
			out.Row(y)[x] = colorOf(exact.NRGBAAt(at.X+x, at.Y))
		}
	}
	return out
}

func colorOf(c color.NRGBA) Color { return ARGB(int(c.A), int(c.R), int(c.G), int(c.B)) }
