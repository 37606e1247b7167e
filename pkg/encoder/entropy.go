package encoder

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Bins are coded with a tabled asymmetric numeral system (Duda's tANS). The coder has as many states as the bins' weights add up to,
// a power of two. A state stands for a bin, and says how many bits to read for the next state. Two coders take turns, so that the
// processor can work on both at once. A cell has one table for a column, and each block starts the coders anew, which is what
// klauspost/compress/fse cannot do.
const (
	fewestStateBits = 4
	// usualStateBits is exceeded only for very many bins. A reader fills the table for each cell, so it is kept small.
	usualStateBits = 9
	mostStateBits  = 10
	mostStates     = 1 << mostStateBits
)

// stateStride is the step by which each bin's states are scattered over the table. It is odd, and so reaches every state.
func stateStride(states int) int { return states/2 + states/8 + 3 }

// spread returns, in buf's memory, the bin of each state.
func spread(buf []uint16, bins []bin, states int) []uint16 {
	binOf := sized(buf, states)
	state, stride := 0, stateStride(states)
	for i := range bins {
		for range bins[i].weight {
			binOf[state] = uint16(i)
			state = (state + stride) & (states - 1)
		}
	}
	return binOf
}

// entropyWriter codes the residuals of one column at a time.
type entropyWriter struct {
	binner    binner
	bins      []bin
	stateBits uint

	// statesOf holds the states of each bin in turn, each plus the number of states.
	statesOf []uint16
	steps    []binStep
	binOf    []uint16
	fields   []stateField
}

// binStep says how to get to a state of one bin.
type binStep struct {
	// From a state below threshold one bit fewer than bits is written. What is left of it, plus offset, is an index into statesOf.
	threshold, bits, offset int32
}

// stateField is the bits that lead from the state of a residual, in that bin, to the next of its coder.
type stateField struct {
	bin, value uint16
	bits       uint8
}

// plan chooses the bins for some residuals, which lie from least to greatest around 0, and returns about how many bits they will
// take in so many blocks.
func (e *entropyWriter) plan(residuals []int64, least, greatest int64, blocks int) int {
	var size float64
	e.bins, size = e.binner.choose(e.bins[:0], residuals, least, greatest)
	stateBits := min(bits.Len(uint(len(residuals)))-1, usualStateBits)
	e.stateBits = uint(min(max(stateBits, fewestStateBits, bits.Len(uint(len(e.bins)))+1), mostStateBits))
	return int(size) + 2*blocks*int(e.stateBits)
}

// appendTable appends the bins that plan chose for so many residuals, and makes ready for appendResiduals.
func (e *entropyWriter) appendTable(dst []byte, residuals int) []byte {
	states := 1 << e.stateBits
	shareStates(e.bins, residuals, states)

	e.steps = sized(e.steps, len(e.bins))
	first := 0
	for i, b := range e.bins {
		n := int(e.stateBits) + 1 - bits.Len(uint(b.weight))
		e.steps[i] = binStep{threshold: int32(b.weight << n), bits: int32(n), offset: int32(first)}
		first += b.weight
	}
	e.binOf = spread(e.binOf, e.bins, states)
	e.statesOf = sized(e.statesOf, states)
	for state, i := range e.binOf {
		e.statesOf[e.steps[i].offset] = uint16(states + state)
		e.steps[i].offset++
	}
	for i, b := range e.bins {
		e.steps[i].offset -= 2 * int32(b.weight) // back to its first state, less the least that can be left of a state
	}

	w := bitWriter{bytes: dst}
	e.binner.writeTrees(&w, e.bins)
	return w.finish()
}

// shareStates turns weights that add up to total into ones that add up to states. None becomes 0.
func shareStates(bins []bin, total, states int) {
	left := states
	for i := range bins {
		bins[i].weight = max(1, (bins[i].weight*states+total/2)/total)
		left -= bins[i].weight
	}
	for left != 0 {
		heaviest := &bins[0]
		for i := range bins {
			if bins[i].weight > heaviest.weight {
				heaviest = &bins[i]
			}
		}
		change := max(left, -1-heaviest.weight/16)
		heaviest.weight += change
		left -= change
	}
}

// appendResiduals appends those of one block.
func (e *entropyWriter) appendResiduals(dst []byte, residuals []int64) []byte {
	// The states are found from the last residual to the first, so that they can be read from the first.
	e.fields = sized(e.fields, len(residuals))
	fields, steps, statesOf := e.fields, e.steps, e.statesOf
	states := int32(1) << e.stateBits
	state, other := states, states
	for i := len(residuals) - 1; i >= 0; i-- {
		bin := e.binner.binOf[signedClassOf(residuals[i])]
		step := &steps[bin]
		n := uint(step.bits+(state-step.threshold)>>31) & 31
		fields[i] = stateField{bin: bin, value: uint16(state & (1<<n - 1)), bits: uint8(n)}
		state, other = other, int32(statesOf[step.offset+state>>n])
	}

	w := bitWriter{bytes: dst}
	w.write(uint64(other-states), e.stateBits)
	w.write(uint64(state-states), e.stateBits)
	for i, f := range fields {
		b := &e.bins[f.bin]
		place := uint64(residuals[i] - b.lowest)
		if b.width > 64-mostStateBits {
			w.write(place, b.width)
			w.write(uint64(f.value), uint(f.bits))
			continue
		}
		w.write(place|uint64(f.value)<<(b.width&63), b.width+uint(f.bits))
	}
	return w.finish()
}

// entropyReader decodes the residuals of one column.
type entropyReader struct {
	bins      []bin
	stateBits uint
	// table is filled when it is first needed.
	table  *[mostStates]stateEntry
	filled bool
	binOf  []uint16
}

// stateEntry is what a state stands for. Its residual is lowest plus a field of placeBits. The field after that, added to next,
// is the next state.
type stateEntry struct {
	lowest    int64
	next      uint16
	nextMask  uint16
	placeBits uint8
	// bits is the size of both fields.
	bits uint8
}

// readTable reads what appendTable wrote, and reports whether it makes sense.
func (e *entropyReader) readTable(r *bitReader) (ok bool) {
	e.filled = false
	e.bins, ok = readTrees(r, e.bins[:0])
	states := 0
	for _, b := range e.bins {
		states += b.weight
	}
	e.stateBits = uint(bits.TrailingZeros(uint(states)))
	return ok && states == 1<<e.stateBits && fewestStateBits <= e.stateBits && e.stateBits <= mostStateBits
}

// fill makes the table. It uses up the bins' weights.
func (e *entropyReader) fill() {
	if e.table == nil {
		e.table = new([mostStates]stateEntry)
	}
	states := 1 << e.stateBits
	e.binOf = spread(e.binOf, e.bins, states)
	table, bins, stateBits := e.table[:len(e.binOf)], e.bins, e.stateBits
	for state, i := range e.binOf {
		b := &bins[i]
		n := (stateBits - floorLog2(b.weight)) & 15
		entry := &table[state]
		entry.lowest = b.lowest
		entry.next = uint16(b.weight<<n - states)
		entry.nextMask = 1<<n - 1
		entry.placeBits = uint8(b.width)
		entry.bits = uint8(b.width + n)
		b.weight++
	}
	e.filled = true
}

// floorLog2 returns the logarithm of a number above 0. It reads the exponent of a double, since the instruction behind
// bits.Len is several times as slow on AMD's processors.
func floorLog2(n int) uint {
	const mantissaBits, bias = 52, 1023
	return uint(math.Float64bits(float64(n))>>mantissaBits - bias)
}

// readResiduals fills out with those of one block.
func (e *entropyReader) readResiduals(r *bitReader, out []int64) {
	if !e.filled {
		e.fill()
	}
	states := [2]uint{uint(r.read(e.stateBits)), uint(r.read(e.stateBits))}
	for len(out) > 0 && !r.overrun() {
		out = out[readPairs(e.table, &states, r, out):]
		if len(out) == 0 {
			return
		}
		entry := &e.table[states[0]]
		out[0] = entry.lowest + int64(r.read(uint(entry.placeBits)))
		states = [2]uint{states[1], uint(entry.next) + uint(r.read(uint(entry.bits-entry.placeBits)))}
		out = out[1:]
	}
}

// readPairs reads residuals two at a time, for as long as one load has the bits of both. It returns how many it has read.
func readPairs(table *[mostStates]stateEntry, states *[2]uint, r *bitReader, out []int64) int {
	first, second, data, at := states[0], states[1], r.bytes, r.at
	i := 1
	for ; i < len(out); i += 2 {
		a, b := &table[first%mostStates], &table[second%mostStates]
		both := uint(a.bits) + uint(b.bits)
		start := at / 8
		if both > wordBits || start+8 > uint(len(data)) {
			break
		}
		word := binary.LittleEndian.Uint64(data[start:start+8:len(data)]) >> (at % 8)
		at += both

		rest := word >> (a.placeBits & 63)
		out[i-1] = a.lowest + int64(word-rest<<(a.placeBits&63))
		first = uint(a.next) + uint(rest)&uint(a.nextMask)

		word >>= a.bits & 63
		rest = word >> (b.placeBits & 63)
		out[i] = b.lowest + int64(word-rest<<(b.placeBits&63))
		second = uint(b.next) + uint(rest)&uint(b.nextMask)
	}
	*states = [2]uint{first, second}
	r.at = at
	return i - 1
}
