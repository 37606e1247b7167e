package graphics

import "github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"

// filter changes every pixel of a canvas. A level is for those that have a usual one.
type filter struct {
	usual float32
	apply func(c *call, level float32)
}

func eachPixel(f func(raster.Color) raster.Color) filter {
	return filter{apply: func(c *call, _ float32) { c.Map(f) }}
}

func gray(alpha, v int) raster.Color { return raster.ARGB(alpha, v, v, v) }

func threshold(c *call, level float32) {
	least := whole(float64(level * 255))
	c.Map(func(color raster.Color) raster.Color {
		if a, r, g, b := color.Parts(); max(r, g, b) < least {
			return gray(a, 0)
		}
		return gray(color.Alpha(), 255)
	})
}

func posterize(c *call, level float32) {
	levels := whole(float64(level))
	if levels < 2 || levels > 255 {
		c.s.Failf("expects POSTERIZE to have from 2 to 255 levels")
	}
	step := func(v int) int { return v * levels >> 8 * 255 / (levels - 1) }
	c.Map(func(color raster.Color) raster.Color {
		a, r, g, b := color.Parts()
		return raster.ARGB(a, step(r), step(g), step(b))
	})
}

func applyFilter(c *call) {
	f := choose(c, 0, map[string]filter{
		"THRESHOLD": {0.5, threshold},
		"POSTERIZE": {-1, posterize},
		"BLUR":      {1, func(c *call, radius float32) { c.Blur(max(1, min(248, whole(float64(radius*3.5)))), c.s) }},
		"ERODE":     {0, func(c *call, _ float32) { c.Spread(-1, c.s) }},
		"DILATE":    {0, func(c *call, _ float32) { c.Spread(1, c.s) }},
		"GRAY":      eachPixel(func(color raster.Color) raster.Color { return gray(color.Alpha(), color.Luminance()>>8) }),
		"OPAQUE":    eachPixel(func(color raster.Color) raster.Color { return color.WithAlpha(255) }),
		"INVERT":    eachPixel(func(color raster.Color) raster.Color { return color ^ 0xffffff }),
	})
	if len(c.args) == 1 {
		f.apply(c, f.usual)
	} else if f.usual != 0 {
		f.apply(c, c.float(1))
	} else {
		c.s.Failf("takes no level for %s", c.args[0])
	}
}

func filterOps() []op {
	return []op{{"Pfilter", "kind | kind level", "",
		"Changes the whole canvas: 'GRAY', 'INVERT', 'OPAQUE', 'ERODE', 'DILATE', 'THRESHOLD' at a level from 0 to 1, 'POSTERIZE' to a number of levels, or 'BLUR' by a radius.",
		reddens("55 Pbackground 'INVERT' Pfilter", 200), applyFilter}}
}
