package promengine

import (
	"math"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/util/annotations"
)

// kernel makes a value of the samples in a step's span, which are not none.
type kernel func(samples []promql.FPoint, step int64) (value float64, ok bool)

// newKernel returns one for one goroutine, which adds to notes what the function has to say.
func (w *window) newKernel(notes *annotations.Annotations) kernel {
	if w.takesNewest() {
		return func(samples []promql.FPoint, _ int64) (float64, bool) {
			newest := samples[len(samples)-1].F
			return newest, !isStale(newest)
		}
	}
	ofRecord := w.libraryKernel(notes)
	switch w.call.Func.Name {
	case "sum_over_time":
		return summing(ofRecord, func(sum, lost, _ float64) float64 { return sum + lost })
	case "avg_over_time":
		return summing(ofRecord, func(sum, lost, count float64) float64 { return sum/count + lost/count })
	case "max_over_time":
		return extreme(1)
	case "min_over_time":
		return extreme(-1)
	}
	return ofRecord
}

// libraryKernel returns the one that calls Prometheus's function.
func (w *window) libraryKernel(notes *annotations.Annotations) kernel {
	function := promql.FunctionCalls[w.call.Func.Name]
	argument := make(promql.Matrix, 1)
	helper := &promql.EvalNodeHelper{Out: make(promql.Vector, 0, 1)}
	return func(samples []promql.FPoint, step int64) (float64, bool) {
		argument[0].Floats = samples
		helper.Ts = step
		result, said := function(w.constants, argument, w.call.Args, helper)
		if len(said) > 0 {
			notes.Merge(said)
		}
		if len(result) == 0 {
			return 0, false
		}
		return result[0].F, true
	}
}

// summing returns a kernel that adds up the samples, and beside them what each addition loses to rounding. Knuth's TwoSum finds that
// without a branch. It leaves to another kernel the sums that are not finite.
func summing(other kernel, result func(sum, lost, count float64) float64) kernel {
	return func(samples []promql.FPoint, step int64) (float64, bool) {
		var sum, lost float64
		for i := range samples {
			v := samples[i].F
			next := sum + v
			added := next - sum
			lost += (sum - (next - added)) + (v - added)
			sum = next
		}
		if math.IsNaN(lost) {
			return other(samples, step)
		}
		return result(sum, lost, float64(len(samples))), true
	}
}

// extreme returns a kernel for the greatest sample, or with a sign of -1 the least. That is a NaN only if all are.
func extreme(sign float64) kernel {
	return func(samples []promql.FPoint, _ int64) (float64, bool) {
		for len(samples) > 1 && math.IsNaN(samples[0].F) {
			samples = samples[1:]
		}
		greatest := sign * samples[0].F
		for i := range samples {
			if v := sign * samples[i].F; v > greatest {
				greatest = v
			}
		}
		return sign * greatest, true
	}
}
