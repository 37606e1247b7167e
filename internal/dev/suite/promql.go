package suite

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/pkg/gts"
)

// TryPromQL calls an endpoint of Prometheus's query API. params is name, value, name, value, and a name may come again.
func (u User) TryPromQL(method, endpoint string, params ...string) (string, error) {
	form := Params()
	for i := 0; i < len(params); i += 2 {
		form.Add(params[i], params[i+1])
	}
	if method == http.MethodGet {
		return Text(u.Reader().Do(u.Context(), method, "/api/v1/"+endpoint+"?"+form.Encode(), "", nil))
	}
	return Text(u.Reader().Do(u.Context(), method, "/api/v1/"+endpoint, "application/x-www-form-urlencoded", strings.NewReader(form.Encode())))
}

// answers checks the data of a call that succeeds with no more to say.
func (u User) answers(data, endpoint string, params ...string) {
	u.Helper()
	require.JSONEq(u, `{"status":"success","data":`+data+`}`, u.must(u.TryPromQL(http.MethodGet, endpoint, params...)))
}

// writeForPromQL writes what Prometheus itself could not.
func writeForPromQL(t *testing.T, d *Target, app string) User {
	u := d.User(t, app)
	u.Write(`1000000// m{a=1,B=x}{note=x} 1
=2000000// T
=3000001// 2.5
=3000999/1:2/3 7
=4000000// 'text'
1000000// m{a=2,e=} 40
1000000// m{a=2} 0.0000001
1000000// m{a=3} 'only text'
1000000// m{__name__=other} 0
1000000// cpu.idle{a=1,host.name=%22é%0A} 6`)
	d.User(t, app+"-other").Write("1000000// m{a=9} 9")
	return u
}

// PromQL checks the queries of Prometheus's API.
func PromQL(t *testing.T, d *Target) {
	u := writeForPromQL(t, d, "promql")
	const first, second = `{"B":"x","__name__":"m","a":"1"}`, `{"__name__":"m","a":"2"}`
	u.answers(`{"resultType":"vector","result":[{"metric":`+first+`,"value":[4.05,"7"]},{"metric":`+second+`,"value":[4.05,"1e-07"]}]}`,
		"query", "query", "m", "time", "4.05")
	u.answers(`{"resultType":"matrix","result":[{"metric":`+first+`,"values":[[1,"1"],[2,"1"],[3,"7"]]}]}`,
		"query", "query", `m{a="1"}[1m]`, "time", "1970-01-01T00:00:05Z")
	u.answers(`{"resultType":"matrix","result":[{"metric":{"a":"1"},"values":[[1.5,"2"],[3,"16"]]}]}`,
		"query_range", "query", `2 * sum by (a) (sum_over_time(m{B="x"}[2s]))`, "start", "0", "end", "4", "step", "1500ms")
	u.answers(`{"resultType":"vector","result":[{"metric":{"__name__":"cpu.idle","a":"1","host.name":"\"é\n"},"value":[1,"6"]}]}`,
		"query", "query", `{"cpu.idle"}`, "time", "1")
	u.answers(`{"resultType":"vector","result":[]}`, "query", "query", `m{note="x"}`, "time", "4")
	u.answers(`{"resultType":"vector","result":[]}`, "query", "query", "m", "time", "4", "lookback_delta", "1")
	u.answers(`{"resultType":"scalar","result":[-1.5,"-Inf"]}`, "query", "query", "-1/0", "time", "-1.5")
	u.answers(`{"resultType":"string","result":[1,"a"]}`, "query", "query", `"a"`, "time", "1")
	u.answers(`"sum by (a) (m)"`, "format_query", "query", "sum(m)by(a)")
	require.Contains(t, u.must(u.TryPromQL(http.MethodGet, "status/buildinfo")), `"version":"3.`)

	narrowed := u.With(d.Token(t, "promql", "read", "a", "2"))
	narrowed.answers(`{"resultType":"vector","result":[{"metric":{},"value":[4,"1"]}]}`, "query", "query", `count({a=~".+"})`, "time", "4")
	limited := u.must(u.TryPromQL(http.MethodPost, "query", "query", "m", "time", "4", "limit", "1"))
	require.Equal(t, 1, strings.Count(limited, "metric"))
	require.Contains(t, limited, `"warnings":["results truncated due to limit"]`)
	require.Contains(t, u.must(u.TryPromQL(http.MethodPost, "query", "query", "rate(m[1m])", "time", "4")), `"infos":["PromQL info: metric might not be a counter`)

	// OpenTSDB has the same path, and its clients may send JSON as if it were a form.
	u.Write("1700000000000000// shared{k=v} 5")
	require.Contains(t, u.must(u.TryPromQL(http.MethodGet, "query", "start", "1700000000", "m", "sum:shared")), `"dps":{"1700000000":5}`)
	body := strings.NewReader(`{"start":1700000000,"queries":[{"aggregator":"sum","metric":"shared"}]}`)
	require.Contains(t, u.must(Text(u.Reader().Do(t.Context(), http.MethodPost, "/api/v1/query", "application/x-www-form-urlencoded", body))), `"dps"`)

	u.Delete("m{a=1}", gts.Span{First: 3_000_000, Last: 4_000_000})
	u.answers(`{"resultType":"vector","result":[{"metric":`+first+`,"value":[4,"1"]}]}`, "query", "query", `m{a="1"}`, "time", "4")
}

// PromQLNames checks the searches of Prometheus's API.
func PromQLNames(t *testing.T, d *Target) {
	u := writeForPromQL(t, d, "promql-names")
	u.answers(`[{"__name__":"cpu.idle","a":"1","host.name":"\"é\n"},{"__name__":"m","a":"2"}]`,
		"series", "match[]", `{a="2"}`, "match[]", `{a=~"[12]",B=""}`, "start", "-292273086-05-16T16:47:06Z", "end", "9223309901257.974")
	u.answers(`["B","__name__","a","host.name"]`, "labels")
	u.answers(`["B","__name__","a"]`, "labels", "match[]", "m", "start", "0", "end", "60")
	u.answers(`["cpu.idle","m"]`, "label/__name__/values")
	u.answers(`["1","2","3"]`, "label/a/values")
	u.answers(`["\"é\n"]`, "label/U__host_2e_name/values")
	u.answers(`[]`, "label/note/values")
	u.answers(`[]`, "label/a/values", "start", "1e9", "end", "1.1e9")
	u.With(d.Token(t, "promql-names", "read", "a", "2")).answers(`["2"]`, "label/a/values")
}

// PromQLErrors checks that mistakes, and queries past a limit, are refused in Prometheus's form.
func PromQLErrors(t *testing.T, d *Target) {
	u := d.User(t, "promql-errors")
	u.Write("1000000// a{k=1} 1\n1000000// b{k=1} 2")
	refused := func(u User, status int, phrase, endpoint string, params ...string) {
		t.Helper()
		_, err := u.TryPromQL(http.MethodPost, endpoint, params...)
		Refused(t, err, status, phrase)
	}
	refused(u, http.StatusBadRequest, `{"status":"error","errorType":"bad_data","error":"invalid parameter \"query\": 1:8: parse error`, "query", "query", "sum(a))")
	refused(u, http.StatusBadRequest, `\"time\": 'noon'`, "query", "query", "a", "time", "noon")
	refused(u, http.StatusBadRequest, `\"time\": 'NaN'`, "query", "query", "a", "time", "NaN")
	refused(u, http.StatusBadRequest, `\"step\" is missing`, "query_range", "query", "a", "start", "0", "end", "1")
	refused(u, http.StatusBadRequest, "a millisecond or more", "query_range", "query", "a", "start", "0", "end", "1", "step", "0.0001")
	refused(u, http.StatusBadRequest, "before the start", "query_range", "query", "a", "start", "2", "end", "1", "step", "1")
	refused(u, http.StatusBadRequest, "limit of 11000 steps", "query_range", "query", "a", "start", "0", "end", "11001", "step", "1")
	refused(u, http.StatusBadRequest, "must be Scalar or instant Vector", "query_range", "query", "a[1m]", "start", "0", "end", "1", "step", "1")
	refused(u, http.StatusBadRequest, "limit of 4096", "query", "query", strings.Repeat("(", 100_000)+"1"+strings.Repeat(")", 100_000))
	refused(u, http.StatusBadRequest, "too large together", "query", "query", `{k=~"`+strings.Repeat(".{1000}", 3000)+`"}`)
	refused(u, http.StatusBadRequest, `\"match[]\" is missing`, "series")
	refused(u, http.StatusBadRequest, "the empty value does not meet", "series", "match[]", `{k=""}`)
	refused(u, http.StatusUnprocessableEntity, `"errorType":"execution","error":"vector cannot contain metrics with the same labelset`,
		"query", "query", `sum(sum_over_time({k="1"}[1m]))`, "time", "1")
	refused(u, http.StatusUnprocessableEntity, "--query-max-points", "query", "query", "sum_over_time(vector(1)[1y:1ms])")
	refused(u, http.StatusServiceUnavailable, `"errorType":"timeout"`, "query", "query", "sum_over_time(vector(1)[1d:10ms])", "timeout", "1ms")
	refused(u.With(d.Token(t, "promql-errors", "write")), http.StatusForbidden, `"status":"error"`, "query", "query", "1")
}
