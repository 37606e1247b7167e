package promengine

import (
	"math"
	"slices"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/util/annotations"

	"github.com/weftdb/weft/internal/base/kernel"
)

// stretch is the samples in one step's span, which are not none.
type stretch struct {
	// step is the step's time.
	step   int64
	times  []int64
	values []float64
	// count is more than their number if some stand in for a block's.
	count int
}

// function makes a value of a stretch.
type function func(s *stretch) (value float64, ok bool)

// newFunction returns the window's, for one goroutine. It adds to notes what Prometheus has to say.
func (w *window) newFunction(notes *annotations.Annotations) function {
	if w.ofNewest {
		return func(s *stretch) (float64, bool) {
			newest := s.values[len(s.values)-1]
			return newest, !isStale(newest)
		}
	}
	switch w.call.Func.Name {
	case "sum_over_time":
		return summing(w.libraryFunction(notes), func(sum, lost, _ float64) float64 { return sum + lost })
	case "avg_over_time":
		return summing(w.libraryFunction(notes), func(sum, lost, count float64) float64 { return sum/count + lost/count })
	case "count_over_time":
		return func(s *stretch) (float64, bool) { return float64(s.count), true }
	case "max_over_time":
		return extreme(kernel.Max)
	case "min_over_time":
		return extreme(kernel.Min)
	case "rate":
		return w.extrapolating(counterRise, w.length.Seconds())
	case "increase":
		return w.extrapolating(counterRise, 1)
	case "delta":
		return w.extrapolating(gaugeChange, 1)
	}
	return w.libraryFunction(notes)
}

// libraryFunction returns the one that calls Prometheus's.
func (w *window) libraryFunction(notes *annotations.Annotations) function {
	call := promql.FunctionCalls[w.call.Func.Name]
	argument := make(promql.Matrix, 1)
	helper := &promql.EvalNodeHelper{Out: make(promql.Vector, 0, 1)}
	return func(s *stretch) (float64, bool) {
		argument[0].Floats = appendPoints(argument[0].Floats[:0], s.times, s.values)
		helper.Ts = s.step
		result, said := call(w.constants, argument, w.call.Args, helper)
		if len(said) > 0 {
			notes.Merge(said)
		}
		if len(result) == 0 {
			return 0, false
		}
		return result[0].F, true
	}
}

// summing returns a function of the samples' sum and of what that has lost to rounding. It leaves to another the sums that are not finite.
func summing(other function, result func(sum, lost, count float64) float64) function {
	return func(s *stretch) (float64, bool) {
		sum, lost := kernel.CompensatedSum(s.values)
		if math.IsNaN(lost) {
			return other(s)
		}
		return result(sum, lost, float64(s.count)), true
	}
}

// extreme returns a function for the greatest or the least sample. Of 0 and -0 that is the earlier.
func extreme(of func([]float64) float64) function {
	return func(s *stretch) (float64, bool) {
		v := of(s.values)
		if v == 0 {
			v = s.values[slices.Index(s.values, 0)]
		}
		return v, true
	}
}

// change returns by how much two or more values have changed, and for how many times their own length they could have done so before.
type change func(values []float64) (amount, reachBack float64)

func gaugeChange(values []float64) (amount, reachBack float64) {
	return values[len(values)-1] - values[0], math.Inf(1)
}

// counterRise takes each fall for a start from zero. A counter reaches back no further than to where it would have been zero.
func counterRise(values []float64) (amount, reachBack float64) {
	amount, reachBack = gaugeChange(values)
	before := values[0]
	for _, v := range values[1:] {
		if v < before {
			amount += before
		}
		before = v
	}
	if amount > 0 && values[0] >= 0 {
		reachBack = values[0] / amount
	}
	return amount, reachBack
}

// extrapolating returns a function for a change, scaled from the time that the samples cover to that of the span, and divided by a unit.
// A series whose sample at one end is a tenth later than its mean step would have it is taken to end there, half a step further.
func (w *window) extrapolating(measure change, unit float64) function {
	const millisInSecond, overdue = 1000, 1.1
	before := (w.length + w.selector.Offset).Milliseconds()
	return func(s *stretch) (float64, bool) {
		if s.count < 2 {
			return 0, false
		}
		first, last := s.times[0], s.times[len(s.times)-1]
		covered := float64(last-first) / millisInSecond
		meanStep := covered / float64(s.count-1)
		beyond := func(millis int64) float64 {
			if seconds := float64(millis) / millisInSecond; seconds < meanStep*overdue {
				return seconds
			}
			return meanStep / 2
		}
		amount, reachBack := measure(s.values)
		earlier, later := beyond(first-(s.step-before)), beyond(s.step-w.offset-last)
		if reach := covered * reachBack; reach < earlier {
			earlier = reach
		}
		return amount * ((covered + earlier + later) / covered / unit), true
	}
}
