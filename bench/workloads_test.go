package bench

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
)

const (
	requestPoints = 10_000
	stepTime      = 10 * time.Second
	// podSteps is how many steps a pod keeps its name for.
	podSteps = 10
)

// row is one host's fields at one time.
type row struct {
	measurement string
	tags        [][2]string
	keys        []string
	// values are decimal; one with a point is a float.
	values []string
	time   time.Time
}

// workload gives rows step by step, the same each time.
type workload struct {
	name                 string
	hosts, fields, steps int
	start                time.Time
	// late, unless zero, is how long after its step a row may be. The hosts then come in a new order at each step.
	late time.Duration
	rows func(yield func(*row) bool)
}

func (w *workload) points() int { return w.hosts * w.fields * w.steps }

// first returns the first row.
func (w *workload) first() (first *row) {
	w.rows(func(r *row) bool {
		first = r
		return false
	})
	return first
}

func (w *workload) end() time.Time { return w.start.Add(time.Duration(w.steps-1)*stepTime + w.late) }

// generated ends a little before now, since VictoriaMetrics keeps a month by default and takes nothing from the future.
func generated(name string, hosts, fields, steps int, host func(r *rand.Rand, id int) (*row, func())) *workload {
	w := &workload{name: name, hosts: hosts, fields: fields, steps: steps}
	w.start = time.Now().Add(-time.Duration(steps)*stepTime - time.Hour).Truncate(time.Hour)
	w.rows = func(yield func(*row) bool) {
		r := gtstest.Rand(1)
		rows, advance := make([]*row, hosts), make([]func(), hosts)
		for id := range hosts {
			rows[id], advance[id] = host(r, id)
		}
		order := make([]int, hosts)
		for id := range order {
			order[id] = id
		}
		for step := range steps {
			if w.late > 0 {
				r.Shuffle(hosts, func(i, j int) { order[i], order[j] = order[j], order[i] })
			}
			for _, id := range order {
				advance[id]()
				current := rows[id]
				current.time = w.start.Add(time.Duration(step) * stepTime)
				if w.late > 0 {
					current.time = current.time.Add(time.Duration(r.Int64N(w.late.Milliseconds()+1)) * time.Millisecond)
				}
				if !yield(current) {
					return
				}
			}
		}
	}
	return w
}

// devops is hosts with 10 tags and 10 integer random walks in 0..100.
func devops(hosts, steps int) *workload {
	keys := strings.Fields("usage_user usage_system usage_idle usage_nice usage_iowait usage_irq usage_softirq usage_steal usage_guest usage_guest_nice")
	return generated("devops", hosts, len(keys), steps, func(r *rand.Rand, id int) (*row, func()) {
		region := gtstest.Pick(r, "us-east-1", "us-west-2", "eu-west-1", "eu-central-1", "ap-southeast-2", "sa-east-1")
		out := &row{measurement: "cpu", keys: keys, values: make([]string, len(keys)), tags: [][2]string{
			{"hostname", fmt.Sprint("host_", id)}, {"region", region}, {"datacenter", region + gtstest.Pick(r, "a", "b", "c")},
			{"rack", fmt.Sprint(r.IntN(100))}, {"os", gtstest.Pick(r, "Ubuntu22.04LTS", "Ubuntu24.04LTS", "Debian12")}, {"arch", gtstest.Pick(r, "x64", "arm64")},
			{"team", gtstest.Pick(r, "SF", "NYC", "LON", "CHI")}, {"service", fmt.Sprint(r.IntN(20))}, {"service_version", fmt.Sprint(r.IntN(2))},
			{"service_environment", gtstest.Pick(r, "production", "staging", "test")},
		}}
		walks := make([]float64, len(keys))
		for i := range walks {
			walks[i] = 100 * r.Float64()
		}
		return out, func() {
			for i := range walks {
				walks[i] = min(100, max(0, walks[i]+r.NormFloat64()))
				out.values[i] = strconv.Itoa(int(walks[i]))
			}
		}
	})
}

// fleet is hosts with 2 tags and 50 fields: a third counters, a third two-decimal gauges, a third nearly constant.
func fleet(hosts, steps int) *workload {
	var keys []string
	for i := range 50 {
		keys = append(keys, fmt.Sprintf("%s_%02d", []string{"counter", "gauge", "state"}[i%3], i))
	}
	return generated("fleet", hosts, len(keys), steps, func(r *rand.Rand, id int) (*row, func()) {
		out := &row{measurement: "device", keys: keys, values: make([]string, len(keys)), tags: [][2]string{{"host", fmt.Sprint("d", id)}, {"site", fmt.Sprint("s", id%50)}}}
		levels := make([]int, len(keys))
		for i := range levels {
			levels[i] = r.IntN([]int{1e6, 1e4, 100}[i%3])
		}
		return out, func() {
			for i := range levels {
				switch {
				case i%3 == 0:
					levels[i] += r.IntN(1000)
				case i%3 == 1:
					levels[i] += int(math.Round(50 * r.NormFloat64()))
				case r.IntN(100) == 0:
					levels[i] = r.IntN(100)
				}
				if out.values[i] = strconv.Itoa(levels[i]); i%3 == 1 {
					out.values[i] = strconv.FormatFloat(float64(levels[i])/100, 'f', 2, 64)
				}
			}
		}
	})
}

// sensors is hosts with 4 tags and 8 fields, which report in a new order at each step and up to 500 ms late.
// Two fields each are counters, one-decimal walks, 32-bit floats widened to 64, and multiples of 1/16.
func sensors(hosts, steps int) *workload {
	return reporting("sensors", hosts, steps, func(id, _ int) string { return fmt.Sprint("host_", id) })
}

// pods is sensors, but each host takes a new name every podSteps steps.
func pods(hosts, steps int) *workload {
	return reporting("pods", hosts, steps, func(id, step int) string { return fmt.Sprint("host_", step/podSteps*hosts+id) })
}

func reporting(name string, hosts, steps int, hostname func(id, step int) string) *workload {
	keys := strings.Fields("packets errors temperature humidity voltage current level angle")
	w := generated(name, hosts, len(keys), steps, func(r *rand.Rand, id int) (*row, func()) {
		out := &row{measurement: "sensor", keys: keys, values: make([]string, len(keys)), tags: [][2]string{
			{"hostname", ""}, {"region", gtstest.Pick(r, "us-east-1", "us-west-2", "eu-west-1", "eu-central-1", "ap-southeast-2", "sa-east-1")},
			{"site", fmt.Sprint("site_", r.IntN(200))}, {"model", gtstest.Pick(r, "ax100", "ax200", "bx10", "cx7")},
		}}
		counters := [2]int{r.IntN(1e6), r.IntN(1e3)}
		tenths := [2]int{100 + r.IntN(200), 200 + r.IntN(600)}
		floats := [2]float64{220 + 20*r.Float64(), 1 + 9*r.Float64()}
		sixteenths := [2]int{r.IntN(1600), r.IntN(5760)}
		step := 0
		return out, func() {
			out.tags[0][1] = hostname(id, step)
			step++
			for i := range 2 {
				counters[i] += r.IntN([]int{1000, 3}[i])
				tenths[i] += int(math.Round(2 * r.NormFloat64()))
				floats[i] += 0.05 * r.NormFloat64()
				sixteenths[i] += int(math.Round(4 * r.NormFloat64()))
				out.values[i] = strconv.Itoa(counters[i])
				out.values[2+i] = decimal(float64(tenths[i]) / 10)
				out.values[4+i] = decimal(float64(float32(floats[i])))
				out.values[6+i] = decimal(float64(sixteenths[i]) / 16)
			}
		}
	})
	w.late = 500 * time.Millisecond
	return w
}

// decimal returns the shortest text of a double that has a point.
func decimal(v float64) string {
	if v == math.Trunc(v) {
		return strconv.FormatFloat(v, 'f', 1, 64)
	}
	return strconv.FormatFloat(v, 'f', -1, 64)
}

// realData is the series of the Numenta Anomaly Benchmark, each with the last value of a repeated timestamp.
func realData(tb testing.TB) *workload {
	all := suite.RealSeries(tb)
	var rows []*row
	for _, name := range slices.Sorted(maps.Keys(all)) {
		last := map[int64]string{}
		for _, s := range all[name] {
			last[s.Time] = s.Value
		}
		for _, t := range slices.Sorted(maps.Keys(last)) {
			if file, ok := strings.CutPrefix(name, "nab."); ok {
				rows = append(rows, &row{"nab", [][2]string{{"file", file}}, []string{"value"}, []string{last[t]}, time.UnixMicro(t)})
			}
		}
	}
	return &workload{name: "real", hosts: 1, fields: 1, steps: len(rows), rows: slices.Values(rows)}
}

// bodies returns the workload as requests, in the format that write appends a row in.
func (w *workload) bodies(write func(dst []byte, r *row) []byte) [][]byte {
	return w.batches(requestPoints, write, slices.Clone)
}

// batches is bodies for requests of that many points. finish returns a request, in new memory, for its rows.
func (w *workload) batches(size int, write func(dst []byte, r *row) []byte, finish func(rows []byte) []byte) (all [][]byte) {
	var body []byte
	points := 0
	for r := range w.rows {
		if body, points = write(body, r), points+len(r.keys); points >= size {
			all, body, points = append(all, finish(body)), body[:0], 0
		}
	}
	if points > 0 {
		all = append(all, finish(body))
	}
	return all
}

func (r *row) joinTags(between string) string {
	var pairs []string
	for _, tag := range r.tags {
		pairs = append(pairs, tag[0]+"="+tag[1])
	}
	return strings.Join(pairs, between)
}

func influxLine(dst []byte, r *row) []byte {
	dst = append(append(append(dst, r.measurement...), ','), r.joinTags(",")...)
	for i, key := range r.keys {
		dst = append(append(append(append(dst, " ,"[min(i, 1)]), key...), '='), r.values[i]...)
		if !strings.ContainsAny(r.values[i], ".eE") {
			dst = append(dst, 'i')
		}
	}
	return append(strconv.AppendInt(append(dst, ' '), r.time.UnixNano(), 10), '\n')
}

func warpLines(dst []byte, r *row) []byte {
	prefix, labels := fmt.Sprint(r.time.UnixMicro(), "// ", r.measurement, "."), "{"+r.joinTags(",")+"} "
	for i, key := range r.keys {
		dst = append(append(append(append(append(dst, prefix...), key...), labels...), r.values[i]...), '\n')
	}
	return dst
}

func telnetPuts(dst []byte, r *row) []byte {
	tags := r.joinTags(" ")
	timestamp := r.time.UnixMilli()
	if timestamp%1000 == 0 {
		timestamp /= 1000
	}
	for i, key := range r.keys {
		dst = fmt.Appendf(dst, "put %s.%s %d %s %s\n", r.measurement, key, timestamp, r.values[i], tags)
	}
	return dst
}
