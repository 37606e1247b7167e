// Package curve draws curves through samples, for the fillers of FILL. The samples' x must rise strictly.
//
// The functions that may take long call tick now and then, which may stop them by a panic.
package curve

import (
	"math"
	"slices"
)

// Curve returns its height at x, if it reaches there.
type Curve func(x float64) (y float64, ok bool)

// piecewise joins the samples by pieces, of which piece i starts at sample i. It needs two samples to reach anywhere.
func piecewise(xs []float64, piece func(i int, dx float64) float64) Curve {
	return func(x float64) (float64, bool) {
		if len(xs) < 2 || x < xs[0] || x > xs[len(xs)-1] {
			return 0, false
		}
		i, found := slices.BinarySearch(xs, x)
		if !found || i == len(xs)-1 {
			i--
		}
		return piece(i, x-xs[i]), true
	}
}

// chords returns the slope from each sample to the next.
func chords(xs, ys []float64) []float64 {
	slopes := make([]float64, max(len(xs)-1, 0))
	for i := range slopes {
		slopes[i] = (ys[i+1] - ys[i]) / (xs[i+1] - xs[i])
	}
	return slopes
}

// Linear is straight lines.
func Linear(xs, ys []float64) Curve {
	chord := chords(xs, ys)
	return piecewise(xs, func(i int, dx float64) float64 { return ys[i] + float64(chord[i]*dx) })
}

// hermite is the cubics that have a given slope at each sample.
func hermite(xs, ys, chord, slope []float64) Curve {
	return piecewise(xs, func(i int, dx float64) float64 {
		t := dx / (xs[i+1] - xs[i])
		return ys[i] + dx*(slope[i]+t*(3*chord[i]-2*slope[i]-slope[i+1]+t*(slope[i]+slope[i+1]-2*chord[i])))
	})
}

// Spline is the natural cubic spline.
func Spline(xs, ys []float64) Curve {
	n := len(xs)
	if n < 3 {
		return Linear(xs, ys)
	}
	// Equal second derivatives, which are 0 at the ends, make a tridiagonal system in the slopes.
	chord, slope, upper := chords(xs, ys), make([]float64, n), make([]float64, n)
	upper[0], slope[0] = 0.5, 1.5*chord[0]
	for i := 1; i < n; i++ {
		before, after, sum := 1.0, 0.0, chord[i-1]
		if i < n-1 {
			after = (xs[i] - xs[i-1]) / (xs[i+1] - xs[i-1])
			before = 1 - after
			sum = before*chord[i-1] + after*chord[i]
		}
		pivot := 2 - before*upper[i-1]
		upper[i], slope[i] = after/pivot, (3*sum-before*slope[i-1])/pivot
	}
	for i := n - 2; i >= 0; i-- {
		slope[i] -= upper[i] * slope[i+1]
	}
	return hermite(xs, ys, chord, slope)
}

// Akima is Akima's spline, which hardly overshoots. With under five samples it is Linear.
func Akima(xs, ys []float64) Curve {
	n := len(xs)
	if n < 5 {
		return Linear(xs, ys)
	}
	chord, slope := chords(xs, ys), make([]float64, n)
	for i := range slope {
		if i >= 2 && i < n-2 {
			if after, before := math.Abs(chord[i+1]-chord[i]), math.Abs(chord[i-1]-chord[i-2]); after+before != 0 {
				slope[i] = (after*chord[i-1] + before*chord[i]) / (after + before)
				continue
			}
		}
		// Otherwise it is the slope of the parabola through the three nearest samples.
		j := min(max(i-1, 0), n-3)
		slope[i] = chord[j] + (chord[j+1]-chord[j])/(xs[j+2]-xs[j])*((xs[i]-xs[j])+(xs[i]-xs[j+1]))
	}
	return hermite(xs, ys, chord, slope)
}

// Newton is the one polynomial through all the samples. It reaches everywhere.
func Newton(xs, ys []float64, tick func()) Curve {
	terms := slices.Clone(ys)
	for order := 1; order < len(xs); order++ {
		tick()
		for i := len(xs) - 1; i >= order; i-- {
			terms[i] = (terms[i] - terms[i-1]) / (xs[i] - xs[i-order])
		}
	}
	return func(x float64) (y float64, ok bool) {
		for i, term := range slices.Backward(terms) {
			y = term + (x-xs[i])*y
		}
		return y, len(xs) > 1
	}
}

// Lowess is the Spline through samples that are smoothed, each by a weighted line through some neighbours. Each further
// round gives less weight to those that were far from their line. A spread or a residual below accuracy counts as none.
func Lowess(xs, ys []float64, neighbours int, rounds int64, accuracy float64, tick func()) Curve {
	n := len(xs)
	if n < 3 {
		return Linear(xs, ys)
	}
	neighbours = min(neighbours, n)
	smooth, trust, residuals := make([]float64, n), slices.Repeat([]float64{1}, n), make([]float64, n)
	for ; ; rounds-- {
		from, to := 0, neighbours
		for i, x := range xs {
			if tick(); to < n && xs[to]-x < x-xs[from] {
				from, to = from+1, to+1
			}
			smooth[i] = localLine(x, xs[from:to], ys[from:to], trust[from:to], accuracy)
			residuals[i] = math.Abs(ys[i] - smooth[i])
		}
		slices.Sort(residuals)
		median := residuals[n/2]
		if rounds <= 0 || median < accuracy {
			return Spline(xs, smooth)
		}
		for i := range trust {
			u := min(math.Abs(ys[i]-smooth[i])/(6*median), 1)
			trust[i] = (1 - u*u) * (1 - u*u)
		}
	}
}

// localLine returns the height at x of the line that fits best, under tricube weights.
func localLine(x float64, xs, ys, trust []float64, accuracy float64) float64 {
	radius := max(x-xs[0], xs[len(xs)-1]-x)
	var total, sumX, sumY, sumXX, sumXY float64
	for i := range xs {
		dx := xs[i] - x
		u := min(math.Abs(dx)/radius, 1)
		cube := 1 - u*u*u
		weight := cube * cube * cube * trust[i]
		total, sumX, sumY, sumXX, sumXY = total+weight, sumX+weight*dx, sumY+weight*ys[i], sumXX+weight*dx*dx, sumXY+weight*dx*ys[i]
	}
	meanX, meanY := sumX/total, sumY/total
	if variance := sumXX/total - meanX*meanX; math.Sqrt(math.Abs(variance)) >= accuracy {
		return meanY - meanX*(sumXY/total-meanX*meanY)/variance
	}
	return meanY
}
