package encoder

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// A column of integers is differenced up to twice within each block. What is left is base + factor × residual, and the residuals
// are coded in one of three ways. The cell's head says how, once for all blocks. All arithmetic wraps, so any values fit.
const (
	maxOrder = 2

	residualsZero    = 0
	residualsPacked  = 1 // each in the same number of bits
	residualsEntropy = 2

	// The first byte of a column's head is its order, its coding and this.
	codingShift = 2
	hasFactor   = 0x10

	// centreSample is how many values a typical one is chosen among, and orderSample on how many the orders are tried.
	centreSample = 15
	orderSample  = 256

	// Packed residuals are read faster, so entropy coding must save one bit in entropyGain.
	entropyGain = 64
	// leastTableBits is about the least that entropy coding adds to a column.
	leastTableBits = 64
)

// difference returns value i, differenced order times.
func difference(values []int64, i, order int) int64 {
	switch order {
	case 0:
		return values[i]
	case 1:
		return values[i] - values[i-1]
	}
	return values[i] - 2*values[i-1] + values[i-2]
}

// typical returns the median of a few values, differenced order times. There must be more values than that.
func typical(values []int64, order int) int64 {
	var sample [centreSample]int64
	count := len(values) - order
	n := min(count, centreSample, 3+count/8)
	for i := range n {
		sample[i] = difference(values, order+(2*i+1)*count/(2*n), order)
	}
	slices.Sort(sample[:n])
	return sample[n/2]
}

// differencing is a way to make a column's values small.
type differencing struct {
	order int
	// centre is a typical result, and bits about how many the results' distances from it have in all.
	centre int64
	bits   int
}

// chooseDifferencing tries each order on a sample of a column, which is not empty.
func chooseDifferencing(values []int64) differencing {
	if len(values) <= maxOrder {
		return differencing{centre: values[0]}
	}
	centres := [maxOrder + 1]int64{typical(values, 0), typical(values, 1), 0}
	var cost [maxOrder + 1]int
	tried := 0
	for i, stride := maxOrder, len(values)/orderSample|1; i < len(values); i += stride {
		delta := values[i] - values[i-1]
		cost[0] += bits.Len64(zigzag(values[i] - centres[0]))
		cost[1] += bits.Len64(zigzag(delta - centres[1]))
		cost[2] += bits.Len64(zigzag(delta - values[i-1] + values[i-2]))
		tried++
	}
	order := slices.Index(cost[:], slices.Min(cost[:]))
	return differencing{order: order, centre: centres[order], bits: cost[order] * len(values) / tried}
}

// intsWriter writes the columns of a cell, one after another.
type intsWriter struct {
	// head and blocks are the parts of the cell so far.
	head   []byte
	blocks [][]byte

	// residuals holds those of the column at hand, and ends where those of each block end.
	residuals []int64
	ends      []int
	entropy   entropyWriter
}

// write adds a column, which is not empty. ends says where the values of each block end.
func (w *intsWriter) write(values []int64, ends []int) {
	if isConstant(values) {
		w.writeHead(0, residualsZero, values[0], 1)
		return
	}
	w.writeDifferenced(values, ends, chooseDifferencing(values))
}

func isConstant(values []int64) bool {
	return !slices.ContainsFunc(values, func(v int64) bool { return v != values[0] })
}

// writeDifferenced is write for a caller that has chosen how.
func (w *intsWriter) writeDifferenced(values []int64, ends []int, d differencing) {
	least, greatest := w.difference(values, ends, d.order)
	if least >= greatest {
		w.writeHead(d.order, residualsZero, least, 1)
		return
	}
	// From here on the residuals count factors from the centre.
	factor := factorAbove(w.residuals, least)
	largest := uint64(greatest-least) / factor
	centre := uint64(min(max(d.centre, least), greatest)-least) / factor
	spreadBits := centreOn(w.residuals, least, factor, centre)

	width := uint(bits.Len64(largest))
	packedBits := len(w.residuals) * int(width)
	toBeat := packedBits - packedBits/entropyGain
	lowest, highest := -int64(centre), int64(largest-centre)
	if width == 64 { // they may have wrapped
		lowest, highest = slices.Min(w.residuals), slices.Max(w.residuals)
	}
	worthPlanning := len(w.residuals) >= leastTableBits || spreadBits+len(w.residuals)+leastTableBits < toBeat
	if worthPlanning && w.entropy.plan(w.residuals, lowest, highest, len(ends)) < toBeat {
		w.writeHead(d.order, residualsEntropy, least+int64(centre*factor), factor)
		w.writeEntropy()
		return
	}
	w.writeHead(d.order, residualsPacked, least, factor)
	w.writePacked(centre, width)
}

// difference gives each block its first values, which have too few before them, and sets w.residuals to the differences of the rest.
// It returns the least and the greatest of those, or zeros.
func (w *intsWriter) difference(values []int64, ends []int, order int) (least, greatest int64) {
	residuals := sized(w.residuals, len(values))
	w.ends = w.ends[:0]
	start, n := 0, 0
	for b, end := range ends {
		block := values[start:end]
		start = end
		for i := range min(order, len(block)) {
			w.blocks[b] = binary.AppendVarint(w.blocks[b], difference(block, i, i))
		}
		for i := order; i < len(block); i++ {
			residuals[n] = difference(block, i, order)
			n++
		}
		w.ends = append(w.ends, n)
	}
	w.residuals = residuals[:n]
	if n == 0 {
		return 0, 0
	}
	least, greatest = residuals[0], residuals[0]
	for _, r := range w.residuals {
		least, greatest = min(least, r), max(greatest, r)
	}
	return least, greatest
}

// factorAbove returns the greatest common divisor of the distances of values from least, not all of which are 0.
func factorAbove(values []int64, least int64) uint64 {
	var factor uint64
	for _, v := range values {
		for rest := uint64(v - least); rest != 0; {
			if factor != 0 {
				rest %= factor
			}
			if rest != 0 {
				factor, rest = rest, factor
			}
		}
		if factor == 1 {
			break
		}
	}
	return factor
}

// centreOn replaces each value with (value − least) / factor − centre. For a short column it returns how many bits those have in all.
func centreOn(values []int64, least int64, factor, centre uint64) (size int) {
	if factor == 1 {
		for i := range values {
			values[i] -= least + int64(centre)
		}
	} else {
		for i, v := range values {
			values[i] = int64(uint64(v-least)/factor - centre)
		}
	}
	for _, v := range values[:min(len(values), leastTableBits)] {
		size += bits.Len64(zigzag(v))
	}
	return size
}

func (w *intsWriter) writeHead(order, coding int, base int64, factor uint64) {
	first := byte(order | coding<<codingShift)
	if factor == 1 {
		w.head = binary.AppendVarint(append(w.head, first), base)
		return
	}
	w.head = binary.AppendVarint(append(w.head, first|hasFactor), base)
	w.head = binary.AppendUvarint(w.head, factor)
}

// writePacked writes each residual plus centre, which is never negative.
func (w *intsWriter) writePacked(centre uint64, width uint) {
	w.head = append(w.head, byte(width))
	start := 0
	for b, end := range w.ends {
		out := bitWriter{bytes: w.blocks[b]}
		for _, r := range w.residuals[start:end] {
			out.write(uint64(r)+centre, width)
		}
		w.blocks[b] = out.finish()
		start = end
	}
}

func (w *intsWriter) writeEntropy() {
	lengthAt := len(w.head)
	w.head = w.entropy.appendTable(w.head, len(w.residuals))
	var length [binary.MaxVarintLen64]byte
	w.head = slices.Insert(w.head, lengthAt, binary.AppendUvarint(length[:0], uint64(len(w.head)-lengthAt))...)

	start := 0
	for b, end := range w.ends {
		if start < end {
			w.blocks[b] = w.entropy.appendResiduals(w.blocks[b], w.residuals[start:end])
		}
		start = end
	}
}

// intsReader reads one column of a cell.
type intsReader struct {
	order, coding int
	base, factor  int64
	width         uint
	entropy       entropyReader
	table         []byte
}

// readHead reads the column's part of the cell's head.
func (c *intsReader) readHead(in *Cursor) {
	first := in.Byte()
	c.order = int(first & (1<<codingShift - 1))
	c.coding = int(first &^ hasFactor >> codingShift)
	c.base = in.Varint()
	c.factor = 1
	if first&hasFactor != 0 {
		c.factor = int64(in.Uvarint())
	}
	switch {
	case c.order > maxOrder || c.coding > residualsEntropy:
		in.Fail("a column has an unknown order or coding")
	case c.coding == residualsPacked:
		c.width = uint(in.Count(64))
	case c.coding == residualsEntropy:
		c.table = padded(c.table, in.Field())
		if r := (bitReader{bytes: c.table}); !c.entropy.readTable(&r) || r.overrun() {
			in.Fail("a column's bins make no sense")
		}
	}
}

// isZero reports whether every value of the column is 0.
func (c *intsReader) isZero() bool { return c.order == 0 && c.coding == residualsZero && c.base == 0 }

// blockCursor reads a block. Its bytes are followed by the padding that a bitReader needs.
type blockCursor struct {
	Cursor
	padded []byte
}

// read fills out with the column's values in a block.
func (c *intsReader) read(in *blockCursor, out []int64) {
	for i := range min(c.order, len(out)) {
		out[i] = in.Varint()
	}
	if len(out) > c.order {
		c.readResiduals(in, out[c.order:])
	}
	base, factor := c.base, c.factor
	switch {
	case c.order == 0:
		for i, r := range out {
			out[i] = base + factor*r
		}
	case len(out) < 2:
	case c.order == 1:
		value, rest := out[0], out[1:]
		for i, r := range rest {
			value += base + factor*r
			rest[i] = value
		}
	default:
		value, step, rest := out[0]+out[1], out[1], out[2:]
		out[1] = value
		for i, r := range rest {
			step += base + factor*r
			value += step
			rest[i] = value
		}
	}
}

func (c *intsReader) readResiduals(in *blockCursor, out []int64) {
	r := bitReader{bytes: in.padded[in.at:]}
	switch c.coding {
	case residualsZero:
		clear(out)
	case residualsPacked:
		r.unpack(out, c.width)
	default:
		c.entropy.readResiduals(&r, out)
	}
	in.Take(r.bytesRead())
}
