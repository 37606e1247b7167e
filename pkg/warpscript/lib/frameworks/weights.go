package frameworks

import (
	"math"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/frameworks/agg"
)

func weightingMappers() []ws.Function {
	dot := func(suffix, help, gives string, f func(float64) float64) mapperRow {
		return mapperRow{
			name: "dotproduct" + suffix, parameters: "weights:LIST", args: "[ 1.0 -1.0 ]", window: "1 0 0", gives: gives,
			help:  "Gives " + help + " of each window's values with a list of doubles. A window of another size gives nothing.",
			build: func(s *ws.Stack) agg.Func { return agg.Dot(popWeights(s), f) },
		}
	}
	// The constant factors cancel out of a weighted mean, but their rounding decides how elevations truncate.
	kernel := func(name, gives string, weight func(u float64) float64) mapperRow {
		return mapperRow{
			name: "kernel." + name, parameters: "step:LONG width:LONG", args: "1 5", window: "1 1 [ 2 ]", gives: gives,
			help:  "Smooths values and places by a weighted mean, with the " + name + " kernel. Distances from the tick count in whole steps, and the kernel is an odd number of steps wide.",
			build: func(s *ws.Stack) agg.Func { return smoother(s, weight) },
		}
	}
	cube := func(v float64) float64 { return v * v * v }
	return mappersOf(
		dot("", "the dot product", "3.0,-6.0", func(v float64) float64 { return v }),
		dot(".positive", "the greater of 0 and the dot product", "3.0,0.0", func(v float64) float64 { return max(v, 0) }),
		dot(".sigmoid", "the sigmoid of the dot product", "0.9525741268,0.002472623157", sigmoid),
		dot(".tanh", "the hyperbolic tangent of the dot product", "0.9950547537,-0.9999877117", math.Tanh),
		kernel("uniform", "4.0", func(float64) float64 { return 0.5 }),
		kernel("triangular", "3.25", func(u float64) float64 { return 1 - u }),
		kernel("epanechnikov", "3.7", func(u float64) float64 { return 0.75 * (1 - u*u) }),
		kernel("quartic", "3.382352941", func(u float64) float64 { return 15.0 / 16 * ((1 - u*u) * (1 - u*u)) }),
		kernel("triweight", "3.059322034", func(u float64) float64 { return 35.0 / 32 * cube(1-u*u) }),
		kernel("tricube", "3.576794658", func(u float64) float64 { return 70.0 / 81 * cube(1-cube(u)) }),
		kernel("cosine", "3.636038969", func(u float64) float64 { return math.Pi / 4 * math.Cos(math.Pi/2*u) }),
		kernel("gaussian", "3.872509916", func(u float64) float64 { return 1 / math.Sqrt(2*math.Pi) * math.Exp(-u*u/2) }),
		kernel("logistic", "3.937516112", func(u float64) float64 { return 1 / (math.Exp(u) + 2 + math.Exp(-u)) }),
		kernel("silverman", "3.895010376", func(u float64) float64 { return math.Exp(-u/math.Sqrt2) * math.Sin(u/math.Sqrt2+math.Pi/4) }),
	)
}

func popWeights(s *ws.Stack) []float64 {
	items := s.List("weights").Items
	s.Alloc(len(items), 8)
	weights := make([]float64, len(items))
	for i, item := range items {
		weights[i] = ws.As[float64](s, item, "weights (DOUBLE)")
	}
	return weights
}

// smoother samples a kernel from its middle, at 0, to its edge, at 1.
func smoother(s *ws.Stack, kernel func(u float64) float64) agg.Func {
	width, step := s.Count("a width"), s.Long("a step")
	if width%2 == 0 || step <= 0 {
		s.Failf("expects a step above 0 and an odd width, and got %d and %d", step, width)
	}
	s.Alloc(width/2+1, 8)
	weights := make([]float64, width/2+1)
	for i := range weights {
		s.Tick()
		weights[i] = kernel(float64(i) / float64(max(width/2, 1)))
	}
	return agg.Smooth(step, weights)
}
