package signal

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/arith"
)

// microsphere is Dudziak's projection (2007): each facet of a sphere round the point takes the value of the sample that lights it most.
type microsphere struct {
	points, facets                                           [][]float64
	values                                                   []float64
	exponent, darkThreshold, mostDark, background, tolerance float64
}

func interpolateScattered(s *ws.Stack, name string, seeded bool) {
	parameters, kept := ws.Optional(s, ws.NewMap()), ws.NewMap()
	get := func(key string, absent float64) float64 {
		if v, given := parameters.Get(key); given {
			kept.Put(key, v)
			return s.AsDouble(v, key)
		}
		return absent
	}
	m := &microsphere{
		exponent: get("exponent", 2), darkThreshold: get("dark.threshold", 0.01), mostDark: get("max.dark.fraction", 0.5),
		background: get("background", math.NaN()), tolerance: get("no.interpolation.tolerance", 0x1p-52),
	}
	elements := ws.Truncate(get("elements", 2))
	if elements < 1 || m.exponent < 0 || m.darkThreshold < 0 || m.mostDark < 0 || m.mostDark > 1 {
		s.Failf("expects at least one element, no negative exponent or dark.threshold, and a max.dark.fraction from 0 to 1")
	}
	m.popSamples(s)
	dimensions, normal := len(m.points[0]), rand.NormFloat64
	if seeded {
		normal = gaussians(arith.NewPRNG(int64(int32(arith.Seeded(s).Bits(32)))))
	}
	s.Alloc(int(elements), 40+8*dimensions)
	for range elements {
		s.Tick()
		facet := make([]float64, dimensions)
		for i := range facet {
			facet[i] = normal()
		}
		floats.Scale(1/floats.Norm(facet, 2), facet)
		m.facets = append(m.facets, facet)
	}
	points := ws.NewList()
	for _, point := range m.points {
		points.Items = append(points.Items, ws.ListOf(point))
	}
	binding := &ws.Binding{Arguments: []any{points, ws.ListOf(m.values), kept}, Bytes: (len(m.facets) + len(m.points)) * (32 + 8*dimensions)}
	pushField(s, name, dimensions, binding, m.at)
}

// gaussians is Marsaglia's polar method, which java.util.Random specifies for nextGaussian.
func gaussians(generator *arith.PRNG) func() float64 {
	var ready []float64
	return func() (next float64) {
		for len(ready) == 0 {
			x, y := 2*generator.Float64()-1, 2*generator.Float64()-1
			if square := x*x + y*y; square > 0 && square < 1 {
				scale := math.Sqrt(-2 * math.Log(square) / square)
				ready = []float64{x * scale, y * scale}
			}
		}
		next, ready = ready[0], ready[1:]
		return next
	}
}

func (m *microsphere) popSamples(s *ws.Stack) {
	values, items := s.Pop(), s.List("points").Items
	if g, ok := values.(*ws.Series); ok {
		MustHoldDoubles(s, g)
		s.Alloc(g.Len(), 128+32*len(items))
		m.points = make([][]float64, g.Len())
		for _, item := range items {
			axis := ws.As[*ws.Series](s, item, "a series for each dimension")
			if MustHoldDoubles(s, axis); !slices.Equal(axis.Ticks, g.Ticks) {
				s.Failf("expects series with the same ticks, in the same order")
			}
			for i := range m.points {
				m.points[i] = append(m.points[i], axis.Float(i))
			}
		}
		for i := range m.points {
			m.values = append(m.values, g.Float(i))
		}
	} else {
		m.values = Doubles(s, values, "values")
		for _, item := range items {
			m.points = append(m.points, Doubles(s, item, "a point"))
			s.Alloc(4+len(m.points[len(m.points)-1]), 24)
		}
	}
	if len(m.points) == 0 || len(m.points) != len(m.values) || slices.ContainsFunc(m.points, func(p []float64) bool { return len(p) == 0 || len(p) != len(m.points[0]) }) {
		s.Failf("expects some points of one dimension, and a value for each")
	}
}

func (m *microsphere) at(s *ws.Stack, point []float64) float64 {
	light, values, toward := make([]float64, len(m.facets)), make([]float64, len(m.facets)), make([]float64, len(point))
	for i, sample := range m.points {
		s.Tick()
		length := floats.Norm(floats.SubTo(toward, sample, point), 2)
		if length < m.tolerance {
			return m.values[i]
		}
		strength := math.Pow(length, -m.exponent) / length
		for j, facet := range m.facets {
			if lit := floats.Dot(facet, toward) * strength; lit > max(m.darkThreshold, light[j]) {
				light[j], values[j] = lit, m.values[i]
			}
		}
	}
	if dark := floats.Count(func(lit float64) bool { return lit == 0 }, light); float64(dark)/float64(len(light)) > m.mostDark {
		return m.background
	}
	return floats.Dot(light, values) / floats.Sum(light)
}
