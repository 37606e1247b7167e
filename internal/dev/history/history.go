// Package history records what clients asked and what was acknowledged, and holds each read against Weft's promises.
package history

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/weftdb/weft/pkg/gts"
)

// The kinds of violation.
const (
	Lost         = "acknowledged point lost"
	CameBack     = "deleted point back"
	Stale        = "stale read"
	Invented     = "point never written"
	Unlisted     = "points without a listed series"
	FalseReceipt = "false receipt"
)

const never = math.MaxInt64

// Op is a write of one value to some timestamps of a series, or a delete of a span.
type Op struct {
	// Times is nil for a delete.
	Times []int64
	Span  gts.Span
	// Lingers says that it may take effect even after a restart, as an erasure does.
	Lingers bool
	// Value is unique, and is also when it was invoked.
	Value int64
	// It took effect before acked. If that is never, it may have, before ended.
	acked, ended int64
}

func (o *Op) touches(t int64) bool {
	return slices.Contains(o.Times, t) || (o.Times == nil && o.Span.Contains(t))
}

// History is safe for concurrent use. The zero value is empty. Its clock counts its own calls.
type History struct {
	mu         sync.Mutex
	clock      int64
	series     map[string][]*Op
	violations map[string][]string
	acked      int
	reads      int
}

// Now returns the time, for a read that is about to begin.
func (h *History) Now() int64 {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clock++
	return h.clock
}

// Invoke records an op that is about to be sent.
func (h *History) Invoke(series string, op Op) *Op {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.clock++; h.series == nil {
		h.series = map[string][]*Op{}
	}
	op.Value, op.acked, op.ended = h.clock, never, never
	h.series[series] = append(h.series[series], &op)
	return &op
}

// Acknowledge records that ops were.
func (h *History) Acknowledge(ops ...*Op) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clock++
	for _, op := range ops {
		op.acked, op.ended, h.acked = h.clock, h.clock, h.acked+1
	}
}

// Settle records that nothing is in flight any more, as after a standalone server's crash.
func (h *History) Settle() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.clock++
	for _, ops := range h.series {
		for _, op := range ops {
			if !op.Lingers {
				op.ended = min(op.ended, h.clock)
			}
		}
	}
}

// Check checks a read of a whole series that began at a time. points holds its values by timestamp.
func (h *History) Check(series string, began int64, points map[int64]int64) {
	h.CheckWithin(series, gts.AllTime(), began, points)
}

// CheckWithin is Check for a read of a span.
//
// What it shows for a timestamp must be the effect of an op that may have come last: one that had not ended
// before the latest of the ops acknowledged before the read was even invoked.
func (h *History) CheckWithin(series string, span gts.Span, began int64, points map[int64]int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.reads++
	ops, times := h.series[series], map[int64]bool{}
	for t := range points {
		times[t] = true
	}
	for _, op := range ops {
		for _, t := range op.Times {
			if span.Contains(t) {
				times[t] = true
			}
		}
	}
	for t := range times {
		value, present := points[t]
		latest := &Op{}
		for _, op := range ops {
			if op.touches(t) && op.acked < began {
				latest = op
			}
		}
		explains := func(op *Op) bool {
			return op.touches(t) && (op.Times != nil) == present && (!present || op.Value == value)
		}
		kind := Stale
		switch {
		case !present && latest.Times == nil, slices.ContainsFunc(ops, func(op *Op) bool { return explains(op) && op.ended > latest.Value }):
			continue
		case !present:
			kind = Lost
		case !slices.ContainsFunc(ops, explains):
			kind = Invented
		case latest.Times == nil:
			kind = CameBack
		}
		h.report(kind, fmt.Sprintf("%s at %d: the read begun at %d gave %d (present: %v) after %+v", series, t, began, value, present, *latest))
	}
}

// Report records a violation that was found otherwise.
func (h *History) Report(kind, detail string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.report(kind, detail)
}

func (h *History) report(kind, detail string) {
	if h.violations == nil {
		h.violations = map[string][]string{}
	}
	h.violations[kind] = append(h.violations[kind], detail+", seen at "+time.Now().Format("15:04:05.000"))
}

// Violations returns a line for each kind that was seen, with its count and its first case.
func (h *History) Violations() (lines []string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for kind, all := range h.violations {
		lines = append(lines, fmt.Sprintf("%s: %d, such as %s", kind, len(all), all[0]))
	}
	slices.Sort(lines)
	return lines
}

// Counts returns how many ops were acknowledged and how many reads were checked.
func (h *History) Counts() (acknowledged, reads int) {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.acked, h.reads
}
