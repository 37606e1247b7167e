package suite

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/snappy"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
)

const staleMarker = 0x7ff0000000000002

// remoteWrite returns the status, the number of samples written, with a plus and that of histograms if there are any, and the text of the reply.
func (u User) remoteWrite(version prom.Version, message []byte) string {
	u.Helper()
	r, err := http.NewRequestWithContext(u.Context(), http.MethodPost, u.Writer().URL+"/api/v1/write", bytes.NewReader(snappy.Encode(nil, message)))
	require.NoError(u, err)
	r.Header = http.Header{"Authorization": {"Bearer " + u.Token}, "Content-Encoding": {"snappy"}, "Content-Type": {prom.Protobuf + ";proto=" + string(version)}}
	response, err := http.DefaultClient.Do(r)
	require.NoError(u, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(u, err)
	written := response.Header.Get("X-Prometheus-Remote-Write-Samples-Written")
	if histograms := response.Header.Get("X-Prometheus-Remote-Write-Histograms-Written"); histograms != "0" {
		written += "+" + histograms
	}
	return fmt.Sprintf("%d %s %s", response.StatusCode, written, text)
}

func (u User) tryRemoteRead(parameters string, request ...[]byte) (string, error) {
	return Text(u.Reader().Do(u.Context(), http.MethodPost, "/api/v1/read"+parameters, prom.Protobuf, bytes.NewReader(snappy.Encode(nil, slices.Concat(request...)))))
}

// remoteRead asks for samples and for chunks, which must agree.
func (u User) remoteRead(parameters string, queries ...[]byte) map[int][]promtest.Series {
	u.Helper()
	message, err := snappy.Decode(nil, []byte(u.must(u.tryRemoteRead(parameters, queries...))))
	require.NoError(u, err)
	results := promtest.Samples(message)
	require.Equal(u, results, promtest.Chunks([]byte(u.must(u.tryRemoteRead(parameters, append(queries, promtest.AcceptChunks())...)))))
	return results
}

func named(name string, samples ...promtest.Sample) promtest.Series {
	return promtest.Series{Labels: strings.Split(prom.NameLabel+","+name, ","), Samples: samples}
}

func at(millis int64, v float64) promtest.Sample {
	return promtest.Sample{Time: millis, Bits: math.Float64bits(v)}
}

func allTime(matchers ...string) []byte {
	return promtest.Query(math.MinInt64, math.MaxInt64, matchers...)
}

// RemoteWrite checks both versions of Prometheus's remote write.
func RemoteWrite(t *testing.T, d *Target) {
	for version, encode := range map[prom.Version]func(...promtest.Series) []byte{prom.V1: promtest.V1, prom.V2: promtest.V2} {
		u := d.User(t, string(version))
		odd := named("odd,host,é ü", at(-5, math.Copysign(0, -1)), at(0, 0), at(1000, 2), promtest.Sample{Time: 2000, Bits: staleMarker},
			promtest.Sample{Time: 3000, Bits: 0xfff8000000000123}, at(4000, math.Inf(-1)))
		require.Equal(t, "204 6 ", u.remoteWrite(version, encode(odd)))
		if version == prom.V2 { // the other is read from its head
			u.Compact()
		}
		require.Equal(t, []promtest.Series{odd}, u.remoteRead("", allTime())[0])
		require.Contains(t, u.Fetch("odd{}"), "=3000000// NaN\n=2000000// NaN\n=1000000// 2.0\n")

		// To other readers a stale marker is a NaN like any other.
		const second = 1_700_000_000_000
		require.Equal(t, "204 3 ", u.remoteWrite(version, encode(named("up,job,a,empty,", at(second, 3), promtest.Sample{Time: second + 1000, Bits: staleMarker}, at(second+2000, 5)))))
		require.Contains(t, u.must(u.TryTSDB("GET /api/query?start=1700000000&end=1700000010&m=sum:0all-avg:up", "")), `:4.0}`)
		require.Equal(t, fmt.Sprintf("up{.app=%s,job=a}\n", version), u.Find("up{}"))

		one := []promtest.Sample{at(1, 1)}
		refusal := u.remoteWrite(version, encode(
			promtest.Series{Labels: named("kept").Labels, Samples: one, Exemplar: true},
			promtest.Series{Labels: []string{"job", "a"}, Samples: one}, named("bad,a,1,a,2", one...), named("bad,.app,x", one...), named("bad,a,\xff", one...),
			named("bad,a,"+strings.Repeat("x", 100_000), one...), named("kept", at(math.MaxInt64, 1), at(2, 2))))
		for _, phrase := range []string{
			"400 2 partial write: 2 samples were stored, and 7 ", "exemplars cannot", "lacks the label __name__",
			`"a" comes twice`, `named ".app"`, "not UTF-8", "past the limits", "does not fit",
		} {
			require.Contains(t, refusal, phrase)
		}
		whole := encode(named("bad", one...), named("bad,a,b", one...))
		require.Contains(t, u.remoteWrite(version, whole[:len(whole)-1]), "400 0 the body is not the protobuf")
		require.Contains(t, u.remoteWrite("v3", whole), "415 0 Content-Type")
		require.Contains(t, u.With(d.Token(t, string(version), "read")).remoteWrite(version, whole), "403 0 ")
		require.Equal(t, []promtest.Series{named("kept", at(1, 1), at(2, 2))}, u.remoteRead("", allTime(prom.NameLabel, "=~", "bad|kept"))[0])

		u.Erase(contract.ErasureRequest{Selector: "kept{}", Block: true})
		require.Equal(t, "204 1 ", u.With(d.Token(t, string(version), "write", "job", "forced")).remoteWrite(version, encode(named("kept", one...), named("new,job,a", one...))))
		require.Equal(t, []promtest.Series{named("new,job,forced", one...)}, u.remoteRead("", allTime(prom.NameLabel, "=~", "kept|new"))[0])
	}
}

// RemoteRead checks what Prometheus sees of series that came by other ways.
func RemoteRead(t *testing.T, d *Target) {
	u := d.User(t, "remote-read")
	u.Write(`-1// m{a=1}{note=x} 1
=1000// T
=2001// 2.5
=2999/1:2/3 7
=3000// 'text'
1000// m{a=2,B=1} 2
1000// m{a=3,e=} 3
1000// m{a=4,e=} 40
1000// m{a=4} 4
1000// m{__name__=other} 0
1000// m{a=5} 'only text'
1000// cpu.idle{a=1} 6`)
	d.User(t, "remote-other").Write("1000// m{a=9} 9")
	first, second := named("m,a,1", at(-1, 1), at(1, 1), at(2, 7)), promtest.Series{Labels: []string{"B", "1", prom.NameLabel, "m", "a", "2"}, Samples: []promtest.Sample{at(1, 2)}}
	third, fourth, dotted := named("m,a,3", at(1, 3)), named("m,a,4", at(1, 4)), named("cpu.idle,a,1", at(1, 6))
	require.Equal(t, map[int][]promtest.Series{
		0: {second, dotted, first, third, fourth},
		1: {first, fourth},
		2: {second},
		4: {dotted, first},
		5: {named("m,a,1", at(2, 7))},
	}, u.remoteRead("",
		allTime(), allTime(prom.NameLabel, "=", "m", "a", "!=", "3", "B", "=", ""), allTime("a", "=~", "[1-3]", "B", "!~", "|2"),
		allTime("note", "=", "x"), allTime("note", "=", "", "a", "=~", "1|"), promtest.Query(2, 2)))
	require.Equal(t, []promtest.Series{first}, u.remoteRead("?names=legacy", allTime("a", "=", "1"))[0])
	require.Equal(t, []promtest.Series{third}, u.With(d.Token(t, "remote-read", "read", "a", "3")).remoteRead("", allTime())[0])

	_, err := u.tryRemoteRead("", allTime("a", "=~", "("))
	Refused(t, err, http.StatusBadRequest, `query 1: the matcher of "a"`)
	_, err = u.With(d.Token(t, "remote-read", "write")).tryRemoteRead("", allTime())
	Refused(t, err, http.StatusForbidden, "read scope")

	var many []promtest.Series // in several waves and chunks
	for i := range 100 {
		many = append(many, named(fmt.Sprintf("many,n,%03d", i)))
		for j := range 1 + 3*i {
			many[i].Samples = append(many[i].Samples, at(int64(j)*3_600_000, float64(i*j)/10))
		}
	}
	require.Equal(t, "204 14950 ", u.remoteWrite(prom.V1, promtest.V1(many...)))
	require.Equal(t, many, u.remoteRead("", allTime(prom.NameLabel, "=", "many"))[0])
}
