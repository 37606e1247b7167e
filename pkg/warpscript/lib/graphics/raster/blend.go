package raster

// Mode is how a color is combined with the one under it.
type Mode uint8

// The modes. Normal lays one color over the other; the rest are Processing's, which add their opacities.
const (
	Normal Mode = iota
	Replace
	Mix
	Add
	Subtract
	Darkest
	Lightest
	Difference
	Exclusion
	Multiply
	Screen
	Overlay
	HardLight
	SoftLight
	Dodge
	Burn
)

// times multiplies two 255ths.
func times(a, b int) int { return (a*b + 127) / 255 }

// weighted returns the mean of two colors, by weights that add up to its opacity.
func weighted(c Color, weight int, other Color, otherWeight int) Color {
	alpha := weight + otherWeight
	if alpha == 0 {
		return c.WithAlpha(0)
	}
	out := Color(alpha) << 24
	for shift := 0; shift < 24; shift += 8 {
		sum := times(weight, int(c>>shift&255)) + times(otherWeight, int(other>>shift&255))
		out |= Color(min(255, (sum*255+alpha/2)/alpha)) << shift
	}
	return out
}

// compose returns what a pixel becomes when a color covers that many 255ths of it.
func (m Mode) compose(under, over Color, covered int) Color {
	if m == Normal {
		switch alpha := times(over.Alpha(), covered); alpha {
		case 255:
			return over
		case 0:
			return under
		default:
			return weighted(under, times(under.Alpha(), 255-alpha), over, alpha)
		}
	} else if m != Replace {
		over = m.blend(under, over)
	}
	if covered == 255 {
		return over
	}
	return weighted(under, times(under.Alpha(), 255-covered), over, times(over.Alpha(), covered))
}

// to256ths turns 255ths into 256ths.
func to256ths(v int) int { return v + (v+1)>>7&1 + (v+1)>>8 }

func (m Mode) blend(under, over Color) Color {
	out, share := Color(min(255, under.Alpha()+over.Alpha()))<<24, to256ths(over.Alpha())
	for shift := 0; shift < 24; shift += 8 {
		below, above := int(under>>shift&255), int(over>>shift&255)
		var v int
		switch m {
		case Add:
			v = below + above*share>>8
		case Subtract:
			v = below - above*share>>8
		default:
			v = (below*(256-share) + max(0, min(255, m.channel(below, above)))*share) >> 8
		}
		out |= Color(max(0, min(255, v))) << shift
	}
	return out
}

func (m Mode) channel(below, above int) int {
	switch m {
	case Darkest:
		return min(below, above)
	case Lightest:
		return max(below, above)
	case Difference:
		return max(below-above, above-below)
	case Exclusion:
		return below + above - 2*to256ths(below)*above>>8
	case Multiply:
		return (below + 1) * above >> 8
	case Screen:
		return below + above - (below+1)*above>>8
	case Overlay:
		if below < 128 {
			return below * (above + 1) >> 7
		}
		return 255 - (256-below)*(256-above)>>7
	case HardLight:
		return Overlay.channel(above, below)
	case SoftLight:
		return below*above>>7 + below*below>>8 - below*below*above>>15
	case Dodge:
		return below << 8 / (256 - above)
	case Burn:
		return 255 - (255-below)<<8/(above+1)
	}
	return above
}
