package prom

import (
	"math"

	"github.com/weftdb/weft/pkg/gts"
)

// Micros returns a time of Prometheus as one of Weft, or the nearest and false.
func Micros(millis int64) (int64, bool) {
	if millis > math.MaxInt64/1000 {
		return math.MaxInt64, false
	} else if millis < math.MinInt64/1000 {
		return math.MinInt64, false
	}
	return millis * 1000, true
}

// Millis returns the time of Prometheus in which one of Weft lies.
func Millis(micros int64) int64 {
	if micros < 0 {
		return (micros+1)/1000 - 1
	}
	return int64(uint64(micros) / 1000)
}

// SpanOf returns the times of Weft that lie in those of Prometheus from first to last.
func SpanOf(first, last int64) gts.Span {
	var span gts.Span
	span.First, _ = Micros(first)
	span.Last, _ = Micros(last)
	span.Last, _ = gts.AddTime(span.Last, 999)
	return span
}

// SampleOf returns a stored value as that of a sample. Longs and booleans become doubles, and a text or a histogram is none.
func SampleOf(shape gts.Shape, bits uint64) (float64, bool) {
	kind := shape.Kind()
	if kind == gts.KindDouble {
		return math.Float64frombits(bits), true
	}
	return float64(int64(bits)), !kind.HasBytes()
}
