package kernel

import "math"

// Sum adds values to a sum, in their order. Longs wrap.
func Sum[T int64 | float64](sum T, values []T) T {
	for _, v := range values {
		sum += v
	}
	return sum
}

// SumAsDoubles gives the Sum, from 0, of the doubles that are nearest to some longs. So large ones are rounded, and do not wrap.
func SumAsDoubles(longs []int64) float64 {
	if sum, exact := sumOfSmall(longs); exact {
		return float64(sum)
	}
	sum := 0.0
	for _, v := range longs {
		sum += float64(v)
	}
	return sum
}

// sumOfSmall adds up longs as such, which is faster, and reports whether they are so few and so small that doubles would round nothing.
func sumOfSmall(longs []int64) (sum int64, exact bool) {
	const (
		magnitudeBits = 37
		countBits     = 53 - magnitudeBits
	)
	var shifted uint64 // has no high bit if each long is within the magnitude
	for _, v := range longs {
		sum += v
		shifted |= uint64(v + 1<<magnitudeBits)
	}
	return sum, shifted < 2<<magnitudeBits && len(longs) <= 1<<countBits
}

// HasNaN reports whether any of some values is NaN.
func HasNaN(values []float64) bool {
	for _, v := range values {
		if math.IsNaN(v) {
			return true
		}
	}
	return false
}
