package bench

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/suite"
)

var (
	warp10      = flag.String("warp10", "", "the address of a running Warp 10 whose limits allow 2M points and 100M operations")
	warp10Read  = flag.String("warp10-read", "", "a read token of it")
	warp10Write = flag.String("warp10-write", "", "a write token of it")
)

// postAsWarp10 is a request as that server takes it.
func postAsWarp10(b *testing.B, address, token, body string) string {
	r := must(http.NewRequestWithContext(b.Context(), http.MethodPost, address, strings.NewReader(body)))(b)
	r.Header.Set("X-Warp10-Token", token)
	response := must(http.DefaultClient.Do(r))(b) //nolint:bodyclose // Text does
	text := must(suite.Text(response.Body, nil))(b)
	require.Equal(b, http.StatusOK, response.StatusCode, text)
	return text
}

func scriptTimer(b *testing.B, address, script string) func([]byte) time.Duration {
	return func([]byte) time.Duration {
		began := time.Now()
		postAsWarp10(b, address+"/api/v0/exec", "", script)
		return time.Since(began)
	}
}

// scriptTotal adds up the points of a reply, of which there must be one for each region and five minutes.
func scriptTotal(b *testing.B, address, script string) (sum float64) {
	var stack [1][]struct{ V [][2]float64 }
	require.NoError(b, json.Unmarshal([]byte(postAsWarp10(b, address+"/api/v0/exec", "", script)), &stack))
	require.Len(b, stack[0], 6)
	for _, series := range stack[0] {
		require.Len(b, series.V, 120)
		for _, point := range series.V {
			sum += point[1]
		}
	}
	return sum
}

// BenchmarkScript times FETCH, BUCKETIZE and REDUCE, and a loop, beside the Warp 10 of -warp10. Without one it times
// the first beside VictoriaMetrics' grouped average.
func BenchmarkScript(b *testing.B) {
	const loop = "0 1 3000000 <% 2 * + %> FOR"
	load, w := regions(), startStandalone(b)
	w.in.post("/write", load.bodies(influxLine))
	w.user.Compact()
	grouped := func(token string) string {
		return fmt.Sprintf("[ [ [ '%s' 'cpu.usage_user' {} %d 10 h ] FETCH bucketizer.mean %[2]d 5 m 120 ] BUCKETIZE [ 'region' ] reducer.sum ] REDUCE", token, load.end().UnixMicro())
	}
	address, script := w.user.Readers[0], grouped(w.user.Token)
	sum := scriptTotal(b, address, script)
	require.InEpsilon(b, total(b, w.out.get(groupedPath(load))), sum, 1e-9)
	if *warp10 == "" {
		v := startVictoria(b)
		v.post("/write", load.bodies(influxLine))
		v.merge()
		ours, theirs := inTurn(101, scriptTimer(b, address, script), v.timer(victoriaGroupedPath(load)))
		say("VictoriaMetrics %v, Weft %v", theirs, ours)
		b.ReportMetric(theirs.Seconds()/ours.Seconds(), "victoria-ratio")
		return
	}
	for _, body := range load.bodies(warpLines) {
		postAsWarp10(b, *warp10+"/api/v0/update", *warp10Write, string(body))
	}
	require.InEpsilon(b, scriptTotal(b, *warp10, grouped(*warp10Read)), sum, 1e-9)
	require.Equal(b, postAsWarp10(b, *warp10+"/api/v0/exec", "", loop), postAsWarp10(b, address+"/api/v0/exec", "", loop))
	for name, scripts := range map[string][2]string{"grouped": {script, grouped(*warp10Read)}, "loop": {loop, loop}} {
		inTurn(10, scriptTimer(b, address, scripts[0]), scriptTimer(b, *warp10, scripts[1])) // for the JVM to compile
		ours, theirs := inTurn(21, scriptTimer(b, address, scripts[0]), scriptTimer(b, *warp10, scripts[1]))
		say("%s: Warp 10 %v, Weft %v", name, theirs, ours)
		b.ReportMetric(theirs.Seconds()/ours.Seconds(), name+"-ratio")
	}
}
