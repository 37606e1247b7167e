package promengine

import (
	"time"

	"github.com/prometheus/prometheus/promql"
	"github.com/prometheus/prometheus/promql/parser"
	"github.com/prometheus/prometheus/schema"

	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/pkg/gts"
)

// window is an expression whose value for a series at a step is made of that series' samples in a span before the step.
type window struct {
	selector *parser.VectorSelector
	grid     grid
	// The span ends offset before the step. It is width long, and its start is not part of it.
	offset, width int64
	// length is the range as it was written.
	length time.Duration
	// ofNewest says that the value is that of the span's newest sample.
	ofNewest bool
	// call is nil for a plain selector. constants are its arguments other than the range.
	call      *parser.Call
	constants []promql.Vector
}

// windowOf returns an expression as a window, or nil if it is none.
func windowOf(e parser.Expr, g grid, lookback int64) *window {
	w := &window{grid: g, width: lookback}
	switch e := e.(type) {
	case *parser.VectorSelector:
		w.selector = e
	case *parser.Call:
		if !isOfOneRange(e.Func.Name) || !w.takeArguments(e) {
			return nil
		}
	default:
		return nil
	}
	if w.selector.Timestamp != nil || w.selector.Anchored || w.selector.Smoothed {
		return nil
	}
	w.selector.Offset = w.selector.OriginalOffset // where the functions look for it
	w.offset = w.selector.Offset.Milliseconds()
	w.ofNewest = w.call == nil || w.isCallOf("last_over_time")
	return w
}

// isOfOneRange reports whether a function needs no more than one series' samples in one range, and cannot fail.
func isOfOneRange(function string) bool {
	switch function {
	case "rate", "increase", "delta", "irate", "idelta", "deriv", "predict_linear", "resets", "changes",
		"sum_over_time", "avg_over_time", "min_over_time", "max_over_time", "count_over_time", "first_over_time", "last_over_time",
		"present_over_time", "stddev_over_time", "stdvar_over_time", "quantile_over_time":
		return true
	}
	return false
}

// takeArguments reports whether those of a call are a range selector and numbers.
func (w *window) takeArguments(call *parser.Call) bool {
	w.call = call
	for _, argument := range call.Args {
		switch argument := argument.(type) {
		case *parser.MatrixSelector:
			w.selector = argument.VectorSelector.(*parser.VectorSelector)
			w.length = argument.Range
			w.width = w.length.Milliseconds()
		case *parser.NumberLiteral:
			w.constants = append(w.constants, promql.Vector{{F: argument.Val}})
		default:
			return false
		}
	}
	return true
}

// span returns the times that any step needs.
func (w *window) span() gts.Span {
	return prom.SpanOf(w.grid.first-w.offset-w.width+1, w.grid.last()-w.offset)
}

func (w *window) isCallOf(function string) bool { return w.call != nil && w.call.Func.Name == function }

// keepsName reports whether the result has the series' name, and the type and unit that go with it.
func (w *window) keepsName() bool { return w.ofNewest || w.isCallOf("first_over_time") }

// filter returns that of the labels which the result has.
func (w *window) filter() labelFilter {
	if w.keepsName() {
		return nil
	}
	return isNoMetadata
}

// isNoMetadata is the filter that drops a metric's name, and the type and unit that go with it.
func isNoMetadata(key string) bool { return !schema.IsMetadataLabel(key) }
