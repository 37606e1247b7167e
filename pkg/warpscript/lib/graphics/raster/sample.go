package raster

import (
	"image"
	"math"
)

// Sampling is how an image is read between its pixels.
type Sampling uint8

// The ways of sampling. Each is the number of pixels that it reads on either side.
const (
	Nearest Sampling = iota
	Bilinear
	Bicubic
)

// weights returns the shares of the pixels around a place that is a fraction t past the middle of one.
func (s Sampling) weights(t float64) [4]float64 {
	if u := 1 - t; s == Bicubic {
		return [4]float64{-t * u * u / 2, 1 + t*t*(1.5*t-2.5), 1 + u*u*(1.5*u-2.5), -u * t * t / 2}
	}
	return [4]float64{1 - t, t}
}

// sample returns the color at a place. Past a rectangle, the pixels at its edge go on.
func (m *Image) sample(at Point, within image.Rectangle, s Sampling) Color {
	pixel := func(x, y float64) Color {
		return m.Pix[clamp(y, within.Min.Y, within.Max.Y-1)*m.Width+clamp(x, within.Min.X, within.Max.X-1)]
	}
	if s == Nearest {
		return pixel(at.X, at.Y)
	}
	left, top := math.Floor(at.X-0.5), math.Floor(at.Y-0.5)
	across, down := s.weights(at.X-0.5-left), s.weights(at.Y-0.5-top)
	var alpha, red, green, blue float64
	for j := range 2 * int(s) {
		for i := range 2 * int(s) {
			a, r, g, b := pixel(left+float64(i+1-int(s)), top+float64(j+1-int(s))).Parts()
			w := across[i] * down[j] * float64(a)
			alpha, red, green, blue = alpha+w, red+w*float64(r), green+w*float64(g), blue+w*float64(b)
		}
	}
	if !(alpha >= 0.5) {
		return 0
	}
	return ARGB(clamp(alpha+0.5, 0, 255), clamp(red/alpha+0.5, 0, 255), clamp(green/alpha+0.5, 0, 255), clamp(blue/alpha+0.5, 0, 255))
}

// NoTint is the tint that changes nothing.
const NoTint Color = 0xffffffff

// tinted rounds as Processing does, which takes one off even a channel that the tint has in full.
func (c Color) tinted(tint Color) Color {
	a, r, g, b := c.Parts()
	byA, byR, byG, byB := tint.Parts()
	return ARGB(a*byA>>8, r*byR>>8, g*byG>>8, b*byB>>8)
}

// Draw stretches a part of an image, which is not the target, over a rectangle. Each of its channels is multiplied by the tint's.
func (b *Brush) Draw(src *Image, from, to Rect, s Sampling, tint Color) {
	part := from.Sorted()
	within := image.Rect(clamp(part.X0, 0, src.Width), clamp(part.Y0, 0, src.Height), clamp(part.X1, 0, src.Width), clamp(part.Y1, 0, src.Height))
	if within.Empty() {
		return
	}
	m := b.Matrix.Mul(Mapping(from, to))
	if m == Translation(math.Floor(m.E), math.Floor(m.F)) {
		s = Nearest
	}
	back, area := m.inverse(), Box(Rect{float64(within.Min.X), float64(within.Min.Y), float64(within.Max.X), float64(within.Max.Y)})
	b.spans(area.flatten(m, nil, b.Budget), false, func(y, from, to int) {
		row := b.Target.Row(y)
		for x, end := b.clipped(y, from, to); x < end; x++ {
			if x%4096 == 0 {
				b.Budget.Fit(0)
			}
			c := src.sample(back.Apply(Point{float64(x) + 0.5, float64(y) + 0.5}), within, s)
			if tint != NoTint {
				c = c.tinted(tint)
			}
			row[x] = b.Mode.compose(row[x], c, 255)
		}
	})
}

// Rect returns the bounds as a Rect.
func (m *Image) Rect() Rect { return Rect{0, 0, float64(m.Width), float64(m.Height)} }

// Resized returns the image at another size. It shrinks by halves, so that every pixel counts.
func (m *Image) Resized(width, height int, budget Budget) *Image {
	for m.Width != width || m.Height != height {
		w, h := max(width, m.Width/2), max(height, m.Height/2)
		if w > width || h > height { // one axis grows only once the other has shrunk
			w, h = min(w, m.Width), min(h, m.Height)
		}
		b := Brush{Target: NewImage(w, h), Budget: budget, Matrix: Identity(), Mode: Replace}
		b.Draw(m, m.Rect(), b.Target.Rect(), Bilinear, NoTint)
		m = b.Target
	}
	return m
}
