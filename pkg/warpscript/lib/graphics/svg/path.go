package svg

import (
	"math"
	"strconv"
	"strings"

	"github.com/weftdb/weft/pkg/warpscript/lib/graphics/raster"
)

const separators = " ,\t\r\n"

// scanner is the text that is still to be read.
type scanner string

// take reads the next byte if it is one of some.
func (s *scanner) take(some string) bool {
	if *s == "" || strings.IndexByte(some, (*s)[0]) < 0 {
		return false
	}
	*s = (*s)[1:]
	return true
}

func (s *scanner) skip(some string) { *s = scanner(strings.TrimLeft(string(*s), some)) }

// number reads one. It needs no separator from the next, as in 1-2.5.5.
func (s *scanner) number() (float64, bool) {
	const digits = "0123456789"
	s.skip(separators)
	start := *s
	s.take("+-")
	if s.skip(digits); s.take(".") {
		s.skip(digits)
	}
	if exponent := *s; exponent.take("eE") {
		if exponent.take("+-"); exponent.take(digits) {
			exponent.skip(digits)
			*s = exponent
		}
	}
	n, err := strconv.ParseFloat(string(start[:len(start)-len(*s)]), 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

// numbers reads at most that many.
func numbers(text string, most int) (all []float64) {
	for in := scanner(text); len(all) < most; {
		n, ok := in.number()
		if !ok {
			break
		}
		all = append(all, n)
	}
	return all
}

// arguments reads those of a command, in lower case. An arc's two flags are a digit each.
func (s *scanner) arguments(command byte) (v [7]float64, ok bool) {
	kind := strings.IndexByte("zhvmltsqca", command)
	if kind < 0 {
		return v, false
	}
	for i := range [...]int{0, 1, 1, 2, 2, 2, 4, 4, 6, 7}[kind] {
		if command != 'a' || (i != 3 && i != 4) {
			v[i], ok = s.number()
		} else if s.skip(separators); s.take("1") {
			v[i] = 1
		} else {
			ok = s.take("0")
		}
		if !ok {
			return v, false
		}
	}
	return v, true
}

// parsePath reads path data as far as its first error, as SVG asks.
func parsePath(data string, budget raster.Budget) *raster.Path {
	p, in := new(raster.Path), scanner(data)
	// handle is the last control point of the last command, which is of the kind before.
	var handle raster.Point
	var command, before byte
	for {
		budget.Fit(2 * raster.SegmentBytes * p.Len())
		if in.skip(separators); in != "" && in[0] >= 'A' {
			command, in = in[0], in[1:]
		} else if command|' ' == 'm' {
			command -= 'm' - 'l'
		} else if command|' ' == 'z' {
			return p
		}
		kind, from, origin := command|' ', p.End(), raster.Point{}
		v, ok := in.arguments(kind)
		if !ok || (p.Len() == 0 && kind != 'm') {
			return p
		} else if kind == command {
			origin = from
		}
		at := func(i int) raster.Point { return origin.Add(raster.Point{X: v[i], Y: v[i+1]}) }
		mirrored := from
		if (kind == 's' && (before == 'c' || before == 's')) || (kind == 't' && (before == 'q' || before == 't')) {
			mirrored = from.Mul(2).Sub(handle)
		}
		switch before = kind; kind {
		case 'z':
			p.Close()
		case 'm':
			p.MoveTo(at(0))
		case 'l':
			p.LineTo(at(0))
		case 'h':
			p.LineTo(raster.Point{X: origin.X + v[0], Y: from.Y})
		case 'v':
			p.LineTo(raster.Point{X: from.X, Y: origin.Y + v[0]})
		case 'c':
			handle = at(2)
			p.CurveTo(at(0), handle, at(4))
		case 's':
			handle = at(0)
			p.CurveTo(mirrored, handle, at(2))
		case 'q':
			handle = at(0)
			p.QuadTo(handle, at(2))
		case 't':
			handle = mirrored
			p.QuadTo(handle, at(0))
		case 'a':
			addArc(p, raster.Point{X: math.Abs(v[0]), Y: math.Abs(v[1])}, v[2]*math.Pi/180, v[3] != 0, v[4] != 0, at(5))
		}
	}
}

// addArc adds a part of an ellipse with those radii, which grow if they cannot reach.
func addArc(p *raster.Path, radii raster.Point, tilt float64, large, clockwise bool, to raster.Point) {
	// In a space where the ellipse is the unit circle, the chord runs from -half to half.
	middle := p.End().Add(to).Mul(0.5)
	half := raster.Scaling(1/radii.X, 1/radii.Y).Mul(raster.Rotation(-tilt)).Apply(to.Sub(middle))
	reach := math.Hypot(half.X, half.Y)
	if !(reach > 0) || math.IsInf(reach, 0) {
		p.LineTo(to)
		return
	} else if reach > 1 {
		radii, half, reach = radii.Mul(reach), half.Mul(1/reach), 1
	}
	centre, sweep := raster.Point{X: -half.Y, Y: half.X}.Mul(math.Sqrt(1-reach*reach)/reach), 2*math.Asin(reach)
	if large == clockwise {
		centre = centre.Mul(-1)
	}
	if large {
		sweep = 2*math.Pi - sweep
	}
	if !clockwise {
		sweep = -sweep
	}
	oval := raster.Translation(middle.X, middle.Y).Mul(raster.Rotation(tilt)).Mul(raster.Scaling(radii.X, radii.Y)).Mul(raster.Translation(centre.X, centre.Y))
	p.ArcTo(oval, math.Atan2(-half.Y-centre.Y, -half.X-centre.X), sweep)
}
