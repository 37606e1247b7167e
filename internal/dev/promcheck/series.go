package promcheck

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/prometheus/prometheus/model/labels"
	"github.com/prometheus/prometheus/promql"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/pkg/gts"
)

// The series cover two hours, in milliseconds, across the end of a row.
const (
	length = 2 * 3600 * 1000
	origin = 2800*7*24*3600*1000 - length/2
)

// series is one as it should be stored.
type series struct {
	class  string
	labels gts.Labels
	values map[int64]gts.Value
	// next gives the value after the last.
	next func() gts.Value
	// isDense says that it has many points and few accidents, so that most of its blocks have summaries that a query can use.
	isDense bool
}

// rarity returns in how many of its points an accident comes once, if it does so in so many of another series'.
func (s *series) rarity(usual int) int {
	if s.isDense {
		return 50 * usual
	}
	return usual
}

// load writes random series, with gaps, resets, stale markers, deletes and late points, of which some are packed and some in heads.
// It returns them as Prometheus would hold them.
func load(u suite.User, r *rand.Rand) promql.Matrix {
	all := randomSeries(r)
	var late []byte
	for half := range int64(2) {
		lines := late
		late = nil
		for _, s := range all {
			for _, t := range s.randomTimes(r, origin+half*length/2) {
				if half == 0 && r.IntN(s.rarity(30)) == 0 {
					late = s.add(late, r, t)
				} else {
					lines = s.add(lines, r, t)
				}
			}
		}
		u.Write(string(lines))
		if half == 0 {
			u.Compact()
		}
	}
	for range 8 {
		s := gtstest.Pick(r, all...)
		first := origin + r.Int64N(length)
		span := gts.Span{First: first, Last: first + r.Int64N(length/8)}
		u.Delete(string(gts.AppendName(nil, s.class, s.labels)), gts.Span{First: span.First * 1000, Last: span.Last * 1000})
		maps.DeleteFunc(s.values, func(t int64, _ gts.Value) bool { return span.Contains(t) })
	}

	var matrix promql.Matrix
	for _, s := range all {
		matrix = append(matrix, s.forPrometheus())
	}
	slices.SortFunc(matrix, byLabels)
	return matrix
}

func randomSeries(r *rand.Rand) (all []*series) {
	add := func(class string, next func() gts.Value, flat ...string) {
		all = append(all, &series{class: class, labels: gts.NewLabels(gts.FromFlat(flat)...), values: map[int64]gts.Value{}, next: next})
	}
	for i := range 20 {
		job, instance := fmt.Sprint("job", i%3), fmt.Sprint("host", i)
		add("requests_total", counter(r, 60), "job", job, "instance", instance)
		if i%4 > 0 {
			add("temperature", gauge(r, i%5 == 0), "job", job, "instance", instance, "Zone", fmt.Sprint("z", i%2))
		} else {
			add("temperature", gauge(r, false), "job", job, "instance", instance)
		}
	}
	for i := range 2 {
		for _, bound := range []string{"0.1", "1", "+Inf"} {
			add("latency_bucket", counter(r, 60), "job", "job0", "instance", fmt.Sprint("host", i), "le", bound)
		}
	}
	for i := range 5 {
		add("wait", histograms(r, i), "job", fmt.Sprint("job", i%2), "instance", fmt.Sprint("host", 30+i))
	}
	dense := len(all)
	add("requests_total", counter(r, 3000), "job", "job1", "instance", "host21")
	add("temperature", gauge(r, false), "job", "job2", "instance", "host21")
	for _, s := range all[dense:] {
		s.isDense = true
	}
	return all
}

// counter gives longs that rise, and start again about once in so many.
func counter(r *rand.Rand, resetEvery int) func() gts.Value {
	count := r.Int64N(1000)
	return func() gts.Value {
		if r.IntN(resetEvery) == 0 {
			count = 0
		}
		count += r.Int64N(50)
		return gts.Long(count)
	}
}

// gauge gives doubles that walk. A wild one also gives what is no number, or nearly none.
func gauge(r *rand.Rand, wild bool) func() gts.Value {
	level := r.NormFloat64() * 30
	return func() gts.Value {
		if wild && r.IntN(80) == 0 {
			return gts.Double(gtstest.Pick(r, math.NaN(), math.Inf(1), math.Inf(-1), 0))
		}
		level += r.NormFloat64()
		return gts.Double(math.Round(level*100) / 100)
	}
}

// randomTimes returns those of half the length, from a start on: even or not, close or far apart, and with gaps.
func (s *series) randomTimes(r *rand.Rand, start int64) (times []int64) {
	step := gtstest.Pick[int64](r, 2_000, 15_000, 15_000, 15_000, 60_000, 60_000, 60_000, 400_000)
	jitter := gtstest.Pick[int64](r, 1, 500)
	if s.isDense {
		step = 500
	}
	for t := start; t < start+length/2; t += step {
		if r.Int64N(length) < 2*step {
			t += step * r.Int64N(900_000/step+1)
			continue
		}
		times = append(times, t+r.Int64N(jitter))
	}
	return times
}

// add gives the series a point, and appends its line.
func (s *series) add(lines []byte, r *rand.Rand, millis int64) []byte {
	value := s.next()
	if r.IntN(s.rarity(100)) == 0 {
		value = gts.Value{Kind: gts.KindDouble, Bits: gts.StaleBits}
	}
	s.values[millis] = value
	point := gts.Point{Time: millis * 1000, Value: value}
	return point.AppendExactLine(lines, gts.AppendName(nil, s.class, s.labels))
}

func (s *series) forPrometheus() promql.Series {
	named := map[string]string{"__name__": s.class}
	for _, l := range s.labels {
		named[l.Key] = l.Value
	}
	converted := promql.Series{Metric: labels.FromMap(named)}
	for _, t := range slices.Sorted(maps.Keys(s.values)) {
		value := s.values[t]
		if value.Kind == gts.KindHistogram {
			converted.Histograms = append(converted.Histograms, promql.HPoint{T: t, H: histogramForPrometheus(value)})
			continue
		}
		sample := promql.FPoint{T: t, F: math.Float64frombits(value.Bits)}
		if value.Kind == gts.KindLong {
			sample.F = float64(int64(value.Bits))
		}
		converted.Floats = append(converted.Floats, sample)
	}
	return converted
}
