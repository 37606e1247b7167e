package signal

import (
	"math"
	"slices"
	"strings"

	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib/series"
)

func decompositions() []ws.Function {
	return []ws.Function{{
		Name: "STL", Signature: "GTS|LIST parameters:MAP → LIST",
		Help: "Decomposes a bucketized series into [ seasonal trend ] by local regressions. PERIOD is the buckets in a season. PRECISION and ROBUSTNESS count the inner " +
			"and outer rounds, and ROBUST true makes them 1 and 15. BANDWIDTH, DEGREE and SPEED set every regression, or with _S, _L, _T or _P that of the seasons, " +
			"the low-pass filter, the trend or a last smoothing of the seasons. A negative BANDWIDTH_S makes every season the same.",
		Example: bucketed("1 5 1 5 1 5 1 5") + "{ 'PERIOD' 2 } STL 0 GET" + rounded, Gives: "[[-2.0,2.0,-2.0,2.0,-2.0,2.0,-2.0,2.0]]", Run: stl,
	}}
}

// STL is the seasonal-trend decomposition of Cleveland, Cleveland, McRae and Terpenning (1990).
type STL struct {
	period, inner, outer           int
	seasons, lowPass, trend, after loess
}

// NewSTL reads the parameters that are given in full, such as BANDWIDTH_S. That one is by default seasonalBandwidth.
func NewSTL(s *ws.Stack, parameters *ws.Map, period, seasonalBandwidth int) *STL {
	get := func(key string, absent, least int) int {
		v := int64(absent)
		if given := parameters.Value(key); given != nil {
			if v = s.AsLong(given, key); v < int64(least) || v > math.MaxInt32 {
				s.Failf("expects %s from %d to %d, and got %d", key, least, math.MaxInt32, v)
			}
		}
		return int(v)
	}
	smoother := func(suffix string, bandwidth, least, degree int) loess {
		bandwidth = get("BANDWIDTH"+suffix, bandwidth, least)
		return loess{bandwidth, get("DEGREE"+suffix, degree, 0), uint64(1 + get("SPEED"+suffix, max(0, bandwidth/10), 0))}
	}
	// The paper rounds the default bandwidths up to odd numbers. This is what Warp 10 does in its place.
	widened := func(n int) int {
		if n == 2 || n == 3 {
			return n
		}
		return max(1, n+1)
	}
	d := &STL{period: period, inner: 2, seasons: smoother("_S", seasonalBandwidth, math.MinInt32, 1)}
	if robust := parameters.Value("ROBUST"); robust != nil && ws.As[bool](s, robust, "ROBUST to be a boolean") {
		d.inner, d.outer = 1, 15
	}
	if period < 2 || d.seasons.bandwidth == 0 {
		s.Failf("expects a PERIOD of at least 2, and a BANDWIDTH_S other than 0")
	}
	d.inner, d.outer = get("PRECISION", d.inner, 1), get("ROBUSTNESS", d.outer, 0)
	d.lowPass, d.after = smoother("_L", widened(period), 1, 1), smoother("_P", 0, 0, 2)
	d.trend = smoother("_T", widened(int(math.Ceil(1.5*float64(period)/(1-1.5/float64(d.seasons.bandwidth))))), 1, 1)
	d.lowPass.check(s)
	if d.trend.check(s); d.after.bandwidth > 0 {
		d.after.check(s)
	}
	return d
}

func stl(s *ws.Stack) {
	given, parameters := s.Map("parameters"), ws.NewMap()
	suffixes := []string{"_S", "_L", "_T", "_P"}
	for _, e := range given.Entries() {
		key := ws.As[string](s, e.Key, "parameters whose names are strings")
		stem, suffix, suffixed := strings.Cut(key, "_")
		shared := slices.Contains([]string{"BANDWIDTH", "DEGREE", "SPEED"}, stem)
		if known := slices.Contains([]string{"PERIOD", "PRECISION", "ROBUSTNESS", "ROBUST"}, key); !known && (!shared || (suffixed && !slices.Contains(suffixes, "_"+suffix))) {
			s.Expect("the name of a parameter", key)
		} else if key != "ROBUST" {
			ws.As[int64](s, e.Value, key+" to be a long")
		}
		parameters.Put(key, e.Value)
		for _, suffix := range suffixes {
			if given.Value(key+suffix) == nil {
				parameters.Put(key+suffix, e.Value)
			}
		}
	}
	d := NewSTL(s, parameters, int(min(ws.As[int64](s, given.Value("PERIOD"), "a PERIOD"), math.MaxInt32)), 7)
	s.EachSeries(func(g *ws.Series) any {
		seasonal, trend := d.Decompose(s, g)
		ticks, prefix := steps(len(trend), series.FirstTick(g), g.Buckets.Span), ""
		if g.Class != "" {
			prefix = g.Class + "_"
		}
		seasons, rest := resampled(g, ticks, seasonal), resampled(g, ticks, trend)
		seasons = series.Where(seasons, func(i int) bool { return !math.IsNaN(seasonal[i]) })
		seasons.Class, rest.Class = prefix+"seasonal", prefix+"trend"
		return ws.NewList(seasons, rest)
	})
}

// Decompose sorts a series, and returns both parts for each of its buckets. The first is NaN where no season has a point.
func (d *STL) Decompose(s *ws.Stack, g *ws.Series) (seasonal, trend []float64) {
	series.MustBeBucketized(s, g)
	data, n := samplesOf(s, g), int(g.Buckets.Count)
	s.Alloc(n, 8)
	s.Fit(128 * (n + d.period))
	data.ticks = make([]int64, g.Len())
	for i, tick := range g.Ticks {
		bucket, ok := series.BucketOf(g.Buckets, tick)
		if data.ticks[i] = int64(bucket); !ok {
			s.Failf("is given a point at tick %d, where no bucket ends", tick)
		}
	}
	buckets := steps(n, 0, 1)
	smooth := func(l loess, data samples) []float64 {
		l.bandwidth = min(l.bandwidth, n)
		return l.smooth(s, data, buckets)
	}
	without := func(parts ...[]float64) samples {
		rest := samples{data.ticks, slices.Clone(data.values), data.trust}
		for _, part := range parts {
			for i, bucket := range data.ticks {
				rest.values[i] -= part[bucket]
			}
		}
		return rest
	}
	trend = make([]float64, n)
	for round := 0; round <= d.outer; round++ {
		if round > 0 {
			data.trust = trustOf(without(seasonal, trend).values)
		}
		for range d.inner {
			cycles := d.smoothCycles(s, without(trend), n)
			level := smooth(d.lowPass, samples{ticks: buckets, values: movingMean(movingMean(movingMean(cycles, d.period), d.period), 3)})
			seasonal = cycles[d.period:][:n]
			for i := range seasonal {
				seasonal[i] -= level[i]
			}
			trend = smooth(d.trend, without(seasonal))
		}
	}
	if d.after.bandwidth > 0 {
		var known samples
		for i, v := range seasonal {
			if !math.IsNaN(v) {
				known.ticks, known.values = append(known.ticks, int64(i)), append(known.values, v)
			}
		}
		if len(known.ticks) > 0 {
			seasonal = smooth(d.after, known)
		}
	}
	return seasonal, trend
}

// smoothCycles smooths, apart, the points of each place in the season. Its result reaches a period beyond either end of the n buckets.
func (d *STL) smoothCycles(s *ws.Stack, data samples, n int) []float64 {
	cycles := make([]samples, min(d.period, n))
	for i, bucket := range data.ticks {
		c := &cycles[int(bucket)%d.period]
		if data.trust != nil && len(data.ticks) == n {
			// Warp 10 weighs every cycle by the newest bucket's, read backward. Its results depend on that.
			c.trust = append(c.trust, data.trust[n-1-len(c.ticks)*d.period])
		} else if data.trust != nil {
			c.trust = append(c.trust, data.trust[i])
		}
		c.ticks, c.values = append(c.ticks, bucket/int64(d.period)), append(c.values, data.values[i])
	}
	out := slices.Repeat([]float64{math.NaN()}, n+2*d.period)
	for place, c := range cycles {
		if s.Tick(); len(c.ticks) == 0 {
			continue
		}
		var smooth []float64
		if seasons := (len(out)-1-place)/d.period + 1; d.seasons.bandwidth < 0 {
			mean, _ := MeanDeviation(c.values, false)
			smooth = slices.Repeat([]float64{mean}, seasons)
		} else {
			smooth = d.seasons.smooth(s, c, steps(seasons, -1, 1))
		}
		for i, v := range smooth {
			out[place+i*d.period] = v
		}
	}
	return out
}

// movingMean returns the mean of each stretch of a width, in which a NaN is a gap.
func movingMean(values []float64, width int) []float64 {
	out, sum, count := make([]float64, 0, len(values)), 0.0, 0.0
	for i, v := range values {
		if !math.IsNaN(v) {
			sum, count = sum+v, count+1
		}
		if i >= width-1 {
			if out = append(out, sum/count); !math.IsNaN(values[i-width+1]) {
				sum, count = sum-values[i-width+1], count-1
			}
		}
	}
	return out
}
