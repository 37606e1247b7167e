package promengine

import (
	"math"

	"github.com/weftdb/weft/internal/base/kernel"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// stepValue is a value at the step with that index.
type stepValue struct {
	step  int64
	value float64
}

// row is the values of one series, the latest first. It has at least one.
type row struct {
	series int
	values []stepValue
}

// slider evaluates a window for one series after another as their blocks come, from the last step to the first.
// It holds only the samples that the steps still to come need.
type slider struct {
	window   *window
	function function

	// values is those of all its series so far. Each of ends says where one ends.
	values []stepValue
	ends   []seriesEnd
	rows   []row

	// current is the index of the series, and step that of its next step.
	current int
	step    int64
	samples samples
	// summarized is the blocks for which some of the samples stand in, the latest first.
	summarized []summarizedBlock
	// isInexact says that a sum which took in a summary is not finite, or has cancelled out so far that its rounding may show.
	isInexact bool
	stretch   stretch
	// At the last step so many samples were passed over, and so many were in the span. The next is likely to be the same.
	passed, spanned int
}

type seriesEnd struct{ series, end int }

// reset makes ready for a batch, and keeps the memory.
func (s *slider) reset(w *window, f function) {
	*s = slider{window: w, function: f, values: s.values[:0], ends: s.ends[:0], rows: s.rows[:0], samples: s.samples, current: -1, step: -1}
}

// add takes a block of a series, and reports whether older ones matter.
func (s *slider) add(series int, block *gts.Points) bool {
	s.moveTo(series)
	s.samples.prepend(block, s.window.call == nil)
	s.slide(prom.Millis(block.Times[0]))
	return s.step >= 0
}

func (s *slider) moveTo(series int) {
	if series != s.current {
		s.endSeries()
		s.current = series
		s.step = s.window.grid.steps - 1
	}
}

func (s *slider) held() int { return len(s.values) + s.samples.len() }

// slide evaluates the steps that it can, given that it has seen every sample after a time.
func (s *slider) slide(seenAfter int64) {
	w := s.window
	if w.ofNewest {
		seenAfter = math.MinInt64
	}
	times, values := s.samples.times[s.samples.from:], s.samples.values[s.samples.from:]
	for s.step >= 0 {
		at := w.grid.at(s.step)
		end := at - w.offset
		start := end - w.width

		kept := kernel.Cut(times, end+1, s.passed)
		s.passed = len(times) - kept
		times = times[:kept]
		if kept == 0 {
			break
		}
		if newest := times[kept-1]; newest <= start {
			s.step = min(s.step-1, w.grid.indexBy(newest+w.offset+w.width-1))
			continue
		}
		if start < seenAfter {
			break
		}

		first := kept - 1
		if !w.ofNewest {
			first = kernel.Cut(times, start+1, s.spanned)
		}
		s.spanned = kept - first
		s.stretch = stretch{step: at, times: times[first:], values: values[first:kept], count: s.spanned}
		s.evaluate()
		s.step--
	}
	s.samples.keepFirst(len(times))
}

// evaluate adds the value of the current step, from its stretch.
func (s *slider) evaluate() {
	if len(s.summarized) > 0 {
		s.countSummarized()
	}
	if value, ok := s.function(&s.stretch); ok {
		s.values = append(s.values, stepValue{step: s.step, value: value})
	}
}

func (s *slider) endSeries() {
	s.slide(math.MinInt64)
	s.ends = append(s.ends, seriesEnd{series: s.current, end: len(s.values)})
	s.samples.reset()
	s.summarized = s.summarized[:0]
}

// finish ends the last series, and sets rows to those that have values.
func (s *slider) finish() {
	s.endSeries()
	start := 0
	for _, e := range s.ends {
		if e.end > start {
			s.rows = append(s.rows, row{series: e.series, values: s.values[start:e.end]})
		}
		start = e.end
	}
}
