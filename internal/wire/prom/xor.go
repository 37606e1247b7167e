package prom

import (
	"encoding/binary"
	"math/bits"
)

// bitWriter appends bits, the highest first.
type bitWriter struct {
	bytes []byte
	free  int // bits of the last byte
}

// write appends the low n bits of v.
func (w *bitWriter) write(v uint64, n int) {
	for n > 0 {
		if w.free == 0 {
			w.bytes = append(w.bytes, 0)
			w.free = 8
		}
		take := min(n, w.free)
		n -= take
		w.free -= take
		w.bytes[len(w.bytes)-1] |= byte(v>>n&(1<<take-1)) << w.free
	}
}

// xorChunk returns some samples, which are sorted, in Prometheus's XOR encoding.
func xorChunk(samples []sample) []byte {
	w := bitWriter{bytes: binary.BigEndian.AppendUint16(make([]byte, 0, 256), uint16(len(samples)))}
	w.bytes = binary.BigEndian.AppendUint64(binary.AppendVarint(w.bytes, samples[0].time), samples[0].bits)
	var step int64
	leading, trailing := 64, 64 // zeros around the bits that changed last; no change fits at first
	for i, s := range samples[1:] {
		before := step
		step = s.time - samples[i].time
		if i == 0 {
			w.bytes = binary.AppendUvarint(w.bytes, uint64(step))
		} else {
			w.writeStepChange(step - before)
		}
		change := s.bits ^ samples[i].bits
		if change == 0 {
			w.write(0, 1)
			continue
		}
		high := min(31, bits.LeadingZeros64(change))
		low := bits.TrailingZeros64(change)
		if high >= leading && low >= trailing {
			w.write(0b10, 2)
		} else {
			leading, trailing = high, low
			w.write(0b11<<5|uint64(leading), 2+5)
			w.write(uint64(64-leading-trailing), 6) // in which 64 is 0
		}
		w.write(change>>trailing, 64-leading-trailing)
	}
	return w.bytes
}

// writeStepChange writes as many ones as the rank of the width that the change needs, a zero unless that is the last, and the change.
func (w *bitWriter) writeStepChange(change int64) {
	if change == 0 {
		w.write(0, 1)
		return
	}
	for _, width := range [...]int{14, 17, 20} {
		w.write(1, 1)
		if half := int64(1) << (width - 1); -half < change && change <= half {
			w.write(0, 1)
			w.write(uint64(change), width)
			return
		}
	}
	w.write(1, 1)
	w.write(uint64(change), 64)
}
