package arith

import (
	"math"
	"math/bits"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Round returns the nearest long. A half goes upward, and NaN gives 0.
func Round(x float64) int64 {
	whole := math.Floor(x)
	if x-whole >= 0.5 {
		whole++
	}
	return ws.Truncate(whole)
}

// Log is math.Log, and is right for subnormal numbers on every processor.
func Log(x float64) float64 {
	if x > 0 && x < 0x1p-1022 {
		return math.Log(x*0x1p64) - 64*math.Ln2
	}
	return math.Log(x)
}

// Log10 is math.Log10, and is exact at the powers of ten, so that its floor counts digits.
func Log10(x float64) float64 {
	log := Log(x) / math.Ln10
	if whole := math.Round(log); math.Abs(whole) <= 308 && math.Abs(math.Pow10(int(whole))/x-1) < 3e-16 {
		return whole
	}
	return log
}

// Pow is math.Pow, but as in Java 1 and -1 have no power that is NaN or infinite.
func Pow(x, y float64) float64 {
	if math.IsNaN(y) || (math.IsInf(y, 0) && math.Abs(x) == 1) {
		return math.NaN()
	}
	return math.Pow(x, y)
}

// PowLong returns a to the power b exactly, truncated if b is negative, or the nearest long if that is out of range.
func PowLong(a, b int64) int64 {
	if b < 0 && a != -1 {
		return ws.Truncate(math.Pow(float64(a), float64(b)))
	} else if a >= -1 && a <= 1 && b != 0 {
		b = 2 - b&1
	}
	power, ok := int64(1), true
	for i := int64(0); i < b && ok; i++ {
		power, ok = multiply(power, a)
	}
	if ok {
		return power
	} else if a < 0 && b&1 == 1 {
		return math.MinInt64
	}
	return math.MaxInt64
}

func multiply(a, b int64) (product int64, fits bool) {
	high, low := bits.Mul64(uint64(a), uint64(b))
	return int64(low), int64(high)-a>>63&b-b>>63&a == int64(low)>>63
}

func exact(result int64, fits bool) int64 {
	if !fits {
		refuse("overflows a LONG")
	}
	return result
}

func addExact(a, b int64) int64      { return exact(a+b, (a+b > a) == (b > 0)) }
func subtractExact(a, b int64) int64 { return exact(a-b, (a-b < a) == (b > 0)) }
func multiplyExact(a, b int64) int64 { return exact(multiply(a, b)) }

func toIntExact(v int64) int64 {
	if v < math.MinInt32 || v > math.MaxInt32 {
		refuse("is given a number that needs more than 32 bits")
	}
	return v
}

func floorDiv(a, b int64) int64 {
	if a%divisor(b) != 0 && (a < 0) != (b < 0) {
		return a/b - 1
	}
	return a / b
}

func signum(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// copySign takes NaN for positive, since its sign depends on the processor.
func copySign(x, sign float64) float64 {
	if math.IsNaN(sign) {
		sign = 1
	}
	return math.Copysign(x, sign)
}

func nextAfter(x, toward float64) float64 {
	if x == toward { // which may be the other zero
		return toward
	}
	return math.Nextafter(x, toward)
}

func exponent(x float64) int { return int(math.Float64bits(x)>>52&0x7ff) - 1023 }

func ulp(x float64) float64 {
	if math.IsNaN(x) || math.IsInf(x, 0) {
		return math.Abs(x)
	}
	return math.Ldexp(1, max(exponent(x), -1022)-52)
}
