package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/opentsdb"
)

type object = map[string]any

func jsonOf(v any) string {
	text, _ := json.Marshal(v)
	return string(text)
}

// tagValues is sorted, and is registered in that order, so that OpenTSDB's order by id is the order by name.
func tagValues() map[string][]string {
	return map[string][]string{"dc": {"east", "west"}, "host": {"Web03", "db01", "web01", "web02"}, "rack": {"r1", "r2"}}
}

// dataset is two metrics, a and b, of random series with gaps.
type dataset struct {
	name string
	// The points lie from start, for length, about step apart. All are milliseconds.
	start, length, step int64
	// integers says that no value is a double, and aligned that all the series have the same times.
	integers, aligned bool
	// counters says that values mostly rise, and are never negative.
	counters bool
	points   []object
}

func randomDataset(r *rand.Rand, name string) *dataset {
	d := &dataset{name: name, step: gtstest.Pick[int64](r, 350, 10e3, 60e3, 600e3, 5*3600e3, 4*86400e3), integers: r.IntN(3) == 0, aligned: r.IntN(4) == 0}
	d.start, d.length = (1_600_000_000+r.Int64N(100e6))*1000, 40*d.step
	if r.IntN(2) == 0 { // around an hour's start, where the window ends
		d.start -= (d.start + r.Int64N(20)*d.step) % 3600e3 / 1000 * 1000
	}
	d.counters = r.IntN(2) == 0
	seed := r.Int()
	for _, metric := range []string{".a", ".b"} {
		for i := range 8 {
			shape := gtstest.Rand(seed + i)
			tags := object{"dc": tagValues()["dc"][i/4], "host": tagValues()["host"][i%4]}
			if shape.IntN(4) == 0 {
				tags["rack"] = gtstest.Pick(shape, tagValues()["rack"]...)
			}
			if i > 0 && shape.IntN(3) == 0 {
				continue
			} else if shape = r; d.aligned {
				shape = gtstest.Rand(seed)
			}
			d.addSeries(r, shape, name+metric, tags)
		}
	}
	return d
}

func (d *dataset) addSeries(r, shape *rand.Rand, metric string, tags object) {
	kind, level, jitter := r.IntN(3), r.Int64N(500), shape.IntN(2)
	for i, last := shape.Int64N(2)*shape.Int64N(15), 39-shape.Int64N(2)*shape.Int64N(15); i <= last; i += 1 + shape.Int64N(2)*shape.Int64N(2)*shape.Int64N(8) {
		t := d.start + i*d.step + int64(jitter)*shape.Int64N(d.step)
		if d.step >= 1000 {
			t /= 1000
		}
		if level += r.Int64N(100); r.IntN(12) == 0 {
			level = r.Int64N(50)
		} else if !d.counters {
			level = r.Int64N(1000) - 200
		}
		value := fmt.Sprint(level)
		if !d.integers && (kind == 0 || (kind == 1 && r.IntN(5) == 0)) {
			value += fmt.Sprintf(".%02d", r.IntN(100))
		}
		d.points = append(d.points, object{"metric": metric, "timestamp": t, "value": value, "tags": tags})
	}
}

// question is a random request that meets none of the faults that Weft does not reproduce, but for lateRates.
type question struct {
	suite.Step
	// lateRates, if set, asks for the same rates series by series. OpenTSDB counts a series before its first.
	lateRates *suite.Step
}

func (d *dataset) randomFilters(r *rand.Rand) (filters []object) {
	for _, key := range []string{"dc", "host", "rack"} {
		if r.IntN(map[string]int{"dc": 3, "host": 2, "rack": 10}[key]) != 0 {
			continue
		}
		one, other := gtstest.Pick(r, tagValues()[key]...), gtstest.Pick(r, tagValues()[key]...)
		f := gtstest.Pick(r, [2]string{"wildcard", "*"}, [2]string{"wildcard", "*"}, [2]string{"literal_or", one + "|" + other}, [2]string{"not_literal_or", one},
			[2]string{"iliteral_or", strings.ToUpper(one)}, [2]string{"not_iliteral_or", strings.ToUpper(one)}, [2]string{"wildcard", one[:1] + "*"},
			[2]string{"iwildcard", "*" + strings.ToUpper(one[1:])}, [2]string{"regexp", gtstest.Pick(r, "[12]$", "^[a-r]", "e.")})
		filters = append(filters, object{"tagk": key, "type": f[0], "filter": f[1], "groupBy": r.IntN(2) == 0})
	}
	return filters
}

// randomAggregator picks r3 and r7 only for integers.
func randomAggregator(r *rand.Rand, integers bool, but ...string) string {
	for {
		name := gtstest.Pick(r, opentsdb.Aggregators()...)
		if !slices.Contains(but, name) && (name[0] != 'e' || (integers && r.IntN(2) == 0)) {
			return name
		}
	}
}

func (d *dataset) randomInterval(r *rand.Rand) string {
	return gtstest.Pick(r, map[int64][]string{
		350: {"250ms", "1s", "1500ms", "2s"}, 10e3: {"10s", "25s", "1m", "7s"}, 60e3: {"1m", "5m", "7m", "90s", "1h"},
		600e3: {"15m", "1h", "2h", "45m", "5h"}, 5 * 3600e3: {"6h", "1d", "2d", "7h", "1w"}, 4 * 86400e3: {"1w", "2w", "1n", "10d", "5n", "1y"},
	}[d.step]...)
}

func (d *dataset) randomRange(r *rand.Rand) (start, end int64) {
	start = d.start + r.Int64N(d.length) - d.length/2
	end = start + 1000 + r.Int64N(2*d.length)
	if r.IntN(3) > 0 {
		return start / 1000, end / 1000
	}
	return start, end
}

func (d *dataset) randomQuestion(r *rand.Rand) question {
	start, end := d.randomRange(r)
	if choice := r.IntN(12); choice == 0 {
		return d.randomExp(r, start, end)
	} else if choice == 1 {
		return d.randomGexp(r, start, end)
	}
	sub := object{"metric": d.name + ".a", "filters": append([]object{}, d.randomFilters(r)...), "explicitTags": r.IntN(10) == 0}
	query := object{"start": start, "end": end, "queries": []object{sub}, "msResolution": d.step < 1000 || r.IntN(4) == 0}
	rate, downsampled, filled := r.IntN(4) == 0, r.IntN(2) == 0, false
	if downsampled {
		interval, fill := d.randomInterval(r), gtstest.Pick(r, "", "", "", "-none", "-zero", "-nan", "-null")
		if choice := r.IntN(10); choice == 0 {
			interval = "0all"
		} else if choice < 4 { // with an end so late that the bucket which OpenTSDB cuts short is empty
			interval, fill, query["end"] = interval+"c", "", (d.start+d.length)/1000+2*366*86400
			query["timezone"] = gtstest.Pick(r, "UTC", "America/New_York", "Asia/Kathmandu", "Europe/Paris", "Australia/Lord_Howe")
		}
		sub["downsample"], filled = interval+"-"+randomAggregator(r, false, "none")+fill, len(fill) > 0 && fill != "-none"
	}
	sub["aggregator"] = randomAggregator(r, d.integers && !rate && !downsampled)
	if sub["rate"] = rate; rate && r.IntN(3) > 0 {
		// OpenTSDB starts each series from a point (0, 0). If it drops the fall from there, it loses the first rate too.
		drop := d.counters && !strings.Contains(fmt.Sprint(sub["downsample"]), "diff") && r.IntN(2) == 0
		sub["rateOptions"] = object{"counter": true, "counterMax": gtstest.Pick(r, 5000, 1<<40), "resetValue": gtstest.Pick(r, 0, 3), "dropResets": drop}
		filled = false
	}
	q := question{Step: suite.Step{Request: "POST /api/query", Body: jsonOf(query), Unordered: true}}
	if rate && !filled && sub["aggregator"] != "none" {
		sub["aggregator"] = "none"
		q.lateRates = &suite.Step{Request: q.Request, Body: jsonOf(query)}
	}
	return q
}

func (d *dataset) randomExp(r *rand.Rand, start, end int64) question {
	when := object{"start": start, "end": end, "aggregator": gtstest.Pick(r, "sum", "max", "avg")}
	if r.IntN(2) == 0 {
		when["downsampler"] = object{"interval": d.randomInterval(r), "aggregator": gtstest.Pick(r, "sum", "min")}
	}
	metrics := []object{{"id": "a", "metric": d.name + ".a", "filter": "f"}, {"id": "b", "metric": d.name + ".b", "filter": "f"}}
	for _, m := range metrics {
		if r.IntN(2) == 0 {
			m["fillPolicy"] = gtstest.Pick(r, object{"policy": "nan"}, object{"policy": "zero"}, object{"policy": "scalar", "value": 2.5})
		}
	}
	tags := []object{{"tagk": "dc", "type": "literal_or", "filter": "east", "groupBy": true}, {"tagk": "host", "type": "literal_or", "filter": "Web03", "groupBy": true}}
	if d.aligned {
		tags = []object{{"tagk": gtstest.Pick(r, "dc", "host"), "type": "wildcard", "filter": "*", "groupBy": r.IntN(3) > 0}}
	}
	e := object{"id": "e", "expr": gtstest.Pick(r, "a + b", "a / b", "b % a - 0.1", "(a - b) * -2", "a >= b", "a"), "join": object{"operator": gtstest.Pick(r, "union", "intersection")}}
	return question{Step: suite.Step{Request: "POST /api/query/exp", Ignore: []string{"query", "metrics"}, Body: jsonOf(object{
		"time": when, "filters": []object{{"id": "f", "tags": tags}}, "metrics": metrics, "expressions": []object{e},
	})}}
}

func (d *dataset) randomGexp(r *rand.Rand, start, end int64) question {
	options, tags := gtstest.Pick(r, "sum:", "max:"+d.randomInterval(r)+"-avg:"), gtstest.Pick(r, "", "{dc=*}", "{dc=*,host=*}")
	a, b := options+d.name+".a"+tags, options+d.name+".b"+tags
	calls := []string{"scale(" + a + gtstest.Pick(r, ",3)", ",-0.5)"), "absolute(" + a + ")", "scale(absolute(" + a + "),2)",
		"movingAverage(" + a + gtstest.Pick(r, ",1)", ",4)", ",'30sec')", ",'2hour')")}
	if d.aligned {
		calls = append(calls, "sumSeries("+a+","+b+")", "diffSeries("+a+","+b+")", "multiplySeries("+a+","+b+")", "divideSeries("+a+","+b+")")
	}
	request := fmt.Sprintf("GET /api/query/gexp?ms&start=%d&end=%d&exp=%s", start, end, url.QueryEscape(gtstest.Pick(r, calls...)))
	return question{Step: suite.Step{Request: request, Ignore: []string{"annotations"}, Unordered: true}}
}
