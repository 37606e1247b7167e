package server_test

import (
	"bytes"
	"compress/gzip"
	"context"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

type execReply struct {
	status int
	header http.Header
	body   string
}

// postScript posts without a token. headers is name, value, name, value.
func postScript(t *testing.T, address, script string, headers ...string) execReply {
	r, err := http.NewRequestWithContext(t.Context(), http.MethodPost, address, strings.NewReader(script))
	require.NoError(t, err)
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(r)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	require.NoError(t, err)
	return execReply{response.StatusCode, response.Header, string(body)}
}

func gzipped(t *testing.T, text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := io.WriteString(w, text)
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

func TestExecHeaders(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t, "--script-size=64KiB")
	address, u := l.URL()+"/api/v0/exec", l.User(t, "app")
	u.Write("1// c{} 1\n2// c{} 2")
	r := postScript(t, address, "[ '"+u.Token+"' 'c' {} 9 9 ] FETCH SIZE 'x-note' 'kept' HEADER 1.0")
	require.Equal(t, "[1.0,1]", r.body)
	for name, want := range map[string]string{"X-Warp10-Fetched": "2", "X-Warp10-Timeunit": "1000000", "X-Note": "kept", "Access-Control-Allow-Origin": "*"} {
		require.Equal(t, want, r.header.Get(name), name)
	}
	require.Regexp(t, `^[1-9]\d* [1-9]\d*$`, r.header.Get("X-Warp10-Elapsed")+" "+r.header.Get("X-Warp10-Ops"))
	require.Contains(t, strings.ToLower(strings.Join(r.header.Values("Access-Control-Expose-Headers"), ",")), ",x-note")
	u.ExecFails("'x-accel-redirect' '/secret' HEADER", "reserved")
	require.Regexp(t, `^\["ERROR line #1.*",3,2\]$`, postScript(t, address, "2 NDEBUGON 1 2 3 FAIL").body)

	r = postScript(t, address, "1\n2 SWAPP")
	require.Equal(t, http.StatusInternalServerError, r.status)
	require.Equal(t, "2", r.header.Get("X-Warp10-Error-Line"))
	require.Equal(t, "Unknown function 'SWAPP'; did you mean SWAP?", r.header.Get("X-Warp10-Error-Message"))
	require.Contains(t, r.body, "ERROR line #2")
	r = postScript(t, address, "1 3 <%\n  0 /\n%> FOR")
	for name, want := range map[string]string{"X-Warp10-Error-Line": "3", "X-Warp10-Error-Position": "4", "X-Weft-Error-Line": "2", "X-Weft-Error-Position": "5"} {
		require.Equal(t, want, r.header.Get(name), name)
		require.Contains(t, r.header.Get("Access-Control-Expose-Headers"), name)
	}
	r = postScript(t, address, "'private%0D%0ASet-Cookie: a=b' MSGFAIL")
	require.Empty(t, r.header.Get("Set-Cookie"))
	require.Contains(t, r.header.Get("X-Warp10-Error-Message"), "private  Set-Cookie")
	require.NotContains(t, l.Logs(), "private")

	require.Equal(t, `["x/y z",3]`, postScript(t, address+"/a=1+2+%2B/b='x%2Fy%20z'", "$a $b").body)
	require.Equal(t, http.StatusBadRequest, postScript(t, address+"/a", "1").status)
	require.Equal(t, `[["7"]]`, postScript(t, address, "$h 'X-Mine' GET", "X-Warp10-ExposeHeaders", "h", "X-Mine", "7").body)
	require.Equal(t, "[3]", postScript(t, address, gzipped(t, "1 2 +"), "Content-Type", "application/gzip").body)
	require.Equal(t, http.StatusRequestEntityTooLarge, postScript(t, address, gzipped(t, strings.Repeat(" ", 1<<20)), "Content-Type", "application/gzip").status)
	for _, box := range []string{"50", "PT0.05S"} {
		require.Contains(t, postScript(t, address, "<% true %> <% UUID DROP %> WHILE", "X-Warp10-Timebox", box).body, "past the limit of 50ms")
	}
}

func TestWhoMayRunAScript(t *testing.T) {
	t.Parallel()
	l := suite.Standalone(t)
	address, token := l.URL()+"/api/v0/exec", l.Token(t, "app", "read")
	afar := func(script string, headers ...string) int {
		return postScript(t, address, script, append(headers, "X-Forwarded-For", "192.0.2.1")...).status
	}
	require.Equal(t, "[3]", postScript(t, address, "1 2 +").body)
	require.Equal(t, http.StatusForbidden, afar("'weft_forged' 1 2 +"))
	require.Equal(t, http.StatusOK, afar("1 2 +", "X-Warp10-Token", token))
	require.Equal(t, http.StatusOK, afar("'a b' '"+token+"' 'token' STORE"))
	require.NoError(t, l.User(t, "app").Reader().JSON(t.Context(), "tokens/revoke", map[string]string{"token": token}, new(contract.Grant)))
	require.Equal(t, http.StatusForbidden, afar("'"+token+"'"))

	for who, want := range map[string]int{"anyone": http.StatusOK, "nobody": http.StatusForbidden} {
		address = suite.Standalone(t, "--script-anonymous", who).URL() + "/api/v0/exec"
		require.Equal(t, []int{want, want}, []int{afar("1"), postScript(t, address, "1").status})
	}
}

func TestScriptLimits(t *testing.T) {
	t.Parallel()
	l := suite.NewLocal(t, "--script-points=2", "--script-series=2", "--script-ops=1000", "--script-memory=4MiB")
	l.Config.Egress.Scripts.Extensions = []warpscript.Family{{Functions: []warpscript.Function{{Name: "BOOM", Run: func(*warpscript.Stack) { panic("boom") }}}}}
	require.NoError(t, l.Start())
	u := l.User(t, "app")
	u.Write("1// c{} 1\n2// c{} 2\n3// c{} 3\n1// d{} 1\n1// e{} 1")
	u.ExecFails("[ $token 'c' {} 9 9 ] FETCH", "limit of 2 points")
	u.ExecFails("[ $token '~.*' {} ] FIND", "limit of 2 series")
	u.ExecFails("'ab' <% true %> <% DUP + %> WHILE", "limit of 4 MiB")
	u.ExecFails("BOOM", "internal error")
	require.Contains(t, l.Logs(), "a WarpScript function panicked")

	const long = "9000 MAXOPS 0 1 1000 <% + %> FOR"
	grant, err := auth.NewGrant("app", []auth.Scope{auth.Read}, nil, 0)
	require.NoError(t, err)
	grant.Capabilities = gts.FromFlat([]string{"limits", ""})
	u.ExecFails("$token CAPADD "+long, "MAXOPS")
	require.Equal(t, "[500500]", u.With(grant.Token(l.Ring)).Exec("$token CAPADD "+long))
	require.Equal(t, "[500500]", postScript(t, l.URL()+"/api/v0/exec", long, "X-Warp10-Capabilities", grant.Token(l.Ring)).body)
	u.With(grant.Token(l.Ring)).ExecFails("$token CAPADD 10001 MAXOPS", "MAXOPS")
}

func TestACallerWhoHangsUpStopsTheScript(t *testing.T) {
	t.Parallel()
	l, started := suite.NewLocal(t, "--max-scripts=1", "--script-time=1h", "--script-ops=1000000000000", "--deadline=300ms"), make(chan struct{})
	l.Config.Egress.Scripts.Extensions = []warpscript.Family{{Functions: []warpscript.Function{{Name: "STARTED", Run: func(*warpscript.Stack) { close(started) }}}}}
	require.NoError(t, l.Start())
	u := l.User(t, "app")
	ctx, hangUp := context.WithCancel(t.Context())
	go func() { _, _ = suite.Text(u.Reader().Exec(ctx, strings.NewReader("STARTED <% true %> <% %> WHILE"))) }()
	<-started
	_, err := u.TryScript("1")
	suite.Refused(t, err, http.StatusServiceUnavailable, "--max-scripts")
	hangUp()
	require.Eventually(t, func() bool { _, err := u.TryScript("1"); return err == nil }, time.Minute, time.Millisecond)
}
