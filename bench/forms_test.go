package bench

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// answer is what the forms of a panel are compared by.
type answer struct {
	series int
	total  float64
}

// asked is what a panel asks for, in seconds.
type asked struct {
	metric          string
	last, step, end int64
	steps           int64
}

var metricInQuery = regexp.MustCompile(`__name__="([^"]+)"`)

func askedOf(b *testing.B, load *workload, p panel) asked {
	params := must(url.Parse(p.path))(b).Query()
	a := asked{metric: metricInQuery.FindStringSubmatch(params.Get("query") + params.Get("match[]"))[1], end: load.end().Unix() + 1}
	if params.Has("step") {
		seconds := func(name string) int64 { return must(strconv.ParseInt(params.Get(name), 10, 64))(b) }
		a.last, a.step = seconds("end"), seconds("step")
		a.steps = (a.last-seconds("start"))/a.step + 1
	}
	return a
}

// alignedEnd returns where the last of OpenTSDB's buckets ends: they start at multiples of their length.
func (a asked) alignedEnd() int64 { return (a.last/a.step + 1) * a.step }

// script returns a panel in WarpScript, with a last bucket that ends at a microsecond. It returns "" if there is no such form.
func (a asked) script(name, token string, last int64) string {
	if name == "rate" { // whose first step needs a bucket before it
		a.steps++
	}
	bucketized := func(bucketizer string) string {
		return fmt.Sprintf("[ [ '%s' '%s' {} %d %d s ] FETCH %s %d %d s %d ] BUCKETIZE ",
			token, a.metric, last, a.steps*a.step, bucketizer, last, a.step, a.steps)
	}
	return map[string]string{
		"means":  bucketized("bucketizer.mean") + "[ SWAP [ 'region' ] reducer.sum ] REDUCE",
		"peaks":  bucketized("bucketizer.max") + "[ SWAP [ 'hostname' ] reducer.max ] REDUCE",
		"rate":   bucketized("bucketizer.last") + "[ SWAP mapper.rate 1 0 0 ] MAP [ SWAP [] reducer.sum ] REDUCE",
		"last":   fmt.Sprintf("[ '%s' '%s' {} %d s -1 ] FETCH", token, a.metric, a.end),
		"series": fmt.Sprintf("[ '%s' '%s' { 'hostname' '~host_.*77' } ] FIND", token, a.metric),
	}[name]
}

// openTSDB returns the path of a panel, or "". A lookup takes no pattern, so that of the series has none.
func (a asked) openTSDB(name string) string {
	query := func(m string) string {
		end := a.alignedEnd()
		return fmt.Sprintf("/api/query?start=%d&end=%d&m=%s", (end-a.steps*a.step)*1000, end*1000-1, url.QueryEscape(fmt.Sprintf(m, a.step, a.metric)))
	}
	switch name {
	case "means":
		return query("zimsum:%ds-avg:%s{region=*}")
	case "peaks":
		return query("mimmax:%ds-max:%s{hostname=*}")
	case "rate":
		return query("sum:%ds-last:rate:%s")
	case "last":
		return "/api/query/last?resolve&timeseries=" + a.metric
	}
	return ""
}

// exec runs a script, and copies its reply.
func (e *endpoint) exec(script string, reply io.Writer, buf []byte) time.Duration {
	began := time.Now()
	body := must(e.Do(e.tb.Context(), http.MethodPost, "/api/v0/exec", "text/plain", strings.NewReader(script)))(e.tb)
	defer body.Close()
	must(io.CopyBuffer(struct{ io.Writer }{reply}, body, buf))(e.tb)
	return time.Since(began)
}

func (e *endpoint) scriptAnswer(script string) answer {
	var reply strings.Builder
	e.exec(script, &reply, nil)
	var stack [1][]struct{ V [][2]float64 }
	require.NoError(e.tb, json.Unmarshal([]byte(reply.String()), &stack))
	got := answer{series: len(stack[0])}
	for _, series := range stack[0] {
		for _, point := range series.V {
			got.total += point[1]
		}
	}
	return got
}

func (e *endpoint) openTSDBAnswer(path string) answer {
	var results []struct {
		Dps   map[string]float64
		Value float64 `json:",string"`
	}
	require.NoError(e.tb, json.Unmarshal([]byte(e.get(path)), &results))
	var got answer
	for _, result := range results {
		if result.Dps == nil || len(result.Dps) > 0 { // a series comes without points if it has some in the same hours
			got.series++
		}
		got.total += result.Value
		for _, v := range result.Dps {
			got.total += v
		}
	}
	return got
}

// promQLAnswer has a total only for a range query.
func (e *endpoint) promQLAnswer(path string) answer {
	reply := e.get(path)
	if !strings.Contains(path, "query_range") {
		return answer{series: strings.Count(reply, `"hostname":`)}
	}
	var matrix struct {
		Data struct {
			Result []struct{ Values [][2]json.Number }
		}
	}
	require.NoError(e.tb, json.Unmarshal([]byte(reply), &matrix))
	got := answer{series: len(matrix.Data.Result)}
	for _, series := range matrix.Data.Result {
		for _, point := range series.Values {
			got.total += must(point[1].Float64())(e.tb)
		}
	}
	return got
}

func requireSame(b *testing.B, want, got answer, what string) {
	require.Equal(b, want.series, got.series, what)
	require.InEpsilon(b, want.total, got.total, 1e-9, what)
}

// BenchmarkForms asks the panels in WarpScript and as OpenTSDB's queries, compacted, and gives their times over that of Weft's PromQL.
func BenchmarkForms(b *testing.B) {
	for _, c := range dashboardCases() {
		b.Run(c.load.name, func(b *testing.B) {
			w := startStandalone(b)
			w.in.post("/write", c.load.bodies(influxLine))
			w.caughtUp()
			w.user.Compact()
			for _, p := range c.panels {
				compareForms(b, w, p, askedOf(b, c.load, p))
			}
		})
	}
}

// compareForms checks each form against the script that has its buckets. PromQL's rate extrapolates, and its last point is
// that of an earlier time, so of those two only the series are counted.
func compareForms(b *testing.B, w *weft, p panel, a asked) {
	script, path := a.script(p.name, w.user.Token, a.last*1e6), a.openTSDB(p.name)
	if script == "" {
		return
	}
	began := time.Now()
	ofPromQL, ofScript := w.out.promQLAnswer(p.path), w.out.scriptAnswer(script)
	times := min(101, max(5, int(*queryTime/time.Since(began))))
	require.Positive(b, ofScript.series, p.name)
	require.Equal(b, ofPromQL.series, ofScript.series, p.name)
	if p.name == "means" || p.name == "peaks" {
		requireSame(b, ofPromQL, ofScript, p.name)
	}
	report := func(form string, timer func([]byte) time.Duration) {
		took, promQL := inTurn(times, timer, w.out.timer(p.path))
		say("%-6s PromQL %9v, %-10s %9v: %.2f", p.name, promQL.Round(time.Microsecond), form, took.Round(time.Microsecond), took.Seconds()/promQL.Seconds())
	}
	report("WarpScript", func(buf []byte) time.Duration { return w.out.exec(script, io.Discard, buf) })
	if path == "" {
		return
	}
	if a.step > 0 {
		ofScript = w.out.scriptAnswer(a.script(p.name, w.user.Token, a.alignedEnd()*1e6-1))
	}
	requireSame(b, ofScript, w.out.openTSDBAnswer(path), p.name)
	report("OpenTSDB", w.out.timer(path))
}
