package raster

import "math"

// Brush draws on an image.
type Brush struct {
	Target *Image
	Budget Budget
	// Matrix takes what is drawn to pixels.
	Matrix Matrix
	// Smooth anti-aliases edges.
	Smooth bool
	Mode   Mode
	// Clip, unless nil, is where it may draw.
	Clip Region
}

// Region holds, for each row from the top, its first column and the one after its last.
type Region [][2]int32

// Region returns the pixels of a rectangle.
func (b *Brush) Region(r Rect) Region {
	b.Budget.Fit(8 * b.Target.Height)
	region := Region{}
	b.spans(Box(r).flatten(b.Matrix, nil, b.Budget), false, func(y, from, to int) {
		region = append(append(region, make(Region, max(0, y-len(region)))...), [2]int32{int32(from), int32(to)})
	})
	return region
}

// clipped returns the part of a stretch of a row that may be drawn on.
func (b *Brush) clipped(y, from, to int) (int, int) {
	if b.Clip == nil {
		return from, to
	} else if y >= len(b.Clip) {
		return 0, 0
	}
	return max(from, int(b.Clip[y][0])), min(to, int(b.Clip[y][1]))
}

// span lays a color on a stretch of a row, of whose pixels it covers that many 255ths.
func (b *Brush) span(y, from, to int, c Color, covered int) {
	if from, to = b.clipped(y, from, to); from >= to || covered == 0 {
		return
	}
	row := b.Target.Row(y)[from:to]
	if covered == 255 && (b.Mode == Replace || (b.Mode == Normal && c.Alpha() == 255)) {
		for i := range row {
			row[i] = c
		}
		return
	}
	for i, under := range row {
		row[i] = b.Mode.compose(under, c, covered)
	}
}

// Flood sets every pixel that the clip leaves to a color.
func (b *Brush) Flood(c Color) {
	flood := *b
	flood.Mode = Replace
	for y := range b.Target.Height {
		flood.span(y, 0, b.Target.Width, c, 255)
	}
}

// A sharp outline is moved to a quarter of a pixel, and a smooth one to the middle, so that lines of one weight look alike.
func toQuarter(v float64) float64 { return math.Floor(v+0.25) + 0.25 }
func toMiddle(v float64) float64  { return math.Floor(v) + 0.5 }

// Fill paints the inside of a path.
func (b *Brush) Fill(p *Path, c Color) {
	switch {
	case b.Smooth:
		b.paint(p.flatten(b.Matrix, nil, b.Budget), p.EvenOdd, c)
	case p.box || c.Alpha() < 255 || b.Mode != Normal:
		b.paint(p.flatten(b.Matrix, toQuarter, b.Budget), p.EvenOdd, c)
	default:
		// Here a pixel is in if its top left corner is.
		b.paint(p.flatten(Translation(0.4999, 0.4999).Mul(b.Matrix), nil, b.Budget), p.EvenOdd, c)
	}
}

// Stroke paints the outline of a path.
func (b *Brush) Stroke(p *Path, pen Pen, c Color) {
	scale := b.Matrix.stretch()
	if !b.Smooth && pen.Width*scale <= 1 {
		// A lone line or a box goes to the next pixel from three quarters on, and any other path from a half.
		bias := 0.5
		if p.box || (p.Len() == 2 && p.segments[1].verb == line) {
			bias = 0.25
		}
		for _, r := range p.flatten(Translation(bias, bias).Mul(b.Matrix), nil, b.Budget) {
			b.hairline(r, c)
		}
		return
	}
	snap := toQuarter
	if b.Smooth {
		snap, pen.Width = toMiddle, max(pen.Width, 1/(subrows*scale))
	}
	s := stroker{Pen: pen, budget: b.Budget, toPixels: b.Matrix, arcStep: 2 * math.Acos(max(0, 1-2*tolerance/(pen.Width*scale)))}
	for _, r := range p.flatten(b.Matrix, snap, b.Budget) {
		s.stroke(r)
	}
	b.paint(s.outlines, false, c)
}

// pixel returns its column and row. Within a curve they keep their fractions, or the curve would be lumpy.
func (v vertex) pixel() [2]float64 {
	if v.smooth {
		return [2]float64{v.X - 0.5, v.Y - 0.5}
	}
	return [2]float64{math.Floor(v.X), math.Floor(v.Y)}
}

// hairline draws a run with one pixel for each step along the longer axis of each line.
func (b *Brush) hairline(r run, c Color) {
	last := [2]int{-1, -1}
	for i := 1; i < len(r.vertices); i++ {
		b.Budget.Fit(0)
		from, to, size, long := r.vertices[i-1].pixel(), r.vertices[i].pixel(), [2]int{b.Target.Width, b.Target.Height}, 0
		if math.Abs(to[1]-from[1]) > math.Abs(to[0]-from[0]) {
			long = 1
		}
		slope, step := 0.0, 1
		if from != to {
			slope = (to[1-long] - from[1-long]) / (to[long] - from[long])
		}
		if to[long] < from[long] {
			step = -1
		}
		for along, end := clamp(from[long]+0.5, -1, size[long]), clamp(to[long]+0.5, -1, size[long])+step; along != end; along += step {
			var at [2]int
			base := math.Round(from[1-long])
			across := base + math.Round(from[1-long]-base+(float64(along)-from[long])*slope)
			at[long], at[1-long] = along, clamp(across, -1, size[1-long])
			if at != last && min(at[0], at[1]) >= 0 && at[0] < size[0] && at[1] < size[1] {
				b.span(at[1], at[0], at[0]+1, c, 255)
			}
			last = at
		}
	}
}
