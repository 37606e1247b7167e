package encoder

import (
	"slices"

	"github.com/weftdb/weft/pkg/gts"
)

// The most that a RunJoiner allocates at a time, unless one run needs more.
const (
	joinedBytes  = 8 << 10
	joinedBlocks = 128
)

// RunJoiner makes runs of what RunWriters hold, one after another. The runs share their allocations, and later appends to the
// writers do not change them.
type RunJoiner struct {
	// Span is the times that are wanted. Blocks outside it are left out.
	Span gts.Span

	// run is the one that is being made. Its capacity is the room for those to come, and so is that of bytes.
	run   Run
	bytes []byte
	// These are the sizes of the last allocations.
	blocksMade, bytesMade int
}

// Add adds the points of a writer to the run.
func (j *RunJoiner) Add(w *RunWriter) {
	var open []byte
	if w.rest != nil {
		for _, block := range w.rest.finished {
			j.addBlock(block)
		}
		open = w.rest.open
	}
	size := len(open) + int(w.tailLen)
	if size == 0 || (!w.trend.disordered && w.trend.last < j.Span.First) {
		return
	}
	if size > cap(j.bytes) {
		j.bytesMade = max(size, min(4*j.bytesMade, joinedBytes))
		j.bytes = make([]byte, 0, j.bytesMade)
	}
	copied := append(append(j.bytes, open...), w.tail[:w.tailLen]...)
	j.bytes = copied[size:]
	j.addBlock(RunBlock{Span: w.trend.spanOf(copied), Bytes: slices.Clip(copied)})
}

func (j *RunJoiner) addBlock(block RunBlock) {
	if !block.Span.Overlaps(j.Span) {
		return
	}
	if len(j.run) == cap(j.run) {
		j.blocksMade = max(1+2*len(j.run), min(4*j.blocksMade, joinedBlocks))
		j.run = append(make(Run, 0, j.blocksMade), j.run...)
	}
	j.run = append(j.run, block)
}

// Finish returns the run, which is nil if it is empty, and begins another.
func (j *RunJoiner) Finish() Run {
	if len(j.run) == 0 {
		return nil
	}
	run := slices.Clip(j.run)
	j.run = j.run[len(run):]
	return run
}
