package introspect_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/wstest"
	ws "github.com/weftdb/weft/pkg/warpscript"
	"github.com/weftdb/weft/pkg/warpscript/lib"
)

// tokens takes name=value for a read token with that capability.
type tokens struct{ ws.Storage }

func (tokens) Inspect(_ context.Context, token string) (ws.Grant, error) {
	name, value, ok := strings.Cut(token, "=")
	if !ok {
		return ws.Grant{}, errors.New("the token is forged")
	}
	return ws.Grant{App: "app", Read: true, Issued: time.UnixMilli(5), Expires: time.UnixMilli(9), Capabilities: map[string]string{name: value}}, nil
}

func newRunner(t *testing.T) *wstest.Runner {
	r := wstest.NewRunner(t, lib.Standard())
	r.Env.Storage = tokens{}
	return r
}

func TestCapabilities(t *testing.T) {
	r := newRunner(t)
	r.Gives("'a=1' CAPADD 'a=2' CAPADD 'b=' AUTHENTICATE NULL CAPGET [ 'a' 'c' ] CAPGET 'a' CAPDEL 'a' CAPCHECK", `[false,{"a":"1","c":null},{"a":"1","b":""}]`)
	r.Fails("'x' CAPADD", "forged")
	r.Gives("'a=1' CAPADD <% 'a' CAPDEL 'b=2' CAPADD 'c=3' CAPADD 'c' CAPEXPORT %> GUARD NULL CAPGET", `[{"a":"1","c":"3"}]`)
	const inner = "<% 'a=1' CAPADD 'a' CAPEXPORT %> GUARD"
	r.Gives("<% "+inner+" %> GUARD 'a' CAPCHECK <% NULL CAPEXPORT "+inner+" %> GUARD 'a' CAPCHECK", "[true,false]")
	r.Gives("'sleep.maxtime=1' CAPADD 1000 SLEEP 'inventory=' CAPADD FUNCTIONS 'DUP' CONTAINS SWAP DROP", "[true]")
	r.Fails("'sleep.maxtime=1' CAPADD 2000 SLEEP", "no more than 1 ms")
	r.Fails("'sleep.maxtime=9999999' CAPADD <% 1 h SLEEP %> 1000 TIMEBOX", "time box")
	r.Gives("'report=' CAPADD REPORT 'stack.symbols.hard=10000' CONTAINS", "[true]")
}

func TestTokenInfo(t *testing.T) {
	r := newRunner(t)
	r.Gives("'a=1' TOKENINFO", `[{"type":"READ","issuance":5,"expiry":9,"application":"app","apps":["app"]}]`)
	r.Gives("'tokeninfo.attr=' CAPADD 'a=1' TOKENINFO 'attributes' GET", `[{".cap:a":"1"}]`)
}

func TestSettingLimits(t *testing.T) {
	r := newRunner(t)
	r.Env.Limits.Ops, r.Env.Ceilings.Ops = 100, 5000
	r.Gives("'limits=' CAPADD 5000 MAXOPS 1 1000 <% DROP %> FOR 'stack.maxops' STACKATTRIBUTE", "[5000]")
	r.Fails("'limits=' CAPADD 5001 MAXOPS", "from 0 to 5000")
	r.Fails("'maxops=200' CAPADD 201 MAXOPS", "from 0 to 200")
	r.Fails("'maxops=200' CAPADD 1 MAXDEPTH", "needs the capability limits or maxdepth")
	r.Fails("'maxrecursion=99999999' CAPADD 10001 MAXRECURSION", "from 0 to 10000")
}

func TestHeader(t *testing.T) {
	r := newRunner(t)
	s := ws.NewStack(t.Context(), &r.Env)
	require.NoError(t, s.Run("'x-rows' 1 HEADER 'X-ROWS' 12 HEADER 'X-Gone' 1 HEADER 'x-gone' NULL HEADER"))
	assert.Equal(t, map[string]string{"X-Rows": "12"}, s.Headers)
	for script, words := range map[string]string{
		"'X-A' 'b%0D%0ASet-Cookie: c'": "without line breaks",
		"'X-A' [ 'b%0Ac' ]":            "without line breaks",
		"'X-A' 'b%00'":                 "without line breaks",
		"'X-A%0D%0ASet-Cookie' 'c'":    "expects a name",
		"'X-A: b' 'c'":                 "expects a name",
		"'Location' 'c'":               "starts with X-",
		"'x-warp10-ops' 1":             "reserved",
		"'X-Accel_Redirect' '/'":       "reserved",
		"'X-A' [ 2000 ] RANGE":         "limited to",
		"1 64 <% TOSTRING 'X-' SWAP + 1 HEADER %> FOR 'X-A' 1": "limited to",
	} {
		r.Fails(script+" HEADER", words)
	}
}

func TestLoggingNeedsTheCapability(t *testing.T) {
	r := newRunner(t)
	var lines []string
	r.Env.Log = func(function, text string) { lines = append(lines, function+" "+text) }
	r.Gives("1 STDOUT 'debug=' CAPADD [ 2 ] STDERR 'a' LOGMSG", "[]")
	assert.Equal(t, []string{"STDERR [2]", "LOGMSG a"}, lines)
}

func TestStopwatchesNest(t *testing.T) {
	newRunner(t).Gives("<% <% FAIL %> 't' TIMED 't' TIMED EVAL %> <% %> <% %> TRY CHRONOSTATS 't' GET 'total_calls' GET", "[2]")
}

func TestRevisions(t *testing.T) {
	newRunner(t).Gives("'3.5' MINREV '3.5' MAXREV '3.10' MINREV '3.5.0.1' MINREV '3.4.9-rc' MAXREV", "[false,false,false,true,true]")
}
