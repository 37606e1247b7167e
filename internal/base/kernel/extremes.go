package kernel

import "math"

// Max returns the greatest of some values that is not NaN, with 0 above -0. If there is none it returns NaN.
// The extremes of longs are slices.Max and slices.Min.
func Max(values []float64) float64 {
	greatest := math.Inf(-1)
	for _, v := range values {
		if v > greatest {
			greatest = v
		}
	}
	switch {
	case greatest == 0 && has(values, 0):
		return 0
	case math.IsInf(greatest, -1) && !has(values, greatest):
		return math.NaN()
	}
	return greatest
}

// Min is Max for the least value.
func Min(values []float64) float64 {
	least := math.Inf(1)
	for _, v := range values {
		if v < least {
			least = v
		}
	}
	negativeZero := math.Copysign(0, -1)
	switch {
	case least == 0 && has(values, negativeZero):
		return negativeZero
	case math.IsInf(least, 1) && !has(values, least):
		return math.NaN()
	}
	return least
}

// has reports whether one of some values has the bits of another.
func has(values []float64, wanted float64) bool {
	for _, v := range values {
		if math.Float64bits(v) == math.Float64bits(wanted) {
			return true
		}
	}
	return false
}
