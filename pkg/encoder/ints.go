package encoder

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// An integer column is differenced up to twice, divided by the common factor of what is left,
// and those residuals are coded in one of three ways. All arithmetic wraps, so any values fit.
const (
	maxOrder = 2

	codedConstant = 0
	codedVarints  = 1
	codedEntropy  = 2
)

// appendInts appends a column of one value or more. The reader must know how many.
func (c *Codec) appendInts(dst []byte, values []int64) []byte {
	order := bestOrder(values)
	header := len(dst)
	dst = append(dst, byte(order))
	c.residuals = append(c.residuals[:0], values...)
	residuals := c.residuals
	for range order {
		for i := len(residuals) - 1; i > 0; i-- {
			residuals[i] -= residuals[i-1]
		}
		dst, residuals = binary.AppendVarint(dst, residuals[0]), residuals[1:]
	}
	if !slices.ContainsFunc(residuals, func(v int64) bool { return v != residuals[0] }) {
		return binary.AppendVarint(dst, residuals[0]) // codedConstant
	}

	factor := commonFactor(residuals)
	dst = binary.AppendVarint(dst, factor)
	varints := 0
	for i := range residuals {
		if factor != 1 {
			residuals[i] /= factor
		}
		varints += (bits.Len64(zigzag(residuals[i])|1) + 6) / 7
	}
	if coded, ok := c.appendEntropy(dst, residuals); ok && len(coded)-len(dst) < varints {
		coded[header] |= codedEntropy << 2
		return coded
	}
	dst[header] |= codedVarints << 2
	for _, v := range residuals {
		dst = binary.AppendVarint(dst, v)
	}
	return dst
}

// readInts reads a column of n values into buf.
func (c *Codec) readInts(in *Cursor, buf []int64, n int) []int64 {
	buf = zeroed(buf, n)
	header := in.Byte()
	order := int(header & 3)
	if order > maxOrder || order >= n {
		in.Fail("a column has too few values for its order")
		return buf
	}
	for i := range order {
		buf[i] = in.Varint()
	}
	residuals, factor := buf[order:], in.Varint()
	switch header >> 2 {
	case codedConstant:
		for i := range residuals {
			residuals[i] = factor
		}
	case codedVarints:
		for i := range residuals {
			residuals[i] = in.Varint() * factor
		}
	case codedEntropy:
		c.readEntropy(in, residuals, factor)
	default:
		in.Fail("unknown coding of a column")
	}
	for ; order > 0; order-- {
		for i := order; i < n; i++ {
			buf[i] += buf[i-1]
		}
	}
	return buf
}

// bestOrder returns how often to difference values so that they take the fewest bits.
func bestOrder(values []int64) int {
	var cost [maxOrder + 1]int
	var previous, previousDelta int64
	steady := true
	for i, v := range values {
		delta := v - previous
		second := delta
		if i >= 2 {
			second -= previousDelta
			steady = steady && second == 0
		}
		cost[0] += bits.Len64(zigzag(v))
		cost[1] += bits.Len64(zigzag(delta))
		cost[2] += bits.Len64(zigzag(second))
		previous, previousDelta = v, delta
	}
	if steady { // a constant or a fixed step
		if len(values) == 1 || previousDelta == 0 {
			return 0
		}
		return 1
	}
	return slices.Index(cost[:], slices.Min(cost[:]))
}

// commonFactor returns the greatest common divisor of values, not all of which are zero.
func commonFactor(values []int64) int64 {
	var factor uint64
	for _, v := range values {
		for rest := uint64(max(v, -v)); rest != 0; {
			factor, rest = rest, factor%rest
		}
		if factor == 1 {
			break
		}
	}
	return max(1, int64(factor))
}
