package raster

import "slices"

// Luminance returns how light a color looks, in 65280ths.
func (c Color) Luminance() int {
	_, r, g, b := c.Parts()
	return 77*r + 151*g + 28*b
}

// Map replaces each pixel with what f makes of it.
func (m *Image) Map(f func(Color) Color) {
	for i, c := range m.Pix {
		m.Pix[i] = f(c)
	}
}

// Spread gives each pixel the lightest color among it and the four beside it, or with a sign of -1 the darkest.
func (m *Image) Spread(sign int, budget Budget) {
	budget.Fit(4 * len(m.Pix))
	old := &Image{m.Width, m.Height, slices.Clone(m.Pix)}
	for y := range m.Height {
		budget.Fit(0)
		row, above, below := old.Row(y), old.Row(max(0, y-1)), old.Row(min(m.Height-1, y+1))
		for x, best := range row {
			for _, c := range [4]Color{row[max(0, x-1)], row[min(m.Width-1, x+1)], above[x], below[x]} {
				if sign*c.Luminance() > sign*best.Luminance() {
					best = c
				}
			}
			m.Row(y)[x] = best
		}
	}
}

// Blur averages each pixel with those less than reach away, by weights that fall with the square of the distance.
func (m *Image) Blur(reach int, budget Budget) {
	budget.Fit(4 * max(m.Width, m.Height))
	line := make([]Color, max(m.Width, m.Height))
	blur := func(first, stride, n int) {
		for i := range n {
			line[i] = m.Pix[first+i*stride]
		}
		for i := range n {
			if i%1024 == 0 {
				budget.Fit(0)
			}
			var total, alpha, red, green, blue int
			for j := max(0, i-reach+1); j < min(n, i+reach); j++ {
				a, r, g, b := line[j].Parts()
				w := (reach - max(i-j, j-i)) * (reach - max(i-j, j-i))
				total, alpha, red, green, blue = total+w, alpha+w*a, red+w*r, green+w*g, blue+w*b
			}
			m.Pix[first+i*stride] = ARGB(alpha/total, red/total, green/total, blue/total)
		}
	}
	for y := range m.Height {
		blur(y*m.Width, 1, m.Width)
	}
	for x := range m.Width {
		blur(x, m.Width, m.Height)
	}
}
