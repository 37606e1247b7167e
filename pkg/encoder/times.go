package encoder

import (
	"encoding/binary"
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

// Times are counted in ticks from the cell's first. A tick is the longest of a microsecond, a millisecond and a second that they
// are all multiples of. Times that jitter around a grid are stored as their slots on it and their offsets from those: the
// difference of two such times would carry the jitter of both.
const (
	timesEven   = 0 // the cell's bounds say it all
	timesListed = 1 // a column of ticks
	timesOnGrid = 2 // a column of offsets; each point has the next slot
	timesGapped = 3 // a column of slots, and one of offsets

	// The byte that says which also has the tick's power of 1,000.
	tickShift = 2

	// fewestOnGrid is about where a grid starts to pay for its description, which takes about gridBits.
	fewestOnGrid = 24
	gridBits     = 16
)

func tickOf(power int) uint64 { return [...]uint64{1, 1e3, 1e6}[power] }

// timesWriter writes the times of a cell.
type timesWriter struct{ ticks, slots, offsets []int64 }

// write adds times, which rise, and reports whether they are even.
func (t *timesWriter) write(w *intsWriter, times []int64, ends []int) (even bool) {
	if areEven(times) {
		w.head = append(w.head, timesEven)
		return true
	}
	tick := byte(t.countTicks(times) << tickShift)
	listed := chooseDifferencing(t.ticks)
	if !t.writeGrid(w, tick, ends, listed.bits) {
		w.head = append(w.head, timesListed|tick)
		w.writeDifferenced(t.ticks, ends, listed)
	}
	return false
}

func areEven(times []int64) bool {
	for i := 2; i < len(times); i++ {
		if times[i]-times[i-1] != times[1]-times[0] {
			return false
		}
	}
	return true
}

// countTicks sets t.ticks, and returns the tick's power of 1,000.
func (t *timesWriter) countTicks(times []int64) (power int) {
	t.ticks = sized(t.ticks, len(times))
	for i, time := range times {
		t.ticks[i] = time - times[0]
	}
	for ; power < 2 && allThousands(t.ticks); power++ {
		for i, ticks := range t.ticks {
			t.ticks[i] = int64(uint64(ticks) / 1000)
		}
	}
	return power
}

func allThousands(values []int64) bool {
	for _, v := range values {
		if uint64(v)%1000 != 0 {
			return false
		}
	}
	return true
}

// writeGrid adds t.ticks as places on a grid, if there is one on which they take fewer bits than toBeat.
func (t *timesWriter) writeGrid(w *intsWriter, tick byte, ends []int, toBeat int) bool {
	n := len(t.ticks)
	if n < fewestOnGrid || uint64(t.ticks[n-1]) > math.MaxInt64/4 {
		return false
	}
	step := gridStep(t.ticks)
	gapped := t.place(step)
	offsets := chooseDifferencing(t.offsets)
	var slots differencing
	if gapped {
		slots = chooseDifferencing(t.slots)
		slots.bits += leastTableBits
	}
	if offsets.order > 0 || offsets.bits+slots.bits+gridBits >= toBeat {
		return false
	}
	if gapped {
		w.head = binary.AppendUvarint(append(w.head, timesGapped|tick), uint64(step))
		w.writeDifferenced(t.slots, ends, slots)
	} else {
		w.head = binary.AppendUvarint(append(w.head, timesOnGrid|tick), uint64(step))
	}
	w.writeDifferenced(t.offsets, ends, offsets)
	return true
}

// gridStep returns the roundest number that the mean step between ticks may be, given their jitter. Gaps are left out.
func gridStep(ticks []int64) int64 {
	usual := typical(ticks, 1)
	var sum, count, jitter int64
	for i := 1; i < len(ticks); i++ {
		step := ticks[i] - ticks[i-1]
		if off := max(step-usual, usual-step); off <= usual/2 {
			sum += step
			count++
			jitter = max(jitter, off)
		}
	}
	// The jitter cancels within a stretch that has no gap, but for that of its ends.
	stretches := int64(len(ticks)) - count
	mean := float64(sum) / float64(count)
	doubt := 1.5 * float64(jitter) * math.Sqrt(float64(stretches)) / float64(count)
	best := math.Round(mean)
	for unit := 10.0; unit <= 2*mean; unit *= 10 {
		if round := math.Round(mean/unit) * unit; math.Abs(round-mean) <= doubt {
			best = round
		}
	}
	return max(1, int64(best))
}

// place sets t.slots and t.offsets for a grid, and reports whether some point does not have the next slot.
func (t *timesWriter) place(step int64) (gapped bool) {
	n := len(t.ticks)
	t.slots, t.offsets = sized(t.slots, n), sized(t.offsets, n)
	t.slots[0], t.offsets[0] = 0, 0
	drift := t.ticks[n-1] - int64(n-1)*step
	gapped = max(drift, -drift) > step*3/4
	var slot int64
	for i := 1; i < n; i++ {
		slot++
		if off := t.ticks[i] - t.ticks[i-1] - step; gapped && max(off, -off) > step/2 {
			slot += (off+step+step/2)/step - 1
		}
		t.slots[i] = slot
		t.offsets[i] = t.ticks[i] - slot*step
	}
	return gapped
}

// timesReader reads the times of a cell.
type timesReader struct {
	coding int
	// first is the cell's first time. step is in ticks, unless the times are even.
	first, tick, step int64
	// values has the ticks or the offsets.
	values, slots intsReader
	buffer        []int64
}

// readHead reads the times' part of the head of a cell with those bounds.
func (t *timesReader) readHead(in *Cursor, bounds Bounds) {
	first := int(in.Byte())
	t.coding = first & (1<<tickShift - 1)
	t.first = bounds.Span.First
	if first>>tickShift > 2 {
		in.Fail("the times have an unknown unit")
		return
	}
	t.tick = int64(tickOf(first >> tickShift))
	if t.coding == timesEven {
		length, steps := uint64(bounds.Span.Last-bounds.Span.First), uint64(bounds.Points-1)
		t.step = int64(length / max(steps, 1))
		if uint64(t.step)*steps != length || length < steps {
			in.Fail("a point is out of order, or the times are not even")
		}
		return
	}
	if t.coding != timesListed {
		t.step = int64(in.Uvarint())
	}
	if t.coding == timesGapped {
		t.slots.readHead(in)
	}
	t.values.readHead(in)
}

// evenSpan returns the times of a block whose first point has an index in the cell.
func (t *timesReader) evenSpan(index, points int) gts.Span {
	return gts.Span{First: t.first + t.step*int64(index), Last: t.first + t.step*int64(index+points-1)}
}

// read fills out with the times of a block, whose first point has an index in the cell.
func (t *timesReader) read(in *blockCursor, index int, out []int64) {
	first, tick, step := t.first, t.tick, t.step
	switch t.coding {
	case timesEven:
		fillSteps(out, first+step*int64(index), step)
		return
	case timesListed:
		t.values.read(in, out)
		step = 0
	case timesOnGrid:
		t.values.read(in, out)
	default:
		t.buffer = sized(t.buffer, len(out))
		t.slots.read(in, t.buffer)
		t.values.read(in, out)
		for i, slot := range t.buffer {
			out[i] += slot * step
		}
		step = 0
	}

	step *= tick
	slot := first + step*int64(index)
	previous := slot + out[0]*tick
	out[0] = previous
	for i := 1; i < len(out); i++ {
		slot += step
		time := slot + out[i]*tick
		if time <= previous {
			in.Fail("a point is out of order")
			return
		}
		out[i] = time
		previous = time
	}
}

// fillSteps fills out with numbers that are step apart.
func fillSteps(out []int64, value, step int64) {
	for ; len(out) >= 4; out = out[4:] {
		out[0], out[1], out[2], out[3] = value, value+step, value+2*step, value+3*step
		value += 4 * step
	}
	for i := range out {
		out[i] = value
		value += step
	}
}
