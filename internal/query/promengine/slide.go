package promengine

import (
	"math"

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
	window *window
	kernel kernel

	// values is those of all its series so far. Each of ends says where one ends.
	values []stepValue
	ends   []seriesEnd

	// current is the index of the series, and step that of its next step.
	current int
	step    int64
	samples samples
	// At the last step so many samples were passed over, and so many were in the span. The next is likely to be the same.
	passed, spanned int
}

type seriesEnd struct{ series, end int }

func newSlider(w *window, k kernel) *slider {
	return &slider{window: w, kernel: k, current: -1, step: -1}
}

// add takes a block of a series, and reports whether older ones matter.
func (s *slider) add(series int, block *gts.Points) bool {
	if series != s.current {
		s.endSeries()
		s.current = series
		s.step = s.window.grid.steps - 1
	}
	s.samples.prepend(block, s.window.call == nil)
	s.slide(prom.Millis(block.Times[0]))
	return s.step >= 0
}

func (s *slider) held() int { return len(s.values) + len(s.samples.all()) }

// slide evaluates the steps that it can, given that it has seen every sample after a time.
func (s *slider) slide(seenAfter int64) {
	w := s.window
	if w.takesNewest() {
		seenAfter = math.MinInt64
	}
	for s.step >= 0 {
		at := w.grid.at(s.step)
		end := at - w.offset
		start := end - w.width

		all := s.samples.all()
		s.passed = countAfter(all, end, s.passed)
		all = all[:len(all)-s.passed]
		s.samples.keepFirst(len(all))
		if len(all) == 0 {
			return
		}
		if newest := all[len(all)-1].T; newest <= start {
			s.step = min(s.step-1, w.grid.indexBy(newest+w.offset+w.width-1))
			continue
		}
		if start < seenAfter {
			return
		}

		s.spanned = countAfter(all, start, s.spanned)
		if value, ok := s.kernel(all[len(all)-s.spanned:], at); ok {
			s.values = append(s.values, stepValue{step: s.step, value: value})
		}
		s.step--
	}
}

func (s *slider) endSeries() {
	s.slide(math.MinInt64)
	s.ends = append(s.ends, seriesEnd{series: s.current, end: len(s.values)})
	s.samples.reset()
}

// rows ends the last series, and returns those that have values.
func (s *slider) rows() []row {
	s.endSeries()
	rows := make([]row, 0, len(s.ends))
	start := 0
	for _, e := range s.ends {
		if e.end > start {
			rows = append(rows, row{series: e.series, values: s.values[start:e.end]})
		}
		start = e.end
	}
	return rows
}
