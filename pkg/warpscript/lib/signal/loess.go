package signal

import (
	"math"
	"slices"
	"sort"

	ws "github.com/weftdb/weft/pkg/warpscript"
)

// mostDegree bounds the degree of a local regression.
const mostDegree = 9

// loess is Cleveland's local regression.
type loess struct {
	// bandwidth is how many of the nearest points a regression looks at.
	bandwidth, degree int
	// stride is how far apart regressions may be. What lies between two is interpolated.
	stride uint64
}

// samples is values at increasing ticks. trust, unless nil, weighs each.
type samples struct {
	ticks         []int64
	values, trust []float64
}

func distance(a, b int64) uint64 { return uint64(max(a, b) - min(a, b)) }

// smooth returns the estimates at some increasing ticks.
func (l loess) smooth(s *ws.Stack, data samples, at []int64) []float64 {
	out, r := make([]float64, len(at)), regression{Stack: s, loess: l, samples: data}
	out[0] = r.estimate(at[0])
	for from, to := 0, 1; to < len(at); from, to = to, to+1 {
		for to+1 < len(at) && distance(at[from], at[to+1]) <= l.stride {
			to++
		}
		out[to] = r.estimate(at[to])
		for i := from + 1; i < to; i++ {
			share := float64(distance(at[from], at[i])) / float64(distance(at[from], at[to]))
			out[i] = share*out[to] + (1-share)*out[from]
		}
	}
	return out
}

type regression struct {
	*ws.Stack
	loess
	samples
	polynomials     Polynomials
	xs, ys, weights []float64
}

func (r *regression) estimate(tick int64) float64 {
	n := min(r.bandwidth, len(r.ticks))
	first := sort.Search(len(r.ticks)-n, func(i int) bool {
		return r.ticks[i+n] >= tick && (r.ticks[i] >= tick || distance(r.ticks[i], tick) <= distance(r.ticks[i+n], tick))
	})
	reach := float64(max(distance(r.ticks[first], tick), distance(r.ticks[first+n-1], tick))) * float64(r.bandwidth) / float64(n)
	if reach == 0 {
		return r.values[first]
	}
	r.xs, r.ys, r.weights = r.xs[:0], r.ys[:0], r.weights[:0]
	for i := first; i < first+n; i++ {
		x := float64(distance(r.ticks[i], tick)) / reach
		weight := 1 - x*x*x
		if weight *= weight * weight; r.trust != nil {
			weight *= r.trust[i]
		}
		if r.ticks[i] < tick {
			x = -x
		}
		if weight > 0 {
			r.xs, r.ys, r.weights = append(r.xs, x), append(r.ys, r.values[i]), append(r.weights, weight)
		}
	}
	if len(r.xs) == 0 { // the neighbours are all at the edge, where the kernel is 0
		r.Tick()
		mean, _ := MeanDeviation(r.values[first:first+n], false)
		return mean
	}
	return r.polynomials.Fit(r.Stack, r.xs, r.ys, r.weights, min(r.degree, len(r.xs)-1))[0]
}

// trustOf turns residuals into bisquare weights. None is 0, so that a regression among outliers alone still has an answer.
func trustOf(residuals []float64) []float64 {
	for i, r := range residuals {
		residuals[i] = math.Abs(r)
	}
	limit, trust := 6*Median(residuals), slices.Repeat([]float64{1}, len(residuals))
	for i, r := range residuals {
		if u := r / limit; limit > 0 && u >= 1 {
			trust[i] = 1e-6
		} else if limit > 0 {
			trust[i] = (1 - u*u) * (1 - u*u)
		}
	}
	return trust
}
