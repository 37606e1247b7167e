package encoder

import (
	"encoding/binary"
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

const (
	// runBlockBytes is about the size of a block, and so of what is decoded for the sake of one point.
	runBlockBytes = 512
	// runGrowth is how much room a block is given at a time.
	runGrowth = 128
	// runTailBytes is the room for points in a RunWriter itself. A series that reports ten times fits.
	runTailBytes = 66
	// What a runRest takes, and each entry of its list of blocks.
	runRestOverhead  = 64
	runBlockOverhead = 40
)

// RunWriter builds a run. Most numbers take a byte or two if their times are steady, and two more if not.
//
// It keeps the newest bytes in itself, so a short run allocates nothing, and most appends touch no other memory.
// The zero value is empty. Of two copies only one may be used once either is appended to.
type RunWriter struct {
	trend runTrend
	// rest is nil until the tail first overflows.
	rest *runRest
	// size is the bytes of the whole run.
	size    uint32
	tailLen uint16
	tail    [runTailBytes]byte
}

// runRest is what comes before a RunWriter's tail.
type runRest struct {
	finished Run
	// open is the start of the block that the tail goes on with.
	open []byte
	// held is the memory of the finished blocks' bytes.
	held int
}

// Size returns the bytes of the run.
func (w *RunWriter) Size() int { return int(w.size) }

// Held returns the memory that it has allocated.
func (w *RunWriter) Held() int {
	if w.rest == nil {
		return 0
	}
	return runRestOverhead + w.rest.held + cap(w.rest.open) + runBlockOverhead*cap(w.rest.finished)
}

// Append adds p.
func (w *RunWriter) Append(p *gts.Point) {
	if shape := p.Shape(); HasLevel(shape) {
		w.AppendNumber(shape, p.Time, p.Bits)
		return
	}
	w.AppendEncoded(p.Shape(), p.Time, AppendBody(nil, p))
}

// HasLevel reports whether points of a shape are numbers or booleans without a place, which AppendNumber takes.
func HasLevel(shape gts.Shape) bool {
	return shape == longShape || shape == doubleShape || shape == boolShape
}

// AppendNumber adds a point whose shape HasLevel, and returns by how much Held has grown.
func (w *RunWriter) AppendNumber(shape gts.Shape, time int64, value uint64) (grown int) {
	t := &w.trend
	if t.shape != shape || t.unit == unitNone {
		return w.appendWholeNumber(shape, time, value)
	}
	level := int64(value)
	if shape == doubleShape {
		var fits bool
		if level, fits = t.unit.levelOf(value); !fits {
			return w.appendWholeNumber(shape, time, value)
		}
	}

	step := time - t.last
	drift := step - t.step
	change := zigzag(level - t.level)
	if zigzag(drift) >= 1<<(64-tagMicrosBits) || change >= 1<<(64-tagSteadyBits) {
		return w.appendWholeNumber(shape, time, value)
	}
	// The point is written in place if the largest would fit, and else beside it.
	var spare [2 * binary.MaxVarintLen64]byte
	point := w.tail[w.tailLen:]
	inPlace := len(point) >= len(spare)
	if !inPlace {
		point = spare[:]
	}
	var n int
	switch millis := drift / microsInMilli; drift {
	case 0:
		n = binary.PutUvarint(point, change<<tagSteadyBits|tagSteady)
	case millis * microsInMilli:
		n = binary.PutUvarint(point, zigzag(millis)<<tagMillisBits|tagMillis)
		n += binary.PutUvarint(point[n:], change)
	default:
		n = binary.PutUvarint(point, zigzag(drift)<<tagMicrosBits|tagMicros)
		n += binary.PutUvarint(point[n:], change)
	}
	if time < t.last {
		t.disordered = true
	}
	t.last = time
	t.step = step
	t.level = level
	if !inPlace {
		return w.put(spare[:n], nil)
	}
	w.tailLen += uint16(n)
	w.size += uint32(n)
	return 0
}

// appendWholeNumber is AppendNumber for a point that cannot be told by how it differs from the one before.
func (w *RunWriter) appendWholeNumber(shape gts.Shape, time int64, value uint64) (grown int) {
	unit, level := unitWhole, int64(value)
	if shape == doubleShape {
		unit, level = unitFor(value, w.trend.unit)
	}
	var room [binary.MaxVarintLen64]byte
	if unit == unitNone {
		return w.appendWhole(shape, unit, time, binary.BigEndian.AppendUint64(room[:0], value))
	}
	w.trend.level = level
	return w.appendWhole(shape, unit, time, binary.AppendVarint(room[:0], level))
}

// AppendEncoded adds a point whose body AppendBody wrote, and returns by how much Held has grown. AppendNumber takes less room
// for the points that it can take.
func (w *RunWriter) AppendEncoded(shape gts.Shape, time int64, body []byte) (grown int) {
	return w.appendWhole(shape, unitNone, time, body)
}

// appendWhole adds a point with tagWhole. value is its level, or its body if it has no unit.
func (w *RunWriter) appendWhole(shape gts.Shape, unit runUnit, time int64, value []byte) (grown int) {
	t := &w.trend
	drift := time - t.last - t.step
	flags := byte(unit)
	if drift%microsInMilli == 0 {
		drift /= microsInMilli
		flags |= driftInMillis
	}
	var room [3 + binary.MaxVarintLen64]byte
	start := binary.AppendUvarint(room[:0], uint64(shape)<<tagWholeBits|tagWhole)
	start = binary.AppendVarint(append(start, flags), drift)
	t.moveTo(time)
	t.shape = shape
	t.unit = unit
	return w.put(start, value)
}

// put adds the bytes of a point, in two parts, of which the trend has taken note. It returns by how much Held has grown.
func (w *RunWriter) put(start, end []byte) (grown int) {
	n := len(start) + len(end)
	w.size += uint32(n)
	if free := w.tail[w.tailLen:]; n <= len(free) {
		copy(free[copy(free, start):], end)
		w.tailLen += uint16(n)
		return 0
	}

	before := w.Held()
	if w.rest == nil {
		w.rest = new(runRest)
	}
	rest := w.rest
	if needed := len(rest.open) + int(w.tailLen) + n; needed > cap(rest.open) {
		room := (needed + runGrowth - 1) / runGrowth * runGrowth
		rest.open = append(slices.Grow([]byte(nil), room), rest.open...)
	}
	rest.open = append(rest.open, w.tail[:w.tailLen]...)
	rest.open = append(rest.open, start...)
	rest.open = append(rest.open, end...)
	w.tailLen = 0

	// A block ends if it has no room for another tail.
	if len(rest.open)+runTailBytes+binary.MaxVarintLen64 > runBlockBytes {
		rest.finished = append(rest.finished, RunBlock{Span: w.trend.spanOf(rest.open), Bytes: rest.open})
		rest.held += cap(rest.open)
		rest.open = nil
		w.trend = runTrend{}
	}
	return w.Held() - before
}

// Run returns the points so far. Later appends do not change it.
func (w *RunWriter) Run() Run {
	j := RunJoiner{Span: gts.AllTime()}
	j.Add(w)
	return j.Finish()
}

// Decode is DecodeRun of the points so far, and allocates less.
func (w *RunWriter) Decode(out *gts.Points) error {
	out.Reset()
	var room [runBlockBytes]byte
	open := room[:0]
	if w.rest != nil {
		for i := range w.rest.finished {
			if err := decodeRunBlock(w.rest.finished[i].Bytes, out); err != nil {
				return err
			}
		}
		open = append(open, w.rest.open...)
	}
	err := decodeRunBlock(append(open, w.tail[:w.tailLen]...), out)
	out.Sort()
	return err
}
