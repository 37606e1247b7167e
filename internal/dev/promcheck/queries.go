package promcheck

import (
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/weftdb/weft/internal/dev/gtstest"
)

// request is a range query, or with no step an instant query.
type request struct {
	query      string
	start, end time.Time
	step       time.Duration
}

func (r request) String() string {
	return fmt.Sprintf("%s from %d to %d by %v", r.query, r.start.UnixMilli(), r.end.UnixMilli(), r.step)
}

func randomRequest(r *rand.Rand) request {
	start := time.UnixMilli(origin - 300_000 + r.Int64N(length+600_000)).UTC()
	if r.IntN(2) == 0 {
		start = start.Truncate(15 * time.Second) // where samples lie
	}
	g := generator{r}
	if r.IntN(40) == 0 {
		return request{query: g.rangeSelector(), start: start}
	}
	query := g.vector(3)
	if r.IntN(8) == 0 {
		query = g.ofHistograms()
	}
	step := gtstest.Pick(r, 0, 0, 1500*time.Millisecond, 15*time.Second, time.Minute, time.Minute, 7*time.Minute)
	return request{query: query, start: start, end: start.Add(step*time.Duration(r.IntN(30)) + step/3), step: step}
}

// generator makes expressions. It ranks and compares only what both engines compute in the same order, so that rounding decides nothing.
type generator struct{ r *rand.Rand }

func (g generator) pick(choices ...string) string { return gtstest.Pick(g.r, choices...) }

func (g generator) vector(depth int) string {
	if depth == 0 {
		return g.window()
	}
	inner := func() string { return g.vector(g.r.IntN(depth)) }
	switch g.r.IntN(17) {
	case 0, 1, 2, 3:
		return g.pick("sum", "sum", "avg", "min", "max", "count", "group") + g.grouping() + "(" + inner() + ")"
	case 4:
		return "(" + inner() + ")" + g.pick(" + ", " * ", " and ", " or ", " unless on (job) ") + "(" + inner() + ")"
	case 5:
		by := g.grouping()
		return "sum" + by + "(" + g.window() + ") / count" + by + "(" + g.window() + ")"
	case 6:
		return fmt.Sprintf(g.pick("2 * (%s)", "-(%s)", "abs(%s)", "absent(%s)", "timestamp(%s)", `label_replace(%s, "n", "$1", "instance", "host(.)")`), inner())
	case 7:
		return fmt.Sprintf(g.pick("topk(3, %s)", "bottomk by (job) (1, %s)", "quantile by (job) (0.7, %s)", "stddev(%s)", "%s > 3.14159"), g.window())
	case 8:
		return "histogram_quantile(0.9, sum by (le) (rate(latency_bucket[" + g.duration() + "])))"
	case 9:
		subquery := "(" + inner() + ")[" + g.pick("1m:20s", "10m:", "5m:47s", "30s:1m") + "]" + g.modifier()
		return g.pick("max_over_time", "avg_over_time", "count_over_time", "last_over_time") + "(" + subquery + ")"
	case 10:
		constant := g.pick("2", "0", "-0.5", "(3 * 1024)")
		return fmt.Sprintf(g.pick("(%[1]s) %[2]s %[3]s", "%[3]s %[2]s (%[1]s)"), g.exactWindow(), g.operator(), constant)
	case 11, 12:
		matching := g.pick("", "", " on (job, instance) ", " ignoring (Zone) ", " on (instance) ", " on (job) ", " on (__name__, instance) ")
		return g.exactWindow() + " " + g.operator() + " " + matching + g.exactWindow()
	}
	return g.window()
}

// ofHistograms returns a query of the native histograms.
func (g generator) ofHistograms() string {
	query := "wait" + g.pick("", "", `{job="job0"}`, `{instance=~"host3[01]"}`, `{instance="host33"}`, `{instance="host34"}`)
	if function := g.pick("", "rate", "rate", "increase", "irate", "delta", "resets", "changes", "sum_over_time", "last_over_time", "max_over_time"); function != "" {
		query = function + "(" + query + "[" + g.pick("1m", "5m", "17m3s500ms") + "]" + g.modifier() + ")"
	}
	if g.r.IntN(2) == 0 {
		query = g.pick("sum", "sum", "avg", "count", "max") + g.grouping() + "(" + query + ")"
	}
	outer := g.pick("%s", "%s", "2 * %s", "%s or requests_total", "histogram_quantile(0.9, %s)", "histogram_count(%s)", "histogram_avg(%s)", "histogram_fraction(0, 3, %s)")
	return fmt.Sprintf(outer, query)
}

func (g generator) operator() string {
	return g.pick("+", "-", "*", "/", "%", "^", "atan2", "==", "!=", "<", "<=", ">", ">=", "> bool", "== bool")
}

// exactWindow returns a window that rounds nothing, so that it can be compared, or taken from another.
func (g generator) exactWindow() string {
	if g.r.IntN(2) == 0 {
		return g.selector() + g.modifier()
	}
	return g.pick("max_over_time", "min_over_time", "count_over_time", "last_over_time") + "(" + g.rangeSelector() + ")"
}

func (g generator) grouping() string {
	return g.pick("", "", " by (job) ", " by (instance) ", " by (Zone, job) ", " by (__name__, job) ", " without (instance) ", " without () ")
}

// window returns a selector, or a function of a range of one.
func (g generator) window() string {
	switch g.r.IntN(12) {
	case 0, 1, 2:
		return g.selector() + g.modifier()
	case 3:
		return fmt.Sprintf(g.pick("quantile_over_time(0.9, %s)", "quantile_over_time(2, %s)", "predict_linear(%s, 60)", "absent_over_time(%s)"), g.rangeSelector())
	}
	function := g.pick("rate", "rate", "rate", "increase", "delta", "irate", "idelta", "deriv", "resets", "changes",
		"sum_over_time", "avg_over_time", "avg_over_time", "min_over_time", "max_over_time", "count_over_time", "first_over_time", "last_over_time",
		"present_over_time", "stddev_over_time", "stdvar_over_time")
	return function + "(" + g.rangeSelector() + ")"
}

func (g generator) rangeSelector() string {
	return g.selector() + "[" + g.duration() + "]" + g.modifier()
}

func (g generator) duration() string {
	return g.pick("15s", "1m", "90s", "5m", "5m", "17m3s500ms", "2h")
}

func (g generator) selector() string {
	if g.r.IntN(12) == 0 {
		return g.pick(`{job="job1"}`, `{__name__=~"temp.*|latency.*",instance="host1"}`, `{instance=~".*1[0-3]"}`, "nothing")
	}
	return g.pick("requests_total", "temperature") +
		g.pick("", "", "", `{job="job2"}`, `{job!="job0"}`, `{instance=~"host1.*"}`, `{instance!~".*[02468]"}`, `{Zone=""}`, `{instance="host5"}`)
}

func (g generator) modifier() string {
	switch g.r.IntN(16) {
	case 0, 1:
		return " offset " + g.pick("", "-") + g.pick("15s", "1m1ms", "10m")
	case 2:
		return " @ " + g.pick("start()", "end()", fmt.Sprint((origin+g.r.Int64N(length))/1000))
	}
	return ""
}
