package encoder

import (
	"math"
	"math/bits"
)

// In format 1 the unit of doubles is a power of ten.
const (
	rawDoubles = 0xff // in place of the exponent: the bits themselves follow
	sampleSize = 64
)

// appendDoubles appends a column of the bits of doubles. It overwrites them.
func (c *format1) appendDoubles(dst []byte, column []int64) []byte {
	exponent := c.bestExponent(column)
	if dst = append(dst, exponent); exponent == rawDoubles {
		return c.appendInts(dst, column)
	}
	c.second = sized(c.second, len(column))
	scale := math.Pow10(int(exponent))
	var scaled int64
	for i, raw := range column {
		scaled, c.second[i] = toDecimal(math.Float64frombits(uint64(raw)), scale, scaled)
		column[i] = scaled
	}
	return c.appendInts(c.appendInts(dst, column), c.second)
}

// readDoubles sets c.column to the bits of n doubles.
func (c *format1) readDoubles(in *Cursor, n int) {
	exponent := in.Byte()
	if c.column = c.readInts(in, c.column, n); exponent == rawDoubles {
		return
	}
	if exponent > maxExponent {
		in.Fail("bad decimal exponent")
	}
	c.second = c.readInts(in, c.second, n)
	scale := math.Pow10(int(exponent))
	for i, scaled := range c.column {
		c.column[i] = fromDecimal(scaled, scale) + c.second[i]
	}
}

// toDecimal scales v. Where v has no such form it gives fallback, which costs least to store.
func toDecimal(v, scale float64, fallback int64) (scaled, correction int64) {
	scaled = fallback
	if product := math.RoundToEven(v * scale); math.Abs(product) < 1<<62 {
		scaled = int64(product)
	}
	return scaled, int64(math.Float64bits(v)) - fromDecimal(scaled, scale)
}

// bestExponent tries the exponents on a sample.
func (c *format1) bestExponent(column []int64) byte {
	c.sample = c.sample[:0]
	for i := 0; i < len(column); i += 1 + len(column)/sampleSize {
		c.sample = append(c.sample, math.Float64frombits(uint64(column[i])))
	}
	best, least := byte(rawDoubles), 0
	var previous int64
	for _, v := range c.sample {
		least += bits.Len64(zigzag(int64(math.Float64bits(v)) - previous))
		previous = int64(math.Float64bits(v))
	}
	for exponent := range byte(maxExponent + 1) {
		scale := math.Pow10(int(exponent))
		digits, corrections := 0, 0
		previous = 0
		for _, v := range c.sample {
			scaled, correction := toDecimal(v, scale, previous)
			digits += bits.Len64(zigzag(scaled - previous))
			corrections += bits.Len64(zigzag(correction))
			previous = scaled
		}
		if digits+corrections < least {
			best, least = exponent, digits+corrections
		}
		if corrections == 0 {
			break
		}
	}
	return best
}
