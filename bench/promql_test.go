package bench

import (
	"flag"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var queryTime = flag.Duration("query-time", time.Second, "about how long BenchmarkPromQL asks each query")

// panel is a query that a dashboard might ask.
type panel struct{ name, path string }

// dashboard returns the case of a workload, with one of its gauges and two of its counters.
func dashboard(load *workload, gauge, counter, otherCounter string, step time.Duration) dashboardCase {
	metric := func(field string) string { return fmt.Sprintf(`{__name__="%s.%s"}`, load.first().measurement, field) }
	gauge, counter, otherCounter = metric(gauge), metric(counter), metric(otherCounter)
	end := load.end().Truncate(time.Second)
	whole := end.Sub(load.start)
	over := func(length, step time.Duration, query string) string {
		return fmt.Sprintf("/api/v1/query_range?nocache=1&start=%d&end=%d&step=%.0f&query=%s",
			end.Add(-length.Truncate(step)+step).Unix(), end.Unix(), step.Seconds(), url.QueryEscape(query))
	}
	atEnd := func(query string) string {
		return fmt.Sprintf("/api/v1/query?nocache=1&time=%d&query=%s", end.Unix(), url.QueryEscape(query))
	}
	search := fmt.Sprintf("start=%d&end=%d&match[]=", load.start.Unix(), end.Unix())
	const recent = 10 * time.Minute
	panels := []panel{
		{"means", over(whole, step, fmt.Sprintf("sum by (region) (avg_over_time(%s[%.0fs]))", gauge, step.Seconds()))},
		{"peaks", over(whole, step, fmt.Sprintf("max by (hostname) (max_over_time(%s[%.0fs]))", gauge, step.Seconds()))},
		{"rate", over(recent, time.Minute, "sum(rate("+counter+"[1m]))")},
		{"last", atEnd(fmt.Sprintf("last_over_time(%s[%.0fs])", gauge, whole.Seconds()))},
		{"series", "/api/v1/series?" + search + url.QueryEscape(strings.Replace(gauge, "}", `,hostname=~"host_.*77"}`, 1))},
		{"ratio", over(recent, time.Minute, "sum(rate("+otherCounter+"[1m])) / sum(rate("+counter+"[1m]))")},
		{"topk", atEnd("topk(10, avg_over_time(" + gauge + "[5m]))")},
		{"values", "/api/v1/label/hostname/values?" + search + url.QueryEscape(gauge)},
	}
	others := []panel{
		{"one", over(whole, time.Minute, "avg_over_time("+strings.Replace(gauge, "}", `,hostname="host_77"}`, 1)+"[1m])")},
		{"share", over(whole, step, "100 * max_over_time("+otherCounter+"[5m]) / (1 + max_over_time("+counter+"[5m]))")},
		{"above", over(recent, time.Minute, "count(avg_over_time("+gauge+"[1m]) > 20)")},
		{"p90", over(recent, time.Minute, "quantile(0.9, max_over_time("+gauge+"[1m]))")},
		{"whole", atEnd(fmt.Sprintf("max(max_over_time(%s[%.0fs]))", gauge, whole.Seconds()))},
		{"spread", over(recent, time.Minute, "avg by (region) (stddev_over_time("+gauge+"[5m]))")},
	}
	return dashboardCase{load: load, panels: panels, others: others}
}

// dashboardCase is a workload and what is asked of it.
type dashboardCase struct {
	load *workload
	// The target is set for panels. The others show how far it carries.
	panels, others []panel
}

func dashboardCases() (all []dashboardCase) {
	load := devops(100, int(5*24*time.Hour/stepTime))
	all = append(all, dashboard(load, "usage_user", "usage_system", "usage_idle", time.Hour))
	for _, load := range []*workload{sensors(20_000, 180), pods(10_000, 200)} {
		all = append(all, dashboard(load, "temperature", "packets", "errors", 5*time.Minute))
	}
	return all
}

// BenchmarkPromQL asks the same of Weft and of VictoriaMetrics without its cache, just after loading and then compacted.
func BenchmarkPromQL(b *testing.B) {
	var ratios, otherRatios []float64
	for _, c := range dashboardCases() {
		b.Run(c.load.name, func(b *testing.B) {
			w := startStandalone(b, "--settle-after=1h") // so that it stays as the load left it
			v := startVictoria(b, "-influxMeasurementFieldSeparator=.", "-search.maxUniqueTimeseries=1000000", "-search.maxSeries=1000000",
				"-search.maxTagValues=1000000")
			bodies := c.load.bodies(influxLine)
			w.in.post("/write", bodies)
			w.caughtUp()
			v.post("/write", bodies)
			v.caughtUp()
			time.Sleep(11 * time.Second) // for which VictoriaMetrics may keep what a search has found
			compare := func(state string) {
				ratios = append(ratios, comparePanels(b, state, c.panels, w, v)...)
				otherRatios = append(otherRatios, comparePanels(b, state, c.others, w, v)...)
			}
			compare("fresh")
			w.user.Compact()
			v.merge()
			compare("compacted")
		})
	}
	sayRange("panels", ratios)
	sayRange("others", otherRatios)
}

func sayRange(of string, ratios []float64) {
	logs := 0.0
	for _, ratio := range ratios {
		logs += math.Log(ratio)
	}
	if len(ratios) > 0 {
		say("%s: geometric mean %.2f, from %.2f to %.2f", of, math.Exp(logs/float64(len(ratios))), slices.Min(ratios), slices.Max(ratios))
	}
}

// comparePanels returns Weft's speed over VictoriaMetrics' for each. Their values differ by design, so only the sizes of their answers
// are compared.
func comparePanels(b *testing.B, state string, panels []panel, w *weft, v *victoria) (ratios []float64) {
	for _, p := range panels {
		began := time.Now()
		ourAnswer, theirAnswer := w.out.get(p.path), v.get(p.path)
		times := min(101, max(5, int(*queryTime/time.Since(began))))
		require.InEpsilon(b, 1+strings.Count(theirAnswer, `"host_`), 1+strings.Count(ourAnswer, `"host_`), 0.05, p.name)
		require.NotContains(b, ourAnswer, ":[]", p.name)
		ours, theirs := inTurn(times, w.out.timer(p.path), v.timer(p.path))
		ratios = append(ratios, theirs.Seconds()/ours.Seconds())
		say("%-9s %-6s VictoriaMetrics %9v, Weft %9v: %.2f", state, p.name,
			theirs.Round(time.Microsecond), ours.Round(time.Microsecond), theirs.Seconds()/ours.Seconds())
	}
	return ratios
}
