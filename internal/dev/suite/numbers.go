package suite

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/wire/prom"
	"github.com/weftdb/weft/internal/wire/prom/promtest"
	"github.com/weftdb/weft/pkg/gts"
)

// MixedNumbers checks what a script reads of a series whose points have several types.
func MixedNumbers(t *testing.T, d *Target) {
	u := d.User(t, "mixed-numbers")
	u.Write("1// freezer{} 8.7\n=2// 8.7\n=3// 9\n" +
		"1// wordsFirst{} 'ERR'\n=2// 10\n" +
		"1// wordsLast{} 10\n=2// 'ERR'\n" +
		"1// flag{} 8.7\n=2// T\n" +
		"1// huge{} 9007199254740993\n=2// 0.5\n")
	// Only the oldest point is a double, and it is some blocks away from the newest.
	var late strings.Builder
	late.WriteString("1// late{} 0.5\n")
	for tick := 2; tick <= 5000; tick++ {
		fmt.Fprintf(&late, "=%d// 1\n", tick)
	}
	u.Write(late.String())
	fetch := func(class, function string) string {
		return fmt.Sprintf("[ $token '%s' {} 9 9 ] %s ", class, function)
	}
	check := func(t *testing.T) {
		u := User{t, d, u.Token}
		assert.Equal(t, "[[[9.0,8.7,8.7]]]", u.Exec(fetch("freezer", "FETCH")+"VALUES"))
		assert.Equal(t, "[1]", u.Exec("[ "+fetch("freezer", "FETCH")+"[] 8 filter.all.gt ] FILTER SIZE"))
		assert.Equal(t, "[[[10.0]]]", u.Exec(fetch("wordsFirst", "FETCHDOUBLE")+"VALUES"))
		assert.Equal(t, `[[["ERR","10"]]]`, u.Exec(fetch("wordsLast", "FETCHSTRING")+"VALUES"))
		assert.Contains(t, u.must(u.TrySplits(u.Splits("freezer{}"), "macro", "[ SWAP bucketizer.min 9 9 1 ] BUCKETIZE")), " 8.7\n")
		assert.Equal(t, "[[[2500.0,2499.5]]]", u.Exec("[ [ $token 'late' {} 5000 5000 ] FETCH bucketizer.sum 5000 2500 0 ] BUCKETIZE 0 GET VALUES 1 ->LIST"))
		for _, class := range []string{"wordsFirst", "wordsLast", "flag", "huge"} {
			u.ExecFails(fetch(class, "FETCH"), class+"{")
		}
	}
	t.Run("from the heads", check)
	u.Compact()
	t.Run("from the table", check)
}

// StaleMarkers checks that computations and charts skip Prometheus's stale marker, and that exact reads keep it.
func StaleMarkers(t *testing.T, d *Target) {
	u := d.User(t, "stale")
	const start = 1_700_000_000_000 // in milliseconds
	marker := func(millis int64) promtest.Sample { return promtest.Sample{Time: millis, Bits: staleMarker} }
	up := named("up", at(start, 3), marker(start+1000), at(start+2000, 5), marker(start+3000))
	require.Equal(t, "204 4 ", u.remoteWrite(prom.V1, promtest.V1(up)))

	const summed = "[ SWAP bucketizer.sum NOW NOW 1 ] BUCKETIZE "
	const fetch = "{ 'token' $token 'selector' 'up{}' 'end' NOW 'count' 9 "
	check := func(t *testing.T) {
		u := User{t, d, u.Token}
		for script, want := range map[string]string{
			fetch + "} FETCH " + summed + "VALUES":                      "[[[8.0]]]",
			fetch + "} FETCHLONG VALUES":                                "[[[5,3]]]",
			fetch + "'typeattr' 'type' } FETCH VALUES":                  "[[[5.0,3.0]]]",
			fetch + "'encoders' true } FETCH 0 GET SIZE":                "[4]",
			fetch + "'encoders' true } FETCH ->GTS 'DOUBLE' GET VALUES": "[[[5.0,3.0]]]",
			"[ $token 'up' {} NOW -1 ] FETCH VALUES":                    "[[[5.0]]]",
			"{ 'token' $token 'selector' 'up{}' 'end' 1700000000000000 'timespan' 1 'boundary.post' 1 } FETCH VALUES": "[[[5.0,3.0]]]",
		} {
			assert.Equal(t, want, u.Exec(script), script)
		}
		assert.Contains(t, u.must(u.TrySplits(u.Splits("up{}"), "macro", summed, "format", "text")), " 8.0\n")
		assert.Equal(t, "1700000002000000// up{.app=stale} 5.0\n=1700000000000000// 3.0\n", u.Fetch("up{}", "outline", "8"))
		for reducer, want := range map[string]string{"avg": "4.0", "max": "5.0", "sum": "8.0", "last": "5.0", "count": "2.0"} {
			query := "GET /api/query?start=1700000000&end=1700000010&m=sum:0all-" + reducer + ":up"
			assert.Contains(t, u.must(u.TryTSDB(query, "")), ":"+want+"}", reducer)
		}

		assert.Equal(t, 2, strings.Count(u.Fetch("up{}", "format", "exact"), "NaN(7ff0000000000002)"))
		assert.Equal(t, []promtest.Series{up}, u.remoteRead("", allTime())[0])
	}
	t.Run("from the head", check)
	u.Compact()
	t.Run("from the table", check)

	for class, script := range map[string]string{"copy": fetch + "} FETCH", "unwrapped": fetch + "'encoders' true } FETCH ->GTS 'DOUBLE' GET"} {
		u.Exec(script + " '" + class + "' RENAME $token UPDATE")
		assert.Equal(t, u.Fetch("up{}"), strings.Replace(u.Fetch(class+"{}"), class, "up", 1))
	}
	u.Exec("[ $token 'up' {} NOW -1 ] FETCH 'last' RENAME $token UPDATE")
	assert.Equal(t, "1700000003000000// last{.app=stale} NaN\n=1700000002000000// 5.0\n", u.Fetch("last{}"))
}

// CutReplies checks that a read which fails after its reply has begun says why.
func CutReplies(t *testing.T, d *Target) {
	u := d.User(t, "cut-replies")
	var lines strings.Builder
	for tick := range 20_000 {
		fmt.Fprintf(&lines, "%d// long{} %d\n", 10+tick, tick)
	}
	u.Write(lines.String())
	u.Write(u.Fetch("long{}", "format", "pack") + "1// long:packed{} 5\n")

	params := append(Range(gts.AllTime()), "unpack", "")
	text, err := u.Try("fetch", "long:packed{}", params...)
	require.ErrorContains(t, err, "Cannot unpack the value at 1")
	require.Contains(t, text, "\n# ERROR: ")

	text, err = u.Try("fetch", "long:packed{}", append(params, "showerrors", "false")...)
	require.ErrorIs(t, err, io.ErrUnexpectedEOF)
	require.NotContains(t, text, "ERROR")
}

// LongReplies checks that a script whose reply is past the limit fails with a message, however much of it would fit.
func LongReplies(t *testing.T, d *Target) {
	u := d.User(t, "long-replies")
	grant, err := auth.NewGrant("long-replies", []auth.Scope{auth.Read}, nil, 0)
	require.NoError(t, err)
	grant.Capabilities = gts.Labels{{Key: "limits"}}
	limited := "'" + grant.Token(d.Ring) + "' CAPADD 500000 MAXJSON "
	numbers := func(n int) string { return fmt.Sprintf("[ 1 %d <%% %%> FOR ] ", n) }

	for _, value := range []string{
		numbers(100_000),
		"[] [] [] [] " + numbers(100_000) + "MAKEGTS",
		"[ 1 100 <% DROP 'x' 1 13 <% DROP DUP + %> FOR %> FOR ]",
	} {
		_, err := u.TryScript(limited + value)
		Refused(t, err, http.StatusInternalServerError, "limit of 500000 bytes (see --script-json)")
	}
	require.True(t, strings.HasSuffix(u.Exec(limited+numbers(80_000)), ",80000]]"))

	u.ExecFails("[] DUP DUP +! DROP "+numbers(100_000), "holds itself")
}
