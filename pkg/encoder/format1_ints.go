package encoder

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// In format 1 an integer column is differenced up to twice. A typical value of what is left is taken off, the rest is divided by
// its common factor, and those residuals are coded in one of three ways. All arithmetic wraps, so any values fit.
const (
	codedConstant = 0
	codedVarints  = 1
	codedEntropy  = 2
)

// appendInts appends a column of one value or more. The reader must know how many.
func (c *format1) appendInts(dst []byte, values []int64) []byte {
	order, centre, constant := bestOrder(values)
	header := len(dst)
	dst = append(dst, byte(order))
	for i := range order {
		dst = binary.AppendVarint(dst, difference(values, i, i))
	}
	if dst = binary.AppendVarint(dst, centre); constant {
		return dst
	}
	c.residuals = sized(c.residuals, len(values)-order)
	residuals := c.residuals
	for i := range residuals {
		residuals[i] = difference(values, i+order, order) - centre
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

// columnHead is what comes before a column's residuals.
type columnHead struct {
	order, coding int
	first         [maxOrder]int64
	centre        int64
}

func readColumnHead(in *Cursor, n int) (h columnHead) {
	header := int(in.Byte())
	if h.order, h.coding = header&3, header>>2; h.order > maxOrder || h.order >= n || h.coding > codedEntropy {
		in.Fail("a column has an unknown coding, or too few values for its order")
		return columnHead{}
	}
	for i := range h.order {
		h.first[i] = in.Varint()
	}
	h.centre = in.Varint()
	return h
}

// readInts reads a column of n values into buf.
func (c *format1) readInts(in *Cursor, buf []int64, n int) []int64 {
	return c.readResiduals(in, readColumnHead(in, n), sized(buf, n))
}

// readResiduals reads the rest of a column, which has as many values as buf.
func (c *format1) readResiduals(in *Cursor, h columnHead, buf []int64) []int64 {
	copy(buf, h.first[:h.order])
	switch residuals := buf[h.order:]; h.coding {
	case codedConstant:
		v, step := h.centre, int64(0)
		if h.order == 1 { // as the times of most cells are
			v, step, h.order = buf[0]+h.centre, h.centre, 0
		}
		for i := range residuals {
			residuals[i], v = v, v+step
		}
	case codedVarints:
		factor := in.Varint()
		for i := range residuals {
			residuals[i] = in.Varint()*factor + h.centre
		}
	default:
		var sum, summing int64
		if h.order > 0 { // the first sum costs nothing on the way
			h.order--
			sum, summing = buf[h.order], -1
		}
		c.readEntropy(in, residuals, in.Varint(), h.centre, sum, summing)
	}
	for ; h.order > 0; h.order-- {
		sums, sum := buf[h.order-1:], int64(0)
		for i, v := range sums {
			sum += v
			sums[i] = sum
		}
	}
	return buf
}

// bestOrder returns how often to difference values so that they take the fewest bits, a typical result, and whether all results are that.
func bestOrder(values []int64) (order int, centre int64, constant bool) {
	if len(values) == 1 {
		return 0, values[0], true
	}
	step, steady := values[1]-values[0], 2
	for steady < len(values) && values[steady]-values[steady-1] == step {
		steady++
	}
	if steady == len(values) && step == 0 {
		return 0, values[0], true
	} else if steady == len(values) {
		return 1, step, true
	}

	var centres [maxOrder + 1]int64
	var sample [centreSample]int64
	for order := range maxOrder { // second differences are about 0
		n := min(len(values)-order, centreSample, 1+len(values)/8)
		for i := range n {
			sample[i] = difference(values, order+(2*i+1)*(len(values)-order)/(2*n), order)
		}
		slices.Sort(sample[:n])
		centres[order] = sample[n/2]
	}
	var cost [maxOrder + 1]int
	for i := maxOrder; i < len(values); i++ {
		delta := values[i] - values[i-1]
		cost[0] += bits.Len64(zigzag(values[i] - centres[0]))
		cost[1] += bits.Len64(zigzag(delta - centres[1]))
		cost[2] += bits.Len64(zigzag(delta - values[i-1] + values[i-2]))
	}
	cost[0] += bits.Len64(zigzag(values[0]-centres[0])) + bits.Len64(zigzag(values[1]-centres[0]))
	cost[1] += bits.Len64(zigzag(step - centres[1]))
	order = slices.Index(cost[:], slices.Min(cost[:]))
	return order, centres[order], false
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
