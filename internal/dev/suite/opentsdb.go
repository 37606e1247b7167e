package suite

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
)

// TryTSDB makes a request such as "GET /api/version".
func (u User) TryTSDB(request, body string) (string, error) {
	method, path, _ := strings.Cut(request, " ")
	return Text(u.Reader().Do(u.Context(), method, path, "", strings.NewReader(body)))
}

// TSDB is TryTSDB for a request that must succeed.
func (u User) TSDB(request, body string) string {
	u.Helper()
	return strings.TrimSpace(u.must(u.TryTSDB(request, body)))
}

// Put writes OpenTSDB's lines, which must all be good.
func (u User) Put(lines string) {
	u.Helper()
	outcome, err := u.Writer().PutLines(u.Context(), []byte(lines))
	require.NoError(u, err)
	require.Empty(u, outcome.Errors)
}

// Query returns the request for a sub-query over the first day of 1970.
func Query(m string) string { return "GET /api/query?start=1&end=86400&m=" + url.QueryEscape(m) }

func (u User) refuses(request, body string, status int, phrase string) {
	u.Helper()
	_, err := u.TryTSDB(request, body)
	Refused(u, err, status, phrase)
	Refused(u, err, status, fmt.Sprintf(`{"error":{"code":%d,`, status))
}

func (u User) tsuid(series string) string {
	var last []struct{ TSUID string }
	require.NoError(u, json.Unmarshal([]byte(u.TSDB("GET /api/query/last?timeseries="+url.QueryEscape(series), "")), &last))
	require.Len(u, last, 1)
	return last[0].TSUID
}

// OpenTSDBAccess checks apps, scopes and a token's labels on OpenTSDB's endpoints.
func OpenTSDBAccess(t *testing.T, d *Target) {
	const app = "tsdb access"
	u, stranger, tenant := d.User(t, app), d.User(t, "tsdb stranger"), d.User(t, app).With(d.Token(t, app, "read,write,delete", "tenant", "a"))
	u.Put("hidden 10 1 owner=b\nshared 10 2 owner=b\n")
	tenant.Put("shared 10 4 owner=c tenant=forged\n")
	u.TSDB("GET /api/uid/assign?tagv=registered", "")
	tsuid := u.tsuid("hidden")
	note := fmt.Sprintf(`{"startTime":10,"tsuid":%q,"description":"private"}`, tsuid)
	u.TSDB("POST /api/annotation", note)
	u.TSDB("POST /api/annotation", `{"startTime":10,"description":"global"}`)

	require.Equal(t, `[{"metric":"shared","tags":{"owner":"c","tenant":"a"},"aggregateTags":[],"dps":{"10":4}}]`, tenant.TSDB(Query("sum:shared")+"&global_annotations", ""))
	for kind, want := range map[string][3]string{
		"metrics": {`["hidden","shared"]`, `["shared"]`, `[]`}, "tagk": {`["owner","tenant"]`, `["owner","tenant"]`, `[]`},
		"tagv": {`["a","b","c","registered"]`, `["a","c"]`, `[]`},
	} {
		for i, who := range []User{u, tenant, stranger} {
			require.Equal(t, want[i], who.TSDB("GET /api/suggest?type="+kind, ""))
		}
	}
	for _, other := range []User{tenant, stranger} {
		other.refuses(Query("sum:hidden"), "", http.StatusBadRequest, "No such name for 'metrics'")
		other.refuses("GET /api/search/lookup?m=*{owner=b}", "", http.StatusNotFound, "No such name")
		other.refuses("GET /api/annotation?start_time=10&tsuid="+tsuid, "", http.StatusNotFound, "")
		other.refuses("POST /api/annotation", note, http.StatusNotFound, "No series has the tsuid")
		require.Equal(t, "[]", other.TSDB("GET /api/query/last?tsuids="+tsuid, ""))
		require.Equal(t, "[]", other.TSDB("DELETE /api/query?start=1&tsuid=sum:"+tsuid, ""))
		other.TSDB("DELETE /api/annotation?start_time=10&tsuid="+tsuid, "")
	}

	reader, writer, deleter := u.With(d.Token(t, app, "read")), u.With(d.Token(t, app, "write")), u.With(d.Token(t, app, "delete"))
	for _, request := range []string{Query("sum:hidden"), "GET /api/query/last?timeseries=hidden", "GET /api/suggest?type=metrics", "GET /api/search/lookup?m=hidden",
		"GET /api/query/gexp?start=1&exp=absolute(sum:hidden)", "POST /api/query/exp", "GET /api/annotation?start_time=10"} {
		writer.refuses(request, "", http.StatusForbidden, "read scope")
		u.With("").refuses(request, "", http.StatusForbidden, "token missing")
	}
	require.NotContains(t, writer.TSDB("POST /api/annotation", strings.Replace(note, `"description":"private"`, `"notes":"added"`, 1)), "private")
	reader.refuses("POST /api/put", `{"metric":"m","timestamp":1,"value":1,"tags":{"k":"v"}}`, http.StatusForbidden, "write scope")
	reader.refuses("GET /api/uid/assign?metric=m", "", http.StatusForbidden, "write scope")
	for _, who := range []User{reader, writer} {
		who.refuses("DELETE /api/query?start=1&m=sum:hidden", "", http.StatusForbidden, "delete scope")
		who.refuses(Query("sum:hidden")+"&method_override=delete", "", http.StatusForbidden, "delete scope")
		who.refuses("POST /api/query", `{"start":1,"delete":true,"queries":[{"metric":"hidden","aggregator":"sum"}]}`, http.StatusForbidden, "delete scope")
		who.refuses("DELETE /api/annotation?start_time=10", "", http.StatusForbidden, "delete scope")
	}
	require.Contains(t, reader.TSDB("GET /api/query?start=1&tsuid=sum:"+tsuid, ""), `"description":"private","notes":"added"`)
	require.Equal(t, "[]", deleter.TSDB("DELETE /api/query?start=1&m=sum:hidden", ""))
	require.Equal(t, "[]", u.TSDB(Query("sum:hidden"), ""))

	require.Equal(t, strings.Repeat("AUTH_FAIL\r\n", 3), Telnet(t, d.OpenTSDB[0], "put shared 20 1 owner=b\nauth wrong\n"))
	require.Contains(t, Telnet(t, d.OpenTSDB[0], "auth "+reader.Token+"\nput shared 20 1 owner=b\n"), "AUTH_FAIL\r\nput: Invalid token. It lacks the write scope.")
	require.NotContains(t, u.TSDB(Query("sum:shared"), ""), `"20"`)
}

// OpenTSDBAcrossProtocols reads through one protocol what another wrote.
func OpenTSDBAcrossProtocols(t *testing.T, d *Target) {
	u := d.User(t, "protocols")
	u.Put("m 10.000001 0.1 k=v\nm 4294967296 7 k=v\n")
	require.Equal(t, "4294967296000// m{.app=protocols,k=v} 7\n=10000001// 0.1\n", u.Fetch("m{}"))

	u.Write("20000000// m{k=v}{attribute=x} 'text'\n=30000000// T\n=40000000// NaN\n=50000000/48:2/9 5\n=50000500// 6\n=9000000000000000// 'newest'\n10000000// m{k=words} 'only'")
	require.NoError(t, u.Influx("/write?precision=s", "cpu,k=a\\ b idle=3i,state=\"up\" 60"))
	require.Equal(t, `[{"metric":"m","tags":{"k":"v"},"aggregateTags":[],"dps":{"10000":0.1,"50000":6}}]`, u.TSDB(Query("sum:m")+"&ms", ""))
	require.Equal(t, `[{"metric":"m","tags":{"k":"v"},"aggregateTags":[],"dps":{"1":3.0}}]`, u.TSDB(Query("sum:0all-count:m"), ""))
	require.Equal(t, `[{"metric":"cpu.idle","tags":{"k":"a b"},"aggregateTags":[],"dps":{"60":3}}]`, u.TSDB(Query("sum:cpu.idle{k=a b}"), ""))
	require.Contains(t, u.TSDB("GET /api/query/last?timeseries=m", ""), `[{"timestamp":4294967296,"value":"7",`)
	u.refuses(Query("sum:m{attribute=x}"), "", http.StatusBadRequest, "No such name for 'tagk': 'attribute'")
	require.Equal(t, `["a b","v","words"]`, u.TSDB("GET /api/suggest?type=tagv", ""))
	u.Write("70000000// m{k=v} Infinity")
	u.refuses(Query("sum:m"), "", http.StatusBadRequest, "Got Infinity")
}

// Annotations checks that they are encrypted, and go with their series.
func Annotations(t *testing.T, d *Target) {
	const secret = "an annotation's own words"
	u := d.User(t, "annotations")
	note := func(host string, at int) {
		u.TSDB("PUT /api/annotation", fmt.Sprintf(`{"startTime":%d,"tsuid":%q,"description":"%s on %s at %[1]d"}`, at, u.tsuid("m{host="+host+"}"), secret, host))
	}
	for _, host := range []string{"deleted", "erased", "cut", "kept"} {
		u.Put("m 10 1 host=" + host + "\nm 30 1 host=" + host)
		note(host, 10)
		note(host, 30)
	}
	u.Compact()
	require.Empty(t, d.FilesHolding(t, secret))
	require.Equal(t, 8, strings.Count(u.TSDB(Query("sum:m"), ""), secret))
	require.NotContains(t, u.TSDB(Query("sum:m")+"&no_annotations", ""), secret)
	require.Equal(t, `["m"]`, u.TSDB("GET /api/suggest?type=metrics", ""))
	require.Contains(t, u.TSDB("GET /api/search/lookup?m=*{host=kept}", ""), `"totalResults":1}`)
	require.Contains(t, u.Fetch("~.*{host=kept}", "format", "json"), "on kept at 30") // an export of a person's data has them

	u.Delete("m{host=deleted}", gts.AllTime())
	erased := u.Purged(u.Erase(contract.ErasureRequest{Selector: "m{host=erased}"}))
	require.Equal(t, [2]int64{1, 2}, [2]int64{erased.Series, erased.Points})
	u.Erase(contract.ErasureRequest{Selector: "m{host=cut}", Start: new(contract.Time(0)), End: new(contract.Time(20e6)), Block: true})
	note("cut", 15)
	require.Empty(t, u.Find("~.*{host~deleted|erased}"))
	left := u.Fetch("~.*{}", "format", "json")
	require.Equal(t, 3, strings.Count(left, secret))
	require.Contains(t, left, "on cut at 30")

	require.Contains(t, u.TSDB("DELETE /api/annotation/bulk?start_time=1&end_time=20&tsuids="+u.tsuid("m{host=kept}"), ""), `"totalDeleted":1}`)
	require.Equal(t, 2, strings.Count(u.TSDB(Query("sum:m"), ""), secret))

	// For many series a query first asks whether their metric has any annotations.
	var crowd strings.Builder
	for host := range 100 {
		fmt.Fprintf(&crowd, "m 10 1 host=%d\nbare 10 1 host=%[1]d\n", host)
	}
	u.Put(crowd.String())
	require.Equal(t, 2, strings.Count(u.TSDB(Query("sum:m"), ""), secret))
	require.Equal(t, `[{"metric":"bare","tags":{},"aggregateTags":["host"],"dps":{"10":100}}]`, u.TSDB(Query("sum:bare"), ""))
	u.Sound()
}
