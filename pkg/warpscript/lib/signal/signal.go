// Package signal is WarpScript's functions that process signals.
package signal

import (
	"math"
	"slices"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// Family returns the functions.
func Family() ws.Family {
	return ws.Family{Name: "signal", Help: "Smoothing, transforms and patterns", Functions: slices.Concat(
		smoothers(), decompositions(), samplers(), fouriers(), wavelets(), warpings(), correlations(), patterns(), interpolators(),
	)}
}

// rounded ends an example that leaves a series, with its values to two decimals.
const rounded = " VALUES <% DROP 100 * ROUND 100.0 / %> LMAP"

// of starts an example with a series of those values, at the ticks from 0.
func of(values string) string { return "[] [] [] [] [ " + values + " ] MAKEGTS " }

// bucketed is of with a bucket for each value.
func bucketed(values string) string {
	return "[ " + of(values) + "bucketizer.last 0 1 0 ] BUCKETIZE 0 GET SORT "
}

// MeanDeviation returns the mean and the standard deviation of at least one number, with Bessel's correction if they are a sample.
func MeanDeviation(numbers []float64, sample bool) (mean, deviation float64) {
	if !slices.ContainsFunc(numbers, func(v float64) bool { return v != numbers[0] }) {
		return numbers[0], 0 // a sum would round
	}
	n := float64(len(numbers))
	for _, v := range numbers {
		mean += v
	}
	mean /= n
	for _, v := range numbers {
		deviation += (v - mean) * (v - mean)
	}
	if sample && n > 1 {
		n--
	}
	return mean, math.Sqrt(deviation / n)
}

// Standardize turns numbers into how many deviations each lies from their mean. Equal ones become 0.
func Standardize(numbers []float64) {
	mean, deviation := MeanDeviation(numbers, true)
	if deviation == 0 {
		deviation = 1
	}
	Rescale(numbers, mean, deviation)
}

// Rescale measures numbers from another origin, in another unit.
func Rescale(numbers []float64, origin, unit float64) {
	for i, v := range numbers {
		numbers[i] = (v - origin) / unit
	}
}

// Median returns the median of at least one number.
func Median(numbers []float64) float64 {
	sorted := slices.Clone(numbers)
	slices.Sort(sorted)
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// Doubles returns the items of a value that must be a list of numbers.
func Doubles(s *ws.Stack, v any, what string) []float64 {
	items := ws.As[*ws.List](s, v, what+" (LIST)").Items
	s.Alloc(len(items), 8)
	numbers := make([]float64, len(items))
	for i, item := range items {
		numbers[i] = s.AsDouble(item, what)
	}
	return numbers
}

// MustHoldDoubles fails the function unless the series has points, and they are doubles.
func MustHoldDoubles(s *ws.Stack, g *ws.Series) {
	if g.Kind != ws.Double || g.Len() == 0 {
		s.Failf("expects a series of doubles")
	}
}

// seriesOf returns a series of n doubles.
func seriesOf(md ws.Metadata, n int, point func(i int) (tick int64, value float64)) *ws.Series {
	g := &ws.Series{Metadata: md, Ticks: make([]int64, 0, n), Bits: make([]uint64, 0, n)}
	for i := range n {
		tick, value := point(i)
		g.Append(ws.NewPoint(tick, ws.DoubleScalar(value)))
	}
	return g
}
