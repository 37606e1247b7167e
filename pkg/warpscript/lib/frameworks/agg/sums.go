package agg

import (
	"math"

	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/pkg/gts"
	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Plain is an aggregator for a column of longs or of doubles that have no places. It returns the kind and the bits of its result.
type Plain func(kind ws.Kind, bits []uint64) (ws.Kind, uint64)

// Timed is Plain for an aggregator that needs the ticks too, which are sorted.
type Timed func(kind ws.Kind, ticks []int64, bits []uint64) (ws.Kind, uint64)

// PlainSum is Sum.
func PlainSum(kind ws.Kind, bits []uint64) (ws.Kind, uint64) {
	if kind == ws.Long {
		return kind, uint64(kernel.Sum(0, kernel.Longs(bits)))
	}
	doubles := kernel.Doubles(bits)
	return kind, math.Float64bits(kernel.Sum(doubles[0], doubles[1:]))
}

// PlainMean is Mean.
func PlainMean(kind ws.Kind, bits []uint64) (ws.Kind, uint64) {
	return ws.Double, math.Float64bits(total(kind, bits) / float64(len(bits)))
}

// PlainCount is Count, where there are no gaps.
func PlainCount(_ ws.Kind, bits []uint64) (ws.Kind, uint64) { return ws.Long, uint64(len(bits)) }

// total adds up as doubles, so that large longs do not wrap.
func total(kind ws.Kind, bits []uint64) float64 {
	if kind == ws.Long {
		return kernel.SumAsDoubles(kernel.Longs(bits))
	}
	return kernel.Sum(0, kernel.Doubles(bits))
}

// Sum adds up numbers. Longs wrap.
func Sum(w *Window) ws.Point {
	if !w.numbers() {
		return ws.Point{}
	}
	sum := func(bits []uint64) uint64 {
		_, sum := PlainSum(w.Kind, bits)
		return sum
	}
	bits := fold(w, func(i, j int) uint64 { return sum(w.Bits[i:j]) }, func(a, b uint64) uint64 { return sum([]uint64{a, b}) })
	return w.Placed(w.latest(), 0, ws.Scalar{Kind: w.Kind, Bits: bits})
}

// Mean is the mean of the values, of the ticks and of the places.
func Mean(w *Window) ws.Point {
	if !w.numbers() {
		return ws.Point{}
	}
	n := int64(w.Size())
	sum := fold(w, func(i, j int) float64 { return total(w.Kind, w.Bits[i:j]) }, add)
	p := centre(w, ws.DoubleScalar(sum/float64(n)))
	if first := w.Ticks[w.From]; w.Override {
		p.Tick = first + (fold(w, func(i, j int) int64 { return kernel.Sum(0, w.Ticks[i:j]) }, add)-n*first)/n
	}
	return p
}

type placeSums struct{ y, x, positions, height, elevations int64 }

func (a placeSums) join(b placeSums) placeSums {
	return placeSums{a.y + b.y, a.x + b.x, a.positions + b.positions, a.height + b.height, a.elevations + b.elevations}
}

func placeSumsOf(p ws.Point) (sums placeSums) {
	if y, x := p.Position.Split(); p.Position != ws.NoPosition {
		sums.y, sums.x, sums.positions = int64(y), int64(x), 1
	}
	if p.Elevation != ws.NoElevation {
		sums.height, sums.elevations = p.Elevation, 1
	}
	return sums
}

func (a placeSums) mean(tick int64, value ws.Scalar) ws.Point {
	p := ws.NewPoint(tick, value)
	if a.positions > 0 {
		p.Position = gts.Interleave(uint32(a.y/a.positions), uint32(a.x/a.positions))
	}
	if a.elevations > 0 {
		p.Elevation = a.height / a.elevations
	}
	return p
}

// centre returns a result at the mean of the places.
func centre(w *Window, value ws.Scalar) ws.Point {
	if len(w.Positions)+len(w.Elevations) == 0 {
		return ws.NewPoint(0, value)
	}
	return fold(w, func(i, j int) (sums placeSums) {
		for ; i < j; i++ {
			sums = sums.join(placeSumsOf(w.At(i)))
		}
		return sums
	}, placeSums.join).mean(0, value)
}

// CircularMean is the mean of values that come round after a period. It is within half a period of 0.
func CircularMean(period float64) Func {
	return func(w *Window) ws.Point {
		if !w.numbers() {
			return ws.Point{}
		}
		sum := fold(w, func(i, j int) (sum complex128) {
			for ; i < j; i++ {
				sin, cos := math.Sincos(2 * math.Pi * (w.Float(i) / period))
				sum += complex(cos, sin)
			}
			return sum
		}, func(a, b complex128) complex128 { return a + b })
		return centre(w, ws.DoubleScalar(math.Atan2(imag(sum), real(sum))*period/(2*math.Pi)))
	}
}

// Count counts the values, and if asked the gaps.
func Count(gaps bool) Func {
	return func(w *Window) ws.Point {
		n := w.Size()
		if gaps {
			n += w.Gaps()
		}
		return w.Placed(w.latest(), w.Tick, ws.LongScalar(int64(n)))
	}
}

// RMS is the root of the mean square, truncated if the values are longs.
func RMS(w *Window) ws.Point {
	if !w.numbers() {
		return ws.Point{}
	}
	rms := math.Sqrt(fold(w, func(i, j int) (sum float64) {
		for ; i < j; i++ {
			sum += w.Float(i) * w.Float(i)
		}
		return sum
	}, add) / float64(w.Size()))
	return w.Placed(w.latest(), w.Tick, ws.DoubleScalar(rms).As(w.Kind))
}

// moments has the summed squares of the distances from the mean, which unlike plain squares survive a large mean.
type moments struct{ n, mean, squares float64 }

func (a moments) join(b moments) moments {
	distance, share := b.mean-a.mean, b.n/(a.n+b.n)
	return moments{a.n + b.n, a.mean + distance*share, a.squares + b.squares + distance*distance*share*a.n}
}

// Variance is that of a population, or with Bessel's correction that of a sample. With root it is the standard deviation.
func Variance(bessel, root bool) Func {
	return func(w *Window) ws.Point {
		if !w.numbers() {
			return ws.Point{}
		}
		m := fold(w, func(i, j int) (m moments) {
			for ; i < j; i++ {
				distance := w.Float(i) - m.mean
				m.n++
				m.mean += distance / m.n
				m.squares += distance * (w.Float(i) - m.mean)
			}
			return m
		}, moments.join)
		if bessel && m.n > 1 {
			m.n--
		}
		v := m.squares / m.n
		if root {
			v = math.Sqrt(v)
		}
		return w.Placed(w.latest(), 0, ws.DoubleScalar(v))
	}
}

// scaled is a product whose exponent is kept apart, so that no partial product overflows.
type scaled struct {
	fraction float64
	exponent int
}

func (a scaled) times(b scaled) scaled {
	fraction, exponent := math.Frexp(a.fraction * b.fraction)
	return scaled{fraction, a.exponent + b.exponent + exponent}
}

// Product multiplies numbers. Longs wrap.
func Product(w *Window) ws.Point {
	var product ws.Scalar
	if w.needNumbers(); w.Kind == ws.Long {
		product = ws.LongScalar(fold(w, func(i, j int) int64 {
			p := int64(1)
			for _, v := range w.Bits[i:j] {
				p *= int64(v)
			}
			return p
		}, func(a, b int64) int64 { return a * b }))
	} else if p := fold(w, func(i, j int) scaled {
		p := scaled{fraction: 1}
		for ; i < j; i++ {
			fraction, exponent := math.Frexp(w.Float(i))
			p = p.times(scaled{fraction, exponent})
		}
		return p
	}, scaled.times); p.fraction == 0 {
		product = ws.DoubleScalar(0)
	} else {
		product = ws.DoubleScalar(math.Ldexp(p.fraction, p.exponent))
	}
	if w.Row != nil && w.Row.Sources[0] > 0 { // the place is that of the first series
		return ws.NewPoint(w.Tick, product)
	}
	return w.own(product)
}

// Entropy is Shannon's entropy of some counts, scaled to be at most 1. lone is the result for a single count.
func Entropy(lone float64) Func {
	return func(w *Window) ws.Point {
		sum, entropy := 0.0, 0.0
		for i := w.From; i < w.To; i++ {
			if w.Value(i).Kind != ws.Long {
				w.Stack.Expect("series of counts (LONG)", w.Value(i).Any())
			}
			sum += w.Float(i)
		}
		if w.Size() == 1 {
			return ws.NewPoint(w.Tick, ws.DoubleScalar(lone))
		}
		for i := w.From; i < w.To; i++ {
			if share := w.Float(i) / sum; w.Bits[i] != 0 {
				entropy -= share * math.Log(share)
			}
		}
		return ws.NewPoint(w.Tick, ws.DoubleScalar(entropy/math.Log(float64(w.Size()))))
	}
}
